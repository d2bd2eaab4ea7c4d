import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Run } from "../data/live";
import { taskLink } from "../data/route";
import { cost, count } from "../parts/format";
import { Elapsed, Icon, stateName, stateOf } from "../parts/state";
import { Windowed } from "../parts/window";
import { standing } from "./graph";

const rowHeight = 32;

/** Returns the ref of a pane of equal rows, which keeps the row with that index in view. */
export function useReveal(index: number, height: number) {
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = pane.current;
    if (element && index >= 0) element.scrollTop = Math.min(index * height, Math.max(element.scrollTop, (index + 1) * height - element.clientHeight));
  }, [index]);
  return pane;
}

export function Table({ run, chosen }: { run: Run; chosen?: number }) {
  const [filter, setFilter] = useState("");
  const tasks = filter ? run.tasks.filter((t) => `${t.id} ${t.title} ${standing(t)}`.toLowerCase().includes(filter.toLowerCase())) : run.tasks;
  const pane = useReveal(tasks.findIndex((t) => t.id === chosen), rowHeight);
  return (
    <div class="table">
      <div class="toolbar">
        <input type="search" placeholder="Filter by title or state" aria-label="Filter" data-key="/" onInput={(e) => setFilter(e.currentTarget.value)} />
        <span class="muted">{count(tasks.length, "task")}</span>
      </div>
      <div class="scroll" ref={pane}>
        <Windowed
          list={tasks}
          height={rowHeight}
          row={(t) => (
            <a key={t.id} class="row" href={taskLink(run.workflow, t.id)} aria-current={t.id === chosen} data-task={t.id} data-state={stateName(t)}>
              <Icon look={stateOf(t).look} />
              <span class="id">{t.id}</span>
              <span class="title">{t.title}</span>
              <span>{standing(t)}</span>
              <span class="wide">{t.agent ?? "command"}</span>
              <span class="wide">{cost(t.usage, t.usageCoverage)}</span>
              <Elapsed of={t} />
            </a>
          )}
        />
      </div>
    </div>
  );
}
