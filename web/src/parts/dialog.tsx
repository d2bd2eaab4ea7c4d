import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Cell } from "../data/cell";
import { messageOf } from "../data/server";
import { Problem } from "./notices";

/** A form's fields by name. One that is empty or not ticked is absent. */
export type Values = Partial<Record<string, string>>;

export interface Form {
  title: string;
  body: ComponentChildren;
  /** The label of the button. With none, the dialog only shows something. */
  confirm?: string;
  danger?: boolean;
  /** If it throws, the dialog shows why, and keeps what was typed. If it returns false, the dialog only stays. */
  submit?(values: Values): Promise<boolean | void>;
}

interface Opened extends Form {
  close(values?: Values): void;
}

const opened = new Cell<Opened[]>([]);

/** Shows a form, over any that is open. It resolves to nothing if the person backs out. */
export function ask(form: Form): Promise<Values | undefined> {
  return new Promise((resolve) => {
    const entry: Opened = {
      ...form,
      close(values) {
        opened.set(opened.value.filter((o) => o !== entry));
        resolve(values);
      },
    };
    opened.set([...opened.value, entry]);
  });
}

export const Dialogs = () => (
  <>
    {opened.use().map((form) => (
      <Dialog key={form} form={form} />
    ))}
  </>
);

function Dialog({ form }: { form: Opened }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(fields: HTMLFormElement) {
    const values: Values = Object.fromEntries([...new FormData(fields)].flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
    setBusy(true);
    setError("");
    try {
      if ((await form.submit?.(values)) === false) return;
      dialog.current?.close(); // gives the focus back
      form.close(values);
    } catch (failure) {
      setError(messageOf(failure));
    } finally {
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} aria-label={form.title} onClose={() => form.close()}>
      <form
        onSubmit={(e) => {
          e.preventDefault();
          if (!busy) void submit(e.currentTarget);
        }}
        onKeyDown={(e) => e.key === "Enter" && (e.ctrlKey || e.metaKey) && e.currentTarget.requestSubmit()}
      >
        <h2>{form.title}</h2>
        {form.body}
        <Problem text={error} />
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            {form.confirm ? "Back" : "Close"}
          </button>
          {form.confirm && (
            <button type="submit" class={form.danger ? "danger" : "primary"} aria-busy={busy} title="Ctrl+Enter">
              {form.confirm}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}

export const Text = ({ name, label, required }: { name: string; label: string; required?: boolean }) => (
  <label class="field">
    {label}
    <textarea name={name} rows={3} required={required} />
  </label>
);

export const Tick = ({ name, label }: { name: string; label: string }) => (
  <label class="tick">
    <input type="checkbox" name={name} />
    {label}
  </label>
);

export const Pick = ({ name, label, options }: { name: string; label: string; options: [value: string, text: string][] }) => (
  <label class="field">
    {label}
    <select name={name}>
      {options.map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>
  </label>
);
