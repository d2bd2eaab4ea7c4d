import { Cell, revisit } from "./cell";
import { follow } from "./server";
import type { Overview, Project, RunChange, ServerEvent, Task } from "./types";

/** A workflow with all its tasks. A task that hasn't changed keeps its identity. */
export interface Run extends RunChange {
  byId: Map<number, Task>;
  tasks: Task[];
  /** Changes only when the ids or the dependencies do. */
  shape: string;
}

export interface Live {
  project: Project;
  overview: Overview;
  runs: Map<string, Run>;
}

export const live = new Cell<Live | undefined>(undefined);
export const connection = new Cell<"up" | "lost" | "refused">("up");

/** Keeps live up to date with the unfinished runs and the chosen one, until the returned function is called. */
export function watch(workflow: string): () => void {
  return follow(`/api/events?${new URLSearchParams({ workflow })}`, {
    opened() {
      if (connection.value === "up") return;
      connection.set("up");
      revisit();
    },
    lines: (lines) => lines.forEach((line) => apply(JSON.parse(line))),
    lost: (status) => connection.set(status === 401 ? "refused" : "lost"),
  });
}

function apply(event: ServerEvent) {
  const project = event.project ?? live.value?.project;
  const overview = event.overview ?? live.value?.overview;
  const runs = new Map(event.project ? [] : live.value?.runs);
  for (const change of event.runs ?? []) runs.set(change.workflow, merge(runs.get(change.workflow), change));
  if (project && overview) live.set({ project, overview, runs });
}

function merge(before: Run | undefined, change: RunChange): Run {
  const old = change.fresh ? undefined : before;
  const byId = new Map(old?.byId);
  for (const task of change.tasks ?? []) byId.set(task.id, task);
  const tasks = [...byId.values()];
  return { ...change, byId, tasks, shape: old?.shape ?? tasks.map((t) => `${t.id}:${t.dependencies ?? ""}`).join(" ") };
}

export const taskOf = (run: Run, id: number) => (id === 0 ? run.integration : run.byId.get(id));

export interface Waiting {
  run: Run;
  task: Task;
}

export function inbox({ overview, runs }: Live): Waiting[] {
  return [...overview.queue, ...(overview.items ?? [])].flatMap(({ workflow }) => {
    const run = runs.get(workflow);
    if (!run) return [];
    return [...run.tasks, run.integration].flatMap((task) => (task?.waitsForPerson ? [{ run, task }] : []));
  });
}
