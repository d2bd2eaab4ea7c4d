import { Drafts } from "../data/comments";
import type { Run } from "../data/live";
import type { Task } from "../data/types";
import { type Action, Buttons, command } from "../parts/command";
import { ask, Pick, Text, Tick, type Values } from "../parts/dialog";
import { count } from "../parts/format";
import { AllowProtected, judge, requestChanges, Subject } from "./verdict";

/** The buttons for the actions that the server says apply to a task or, with none, to the workflow. */
export function Actions({ run, task, keys }: { run: Run; task?: Task; keys?: boolean }) {
  const s = new Subject(run, task);
  const own = s.task;
  const drafts = Drafts.of(run, own?.id ?? 0);
  drafts.use();
  const comments = drafts.written().length;
  const reviewing = own?.substatus === "done";
  const all = task ? "" : " all";
  const steer = (name: string, done: string) => () => command(name, s.target, `${done} ${s.name}.`);
  const reply = (action: string, done: string, more = {}) =>
    command("respond", { workflow: run.workflow, task: own?.id, detail: own?.request?.detail, action, ...more }, done);
  const write = (title: string, label: string, required: boolean, send: (text?: string) => Promise<boolean>) => () =>
    ask({ title, confirm: title, body: <Text name="text" label={label} required={required} />, submit: (v) => send(v.text) });

  const offers: Record<string, Action[]> = {
    approve: [
      { label: "Approve", key: "y", primary: true, run: () => reply("approve", "Approved.") },
      { label: "Approve for the whole run", key: "Y", rare: true, run: () => reply("approve", "Approved for the rest of the run.", { always: true }) },
    ],
    answer: [
      ...(own?.request?.options ?? []).map((text) => ({ label: `“${text}”`, run: () => reply("answer", "Answered.", { text }) })),
      { label: "Answer", key: "y", primary: true, run: write("Answer", own?.request?.detail ?? "", true, (text) => reply("answer", "Answered.", { text })) },
    ],
    deny: [{ label: "Deny", key: "n", run: write("Deny", "Tell the agent why (optional)", false, (text) => reply("deny", "Denied.", { text })) }],
    send: [
      {
        label: "Send a message",
        key: "m",
        run: write("Send", "A message for the running agent", true, (text) => command("send", { workflow: run.workflow, task: own?.id, text }, "Sent.")),
      },
    ],
    pause: [{ label: `Pause${all}`, key: "p", rare: own?.waitsForPerson, run: steer("pause", "Pausing") }],
    unpause: [{ label: `Unpause${all}`, key: "u", primary: Boolean(task), run: steer("unpause", "Unpaused") }],
    kill: [
      {
        label: `Kill${all}`,
        key: "x",
        rare: !task || own?.waitsForPerson,
        run: () =>
          ask({
            title: `Kill ${s.name}`,
            confirm: "Kill",
            danger: true,
            body: <p class="muted">Agents end now. Their work and sessions are kept, to be resumed.</p>,
            submit: steer("kill", "Killed"),
          }),
      },
    ],
    recover: resumeActions(s, Boolean(task)),
    accept: [{ label: "Accept", key: "a", primary: comments === 0, rare: !reviewing, run: () => judge(s, "accept") }],
    "request-changes": [
      {
        label: comments > 0 ? `Request changes (${comments})` : "Request changes",
        key: "c",
        primary: comments > 0,
        rare: !reviewing && comments === 0,
        run: () => requestChanges(s, drafts),
      },
    ],
    rework: [{ label: "Rework", key: "w", rare: true, run: () => judge(s, "rework") }],
    revise: [{ label: "Revise by hand", key: "v", rare: true, run: () => judge(s, "revise") }],
    defer: [{ label: "Defer", key: "d", rare: true, run: () => judge(s, "defer") }],
    cancel: [{ label: "Cancel", key: "X", rare: true, run: () => judge(s, "cancel") }],
    merge: [{ label: "Merge", key: "M", primary: true, run: () => merge(run) }],
    submit: [{ label: run.finished ? "Run again" : "Run", key: "S", primary: true, rare: run.finished, run: () => submit(run) }],
  };
  return <Buttons keys={keys} actions={(task ?? run).actions?.flatMap((name) => offers[name] ?? []) ?? []} />;
}

export function resumeActions(s: Subject, ofTask: boolean): Action[] {
  const recover = (v: Values, resumeFrom?: string) => {
    const options = { resumeFrom, notes: v.note ? [v.note] : [], onConflict: v.onConflict, allowProtected: Boolean(v.allowProtected) };
    return command("recover", { ...s.target, ...options, sync: Boolean(v.sync), ...(v.drift && { [v.drift]: true }) }, `Resumed ${s.name}.`);
  };
  const form = (title: string, resumeFrom?: string) => () =>
    ask({ title: `${title}: ${s.name}`, confirm: title, body: <ResumeFields s={s} />, submit: (v) => recover(v, resumeFrom) });
  return [
    { label: ofTask ? "Resume" : "Resume all", key: "r", primary: ofTask, run: () => recover({}) },
    { label: "Resume from executor", key: "e", rare: !ofTask || !s.task?.attempts, run: form("Resume from executor", "executor") },
    { label: "Resume with options", key: "o", rare: true, run: form("Resume") },
  ];
}

const ResumeFields = ({ s: { run, task } }: { s: Subject }) => (
  <>
    <Text name="note" label="A note for the agent (optional)" />
    <AllowProtected task={task} />
    {task?.reason === "integration-branch-drifted" && (
      <Pick name="drift" label="The integration branch was moved" options={[["adopt", "Go on from its new tip"], ["rebuild", "Save it as a snapshot, and integrate again"]]} />
    )}
    {!run.item && !run.sharedWorkspace && <Tick name="sync" label="First merge the branch that the run started from" />}
    {!run.sharedWorkspace && (
      <Pick name="onConflict" label="If merging the target conflicts" options={[["", "Change nothing"], ["agent", "Let an agent resolve it"], ["target", "Take the target's side"]]} />
    )}
  </>
);

const submit = (run: Run) =>
  ask({
    title: `Run ${run.workflow}`,
    confirm: "Run",
    body: (
      <>
        <Tick name="review" label="Let each task wait for my verdict" />
        <Tick name="includeUncommitted" label="Include my uncommitted changes" />
        <Tick name="parallel" label="Start now, outside the queue" />
      </>
    ),
    submit: (v) =>
      command(
        "submit",
        { workflows: [run.workflow], taskAutoAccepted: v.review && "none", includeUncommitted: Boolean(v.includeUncommitted), parallel: Boolean(v.parallel) },
        (answer: { problems?: { message: string }[] }) => [`Submitted ${run.workflow}.`, ...(answer.problems ?? []).map((p) => p.message)].join("\n"),
      ),
  });

const merge = (run: Run) =>
  ask({
    title: `Merge ${run.workflow}`,
    confirm: "Merge",
    body: (
      <>
        <p class="muted">The result lands on the branch that you have checked out, and your files follow. On a conflict nothing changes.</p>
        <Tick name="squash" label="Squash it into one commit" />
      </>
    ),
    submit: (v) =>
      command("merge", { workflow: run.workflow, squash: Boolean(v.squash) }, ({ into, how, files }: { into: string; how: string; files?: unknown[] }) =>
        how === "none" ? `${into} already has the result.` : `Merged into ${into}: ${count(files?.length ?? 0, "file")} changed.`,
      ),
  });
