import type { Task } from "../data/types";
import { moment, visible, words } from "../parts/format";
import { stateOf } from "../parts/state";

/** Why a task isn't moving: its agent's request, the reason for its hold, or what keeps it from a worker. */
export function Stop({ task, hints }: { task: Task; hints?: boolean }) {
  const { request, reason, diagnostic, retryAt, conflicts, next = [] } = task;
  const waiting = stateOf(task).look === "working" ? task.waiting : undefined;
  if (!request && !reason && !waiting) return null;
  const detail = request?.detail ?? diagnostic ?? waiting;
  return (
    <div class={`stop ${stateOf(task).look}`}>
      <strong>{request ? (request.question ? "The agent asks" : `The agent asks to use ${request.tool ?? "a tool"}`) : words(reason ?? "Waiting")}</strong>
      {retryAt && <span class="muted"> It goes on by itself at {moment(retryAt)}.</span>}
      {detail && <pre tabIndex={0}>{visible(detail)}</pre>}
      {conflicts && <pre>Conflicts in {conflicts.join(", ")}</pre>}
      {hints && !request && next.length > 0 && (
        <details>
          <summary>From a terminal</summary>
          {next.map(({ text, command }) => (
            <p>
              {text}: <code>{command}</code>
            </p>
          ))}
        </details>
      )}
    </div>
  );
}
