import type { Live, Waiting } from "../data/live";
import { href, taskLink } from "../data/route";
import type { Workflow } from "../data/types";
import { cost, count, moment } from "../parts/format";
import { Markdown } from "../parts/markdown";
import { Empty } from "../parts/notices";
import { Badge, Elapsed, Icon, Progress, stateOf } from "../parts/state";
import { Windowed } from "../parts/window";
import { Actions } from "../run/actions";
import { lookOf } from "../task/details";
import { Stop } from "../task/stop";
import { EngineDown } from "./run";

export function Inbox({ live: { overview, runs }, waiting }: { live: Live; waiting: Waiting[] }) {
  const underWay = [...overview.queue, ...(overview.items ?? [])];
  // An agent that asks is standing still in the middle of its turn, so it comes first.
  const list = waiting.toSorted((a, b) => Number(Boolean(b.task.request)) - Number(Boolean(a.task.request)));
  return (
    <div class="scroll">
      <div class="column">
        <h1>
          Inbox <span class="muted">{list.length > 0 && `${list.length} waiting for you`}</span>
        </h1>
        {underWay.map(({ workflow }) => runs.get(workflow)).map((run) => run && <EngineDown run={run} />)}
        {list.length === 0 && <Empty title="Nothing waits for you">Requests from agents, holds and work to review come here.</Empty>}
        <Windowed list={list} height={120} row={(w) => <Card key={`${w.run.workflow} ${w.task.id}`} {...w} />} />
        <Runs title="Under way" list={underWay} />
        <Runs title="Finished lately" list={overview.reviewed.slice(0, 5)} />
      </div>
    </div>
  );
}

function Card({ run, task }: Waiting) {
  return (
    <article class="card">
      <header>
        <div>
          <a class="subject" data-row href={task.id ? taskLink(run.workflow, task.id) : href({ page: "run", name: run.workflow, view: "result" })}>
            {task.id ? task.title : `The result of ${run.workflow}`}
          </a>
          <p class="facts">
            <Badge of={task} />
            <span>{run.item ?? (task.id ? `${run.workflow}, task ${task.id}` : "")}</span>
            <span>{task.changedFiles ? count(task.changedFiles, "file") : ""}</span>
            {task.checks?.map((c) => (
              <span>
                <Icon look={lookOf(c)} label={c.skipped ? "skipped" : c.passed ? "passed" : "failed"} />
                {c.id}
              </span>
            ))}
            <span>{cost(task.usage, task.usageCoverage)}</span>
            <span>{task.ended && `since ${moment(task.ended)}`}</span>
          </p>
        </div>
        <Actions run={run} task={task} />
      </header>
      <Stop task={task} />
      {!task.reason && !task.request && task.report && (
        <div class="gist">
          <Markdown text={task.report.slice(0, 400).split("\n", 1).join()} />
        </div>
      )}
    </article>
  );
}

function Runs({ title, list }: { title: string; list: Workflow[] }) {
  if (list.length === 0) return null;
  return (
    <section class="runs">
      <h2>{title}</h2>
      {list.map((w) => (
        <a key={w.workflow} data-row href={href({ page: "run", name: w.workflow })}>
          <Icon {...stateOf(w)} />
          <strong>{w.item ?? w.workflow}</strong>
          <Progress counts={w.counts} />
          <span class="facts">
            <span>{cost(w.usage, w.usageCoverage)}</span>
            <Elapsed of={w} />
          </span>
        </a>
      ))}
    </section>
  );
}
