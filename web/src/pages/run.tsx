import { useState } from "preact/hooks";
import { type Run, taskOf } from "../data/live";
import { href, type Route, taskLink } from "../data/route";
import { Diff } from "../diff/diff";
import { Buttons, command } from "../parts/command";
import { cost, count } from "../parts/format";
import { Empty, Problem } from "../parts/notices";
import { Badge, Elapsed, Progress } from "../parts/state";
import { Tabs } from "../parts/tabs";
import { Actions } from "../run/actions";
import { Graph } from "../run/graph";
import { Table } from "../run/table";
import { Timeline } from "../run/timeline";
import { Log } from "../task/log";
import { Panel } from "../task/panel";
import { Stop } from "../task/stop";

export function RunPage({ run, route }: { run: Run; route: Route }) {
  const [enlarged, setEnlarged] = useState(false);
  const id = run.item ? 1 : route.task;
  const task = id === undefined ? undefined : taskOf(run, id);
  if (run.problem) return <Problem text={run.problem} />;
  if (run.item && task) {
    return (
      <>
        <EngineDown run={run} />
        <Panel run={run} task={task} tab={route.tab} />
      </>
    );
  }
  const views = run.integration ? ["graph", "timeline", "tasks", "result", "log"] : ["graph", "tasks"];
  const view = views.find((name) => name === route.view) ?? "graph";
  const beside = (step: number) => run.tasks[task ? run.tasks.indexOf(task) + step : 0];
  return (
    <div class={`run${task ? " split" : ""}${task && enlarged ? " enlarged" : ""}`}>
      <section class="whole" aria-label="Workflow">
        <header>
          <div class="heading">
            <h1>{run.workflow}</h1>
            <Badge of={run} />
            {run.counts ? <Progress counts={run.counts} /> : <span class="muted">{count(run.tasks.length, "task")}</span>}
          </div>
          <Actions run={run} keys={!task} />
        </header>
        <EngineDown run={run} />
        {run.integration && !task && <Stop task={run.integration} hints />}
        <Tabs names={views} current={view} keys="GTLRO" link={(view) => href({ ...route, view, ...(views.indexOf(view) > 2 && { task: undefined, tab: undefined }) })}>
          <span class="facts">
            {run.integration && <a href={taskLink(run.workflow, 0)}>{run.integrationBranch ?? "Integration"}</a>}
            <span>{cost(run.usage, run.usageCoverage)}</span>
            <Elapsed of={run} />
          </span>
        </Tabs>
        {view === "graph" && <Graph run={run} chosen={id} />}
        {view === "timeline" && <Timeline run={run} chosen={id} />}
        {view === "tasks" && <Table run={run} chosen={id} />}
        {view === "result" && <Diff of={{ workflow: run.workflow }} version={[run.substatus, run.result, run.counts?.accepted, run.counts?.["auto-accepted"]].join()} />}
        {view === "log" && <Log workflow={run.workflow} />}
      </section>
      {[beside(1), beside(-1)].map((t, i) => t && <a hidden data-key={"jk"[i]} href={taskLink(run.workflow, t.id, route.tab)} />)}
      {id !== undefined && !task && <Empty title={`${run.workflow} has no task ${id}`} />}
      {task && (
        <Panel key={id} run={run} task={task} tab={route.tab}>
          <button class="quiet enlarge" data-key="f" aria-pressed={enlarged} title="Key: f" onClick={() => setEnlarged(!enlarged)}>
            {enlarged ? "Shrink" : "Enlarge"}
          </button>
          <a class="close" data-key="Escape" aria-label="Close the task" href={href({ page: "run", name: run.workflow, view: route.view })}>
            ✕
          </a>
        </Panel>
      )}
    </div>
  );
}

export function EngineDown({ run }: { run: Run }) {
  if (!run.engineDown || run.needsPerson) return null;
  return (
    <div class="stop held inline">
      <strong>The engine isn't running, so {run.item ?? run.workflow} can't move.</strong>
      <Buttons actions={[{ label: "Start it, and resume", run: () => command("recover", { workflow: run.workflow }, "Started the engine.") }]} />
    </div>
  );
}
