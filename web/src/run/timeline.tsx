import type { Run } from "../data/live";
import { taskLink } from "../data/route";
import type { Task } from "../data/types";
import { count, duration } from "../parts/format";
import { Empty } from "../parts/notices";
import { Icon, stateOf, useNow } from "../parts/state";
import { Windowed } from "../parts/window";
import { useReveal } from "./table";

const rowHeight = 28;
/** The share of the axis whose ticks get a label. On a phone, a later one would run off the screen. */
const labelled = 0.85;
const steps = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400, 604800].map((s) => s * 1000);

const kinds = { wait: "Waiting for a slot", work: "Agent or command", stages: "Set-up, checks or stopped", person: "Waiting for you" };

interface Span {
  kind: keyof typeof kinds;
  from: number;
  to: number;
}

export function Timeline({ run, chosen }: { run: Run; chosen?: number }) {
  const now = useNow(stateOf(run).look === "working");
  const started = run.tasks.flatMap((task) => (task.started ? [{ task, at: Date.parse(task.started) }] : [])).sort((a, b) => a.at - b.at);
  const tasks = started.map(({ task }) => task);
  const pane = useReveal(tasks.findIndex((t) => t.id === chosen), rowHeight);
  const [first] = started;
  if (!first) return <Empty title="No task has started" />;

  const endOf = (t: Task) => (t.ended ? Date.parse(t.ended) : now);
  const latest = (list: Task[]) => list.reduce<Task | undefined>((a, b) => (a && endOf(a) >= endOf(b) ? a : b), undefined);
  const lastInput = (t: Task) => latest((t.dependencies ?? []).flatMap((id) => run.byId.get(id) ?? []));
  // The chain that sets the run's length: from the last task to end, back through the dependency that each waited for longest.
  const last = latest(tasks);
  const chain = new Set<Task>();
  for (let t = last; t; t = lastInput(t)) chain.add(t);

  const length = Math.max(1, (last ? endOf(last) : now) - first.at);
  // A night of waiting for a person would squeeze all the work into a sliver, so only its start is shown.
  const total = Math.min(length * (tasks.some((t) => t.waitsForPerson) ? 1.15 : 1), Math.max(length, now - first.at));
  const step = steps.find((s) => total / s <= 7) ?? total;
  const percent = (ms: number) => `${(100 * ms) / total}%`;

  function spans(t: Task): Span[] {
    const from = Date.parse(t.started ?? "");
    const stopped = endOf(t);
    const input = lastInput(t);
    const all: Span[] = [
      { kind: "wait", from: input ? endOf(input) : (first?.at ?? from), to: from },
      { kind: "stages", from, to: stopped },
      { kind: "person", from: stopped, to: t.waitsForPerson ? now : stopped },
      ...(t.attempts ?? []).map((a): Span => ({ kind: "work", from: Date.parse(a.started ?? ""), to: a.ended ? Date.parse(a.ended) : stopped })),
    ];
    return all.filter((s) => s.to > s.from);
  }

  return (
    <div class="timeline">
      <div class="row axis">
        <span />
        <span class="track">
          {Array.from({ length: Math.ceil((labelled * total) / step) }, (_, i) => (
            <span style={{ left: percent(i * step) }}>{i ? duration(i * step) : "0"}</span>
          ))}
        </span>
      </div>
      <div class="scroll" ref={pane}>
        <Windowed
          list={tasks}
          height={rowHeight}
          row={(t) => (
            <a key={t.id} class={chain.has(t) ? "row chain" : "row"} href={taskLink(run.workflow, t.id)} aria-current={t.id === chosen} data-task={t.id}>
              <span class="name">
                <Icon {...stateOf(t)} />
                <span class="id">{t.id}</span>
                <span class="title">{t.title}</span>
                {chain.has(t) && <span class="link" title="On the longest chain" />}
              </span>
              <span class="track" style={{ backgroundSize: percent(step) }}>
                {spans(t).map(({ kind, from, to }) => (
                  <i class={kind} style={{ left: percent(from - first.at), width: percent(Math.min(to, first.at + total) - from) }} title={`${kinds[kind]}: ${duration(to - from)}`} />
                ))}
              </span>
            </a>
          )}
        />
      </div>
      <p class="legend">
        <span class="chain">
          <span class="link" />
          Longest chain: {count(chain.size, "task")}, {duration(length)}
        </span>
        {Object.entries(kinds).map(([kind, text]) => (
          <span>
            <i class={kind} />
            {text}
          </span>
        ))}
      </p>
    </div>
  );
}
