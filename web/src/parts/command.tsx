import { useRef, useState } from "preact/hooks";
import { revisit } from "../data/cell";
import { call, messageOf, Refusal } from "../data/server";
import type { Question } from "../data/types";
import { ask, Pick } from "./dialog";
import { words } from "./format";
import { tell } from "./notices";

const meanings: Record<string, string> = {
  proceed: "Proceed: let what is downstream run",
  hold: "Hold: stop what is downstream until it is resumed",
  cascade: "Cascade: give what is downstream the same verdict",
  kill: "Kill it now",
  pause: "Let it finish its turn",
  commit: "Commit them on the branch",
  snapshot: "Save them as a snapshot",
  discard: "Discard them",
  none: "Leave them as they are",
};

export const explained = (choices: string[]): [string, string][] => choices.map((choice) => [choice, meanings[choice] ?? words(choice)]);

/** Gives a command, asks the person whatever the server asks, and says what it did. It is false if they back out. */
export async function command<T extends object>(name: string, request: object, done: string | ((answer: T) => string)): Promise<boolean> {
  try {
    const answer = await call<T>(name, request);
    const parts: { remarks?: string[] }[] = Array.isArray(answer) ? answer : [answer];
    const remarks = parts.flatMap((part) => part.remarks ?? []);
    tell([typeof done === "string" ? done : done(answer), ...remarks].join("\n"));
    revisit();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal && error.question)) throw error;
    const more = await answerTo(error.question);
    return more ? command(name, { ...request, ...more }, done) : false;
  }
}

async function answerTo({ text, flag, choices }: Question): Promise<object | undefined> {
  const body = choices ? <Pick name="choice" label={text} options={explained(choices)} /> : <p>{text}</p>;
  const values = await ask({ title: "One more thing", body, confirm: "Go on" });
  if (!values) return undefined;
  return flag === "downstream" ? { downstream: values.choice } : { [values.choice ?? flag]: true };
}

/** Something that a person can do. */
export interface Action {
  label: string;
  key?: string;
  primary?: boolean;
  /** It goes under "More". */
  rare?: boolean;
  run(): Promise<unknown>;
}

/** Only with keys set do the actions' keys work, since a page may show the actions of many things. */
export function Buttons({ actions, keys }: { actions: Action[]; keys?: boolean }) {
  const [busy, setBusy] = useState("");
  const menu = useRef<HTMLDetailsElement>(null);
  const button = ({ label, key, primary, rare, run }: Action) => (
    <button
      key={label}
      class={primary && !rare ? "primary" : ""}
      aria-busy={busy === label}
      data-key={keys ? key : undefined}
      onClick={() => {
        if (busy === label) return;
        menu.current?.removeAttribute("open");
        setBusy(label);
        run()
          .catch((error) => tell(messageOf(error), true))
          .finally(() => setBusy(""));
      }}
    >
      {label}
      {keys && key && <kbd aria-hidden>{key}</kbd>}
    </button>
  );
  const rare = actions.filter((a) => a.rare);
  return (
    <div class="buttons">
      {actions.filter((a) => !a.rare).map(button)}
      {rare.length > 0 && (
        <details class="menu" ref={menu}>
          <summary>More</summary>
          <div>{rare.map(button)}</div>
        </details>
      )}
    </div>
  );
}
