import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Drafts } from "../data/comments";
import type { Run } from "../data/live";
import { taskLink } from "../data/route";
import type { Task } from "../data/types";
import { Diff } from "../diff/diff";
import { cost, count, visible } from "../parts/format";
import { Markdown } from "../parts/markdown";
import { Empty } from "../parts/notices";
import { Badge, Elapsed, Icon, stateOf } from "../parts/state";
import { Tabs } from "../parts/tabs";
import { Actions } from "../run/actions";
import { Checks, Details, lookOf } from "./details";
import { Log } from "./log";
import { Stop } from "./stop";

const tabs = ["changes", "log", "checks", "report", "details"];

/** One task. children are the controls of the pane that holds it. */
export function Panel({ run, task, tab, children }: { run: Run; task: Task; tab?: string; children?: ComponentChildren }) {
  // The first tab is chosen once, so that it doesn't change under a person who is reading.
  const [first] = useState(!task.started ? "details" : task.changedFiles && stateOf(task).look !== "working" ? "changes" : "log");
  const current = tab && tabs.includes(tab) ? tab : first;
  const looks = task.checks?.map(lookOf) ?? [];
  const worst = (["failed", "accepted"] as const).find((look) => looks.includes(look));
  const notes = { changes: task.changedFiles, checks: worst && <Icon look={worst} label={worst === "failed" ? "failed" : "passed"} /> };
  return (
    <section class="panel" aria-label={`Task ${task.id}`}>
      <header>
        <div class="heading">
          <h2>
            <span class="id">{run.item ?? (task.id || "")}</span> {task.title}
          </h2>
          <Badge of={task} />
        </div>
        <Actions run={run} task={task} keys />
      </header>
      <Stop task={task} hints />
      <Tabs names={tabs} current={current} keys="12345" notes={notes} link={(name) => taskLink(run.workflow, task.id, name)}>
        <span class="facts">
          <span>{stateOf(task).look === "working" && task.stage}</span>
          <span>{task.agent}</span>
          <span>{task.worker && `on ${visible(task.worker)}`}</span>
          <span>{task.attempts && count(task.attempts.length, "attempt")}</span>
          <span>{cost(task.usage, task.usageCoverage)}</span>
          <Elapsed of={task} />
        </span>
        {children}
      </Tabs>
      <Content run={run} task={task} tab={current} />
    </section>
  );
}

function Content({ run, task, tab }: { run: Run; task: Task; tab: string }) {
  if (tab !== "details" && run.phase === "planning" && !run.integration) return <Empty title="The workflow hasn't been submitted" />;
  if (tab === "log") return <Log key={run.started} workflow={run.workflow} task={task.id} />;
  if (tab === "changes") {
    const version = [task.substatus, task.result, task.stage, task.commit, task.attempts?.length].join();
    const drafts = task.actions?.includes("request-changes") ? Drafts.of(run, task.id) : undefined;
    return <Diff of={{ workflow: run.workflow, task: task.id }} version={version} drafts={drafts} />;
  }
  return (
    <div class="scroll padded" tabIndex={0}>
      {tab === "checks" && <Checks checks={task.checks} />}
      {tab === "report" && (task.report ? <Markdown text={task.report} /> : <Empty title="No report yet" />)}
      {tab === "details" && <Details run={run} task={task} />}
    </div>
  );
}
