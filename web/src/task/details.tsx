import type { Run } from "../data/live";
import { href, taskLink } from "../data/route";
import type { Check, Task } from "../data/types";
import { cost, duration, moment, took, words } from "../parts/format";
import { Empty, Remarks } from "../parts/notices";
import { Icon, type Look } from "../parts/state";

export const lookOf = (c: Check): Look => (c.skipped ? "cancelled" : c.passed ? "accepted" : "failed");

export function Checks({ checks = [] }: { checks?: Check[] }) {
  if (checks.length === 0) return <Empty title="No check has run on this work" />;
  return (
    <div class="checks">
      {checks.map((c) => (
        <details key={c.id} open={lookOf(c) === "failed" || checks.length === 1}>
          <summary>
            <Icon look={lookOf(c)} />
            <strong>{c.id}</strong>
            <code>{c.run}</code>
            <span class="muted">
              {c.skipped ? "skipped" : c.passed ? "passed" : `failed: ${c.outcome}`}
              {c.failsOnBaseline && ", on the baseline too"}
              {c.duration ? ` · ${duration(c.duration / 1e6)}` : ""}
            </span>
          </summary>
          <pre>{c.summary || (c.skipped ? "No change matches its paths." : "Its output, if it had any, is in the log.")}</pre>
        </details>
      ))}
    </div>
  );
}

export function Details({ run, task }: { run: Run; task: Task }) {
  const code = (text?: string) => text && <code>{text}</code>;
  const facts = {
    Description: task.description,
    Command: code(task.run),
    After: task.dependencies?.map((id) => <a href={taskLink(run.workflow, id)}>{`${id} ${run.byId.get(id)?.title}`}</a>),
    Cost: task.usageCoverage && (cost(task.usage, task.usageCoverage) || "not reported"),
    Branch: code(task.branch),
    Target: code(run.target),
    Commit: code(task.commit),
    Workspace: code(task.workspace),
    Session: code(task.sessionId),
    Note: task.note,
    Overrides: task.overrides?.map((text) => <span>{text}</span>),
    Snapshots: task.snapshots.length > 0 && task.snapshots.map((name) => <a href={href({ page: "snapshots", name })}>{name}</a>),
  };
  return (
    <div class="details">
      <Remarks list={task.remarks} />
      {task.attempts && (
        <table>
          <tr>
            {["Attempt", "Role", "Agent", "Started", "Took", "Ending", "Cost"].map((name) => (
              <th>{name}</th>
            ))}
          </tr>
          {task.attempts.map((a, i) => (
            <tr>
              {[i + 1, words(a.stage), a.agent, a.started && moment(a.started), took(a), a.ending, cost(a.usage)].map((value) => (
                <td>{value || "–"}</td>
              ))}
            </tr>
          ))}
        </table>
      )}
      <dl>{Object.entries(facts).map(([name, value]) => value && [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>
    </div>
  );
}
