import { Drafts, placeOf, request } from "../data/comments";
import { live, type Run } from "../data/live";
import type { Task } from "../data/types";
import { command, explained } from "../parts/command";
import { ask, Pick, Text, Tick, type Values } from "../parts/dialog";

/** What a command is for: a task or, with none or its own, the workflow. */
export class Subject {
  constructor(
    readonly run: Run,
    readonly task = run.integration,
  ) {}

  get name() {
    return this.run.item ?? (this.task?.id ? `task ${this.task.id}` : this.run.workflow);
  }

  get tasks() {
    return this.task?.id ? { only: [this.task.id] } : undefined;
  }

  get target() {
    return { workflow: this.run.workflow, tasks: this.tasks };
  }
}

const verdicts = {
  accept: { title: "Accept", done: "Accepted", about: "Its result goes downstream." },
  cancel: { title: "Cancel", done: "Cancelled", about: "Its result goes neither downstream nor into the integration branch." },
  defer: { title: "Defer", done: "Deferred", about: "Its result is set aside for now." },
  revise: { title: "Revise", done: "Ready to revise:", about: "It waits for a verdict while you edit its workspace." },
  rework: { title: "Rework", done: "Reworking", about: "A new session starts at the baseline, with the prompt and all feedback so far." },
};

const review = (s: Subject, verdict: object, done: string) =>
  command("review", { workflows: [s.run.workflow], tasks: s.tasks, ...verdict }, `${done} ${s.name}.`);

export function judge(s: Subject, action: keyof typeof verdicts) {
  const { title, done, about } = verdicts[action];
  const choices = live.value?.project.verdicts[action];
  const codes = (s.run.sharedWorkspace ? [] : s.tasks ? choices?.task : choices?.workflow) ?? [];
  const unsent = s.task ? Drafts.of(s.run, s.task.id).written().length : 0;
  const accepting = action === "accept";
  return ask({
    title: `${title} ${s.name}`,
    confirm: `${title} ${s.name}`,
    danger: action === "cancel",
    body: (
      <>
        <p class="muted">
          {about} {!s.tasks && "The verdict also goes to its started tasks that have none."}
        </p>
        {unsent > 0 && <p class="remark">Your comments on lines are sent only with Request changes.</p>}
        <Text name="message" label={action === "rework" ? "Feedback (optional)" : "Note (optional)"} />
        {codes.length > 1 && <Pick name="code" label="Its changes" options={explained(codes)} />}
        {choices?.downstream && !s.run.item && (
          <Pick name="downstream" label="Downstream" options={[["", action === "cancel" ? "Ask me, if anything is" : "As usual for this verdict"], ...explained(choices.downstream)]} />
        )}
        {accepting && s.task?.checks?.some((c) => !c.passed && !c.skipped) && <Tick name="skipChecks" label="Accept although a check fails" />}
        {accepting && <AllowProtected task={s.task} />}
      </>
    ),
    submit: (v: Values) => review(s, { ...v, action, skipChecks: Boolean(v.skipChecks), allowProtected: Boolean(v.allowProtected) }, done),
  });
}

export const AllowProtected = ({ task }: { task?: Task }) =>
  task?.protected ? <Tick name="allowProtected" label={`Allow its changes to ${task.protected.join(", ")}`} /> : null;

export function requestChanges(s: Subject, drafts: Drafts) {
  const comments = drafts.written();
  return ask({
    title: `Request changes of ${s.name}`,
    confirm: "Request changes",
    body: (
      <>
        <p class="muted">The agent goes on in the same session.</p>
        <Text name="note" label={comments.length > 0 ? "Anything else (optional)" : "What should change?"} required={comments.length === 0} />
        {comments.map((c) => (
          <label class="tick comment-summary">
            <input type="checkbox" name={placeOf(c)} defaultChecked />
            <span>
              <code>{placeOf(c)}</code>
              {c.text}
            </span>
          </label>
        ))}
      </>
    ),
    async submit(v) {
      const message = request(v.note ?? "", comments.filter((c) => v[placeOf(c)]));
      const sent = await review(s, { action: "request-changes", message }, "Requested changes of");
      if (sent) drafts.set([]);
      return sent;
    },
  });
}
