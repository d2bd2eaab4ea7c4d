import { useState } from "preact/hooks";
import type { Live, Run } from "../data/live";
import { href, taskLink } from "../data/route";
import { useView } from "../data/server";
import type { Item } from "../data/types";
import { type Action, Buttons, command } from "../parts/command";
import { ask, Text } from "../parts/dialog";
import { words } from "../parts/format";
import { Markdown } from "../parts/markdown";
import { Empty, Problem } from "../parts/notices";
import { Badge, stateName } from "../parts/state";
import { Windowed } from "../parts/window";
import { resumeActions } from "../run/actions";
import { Subject } from "../run/verdict";

export function Register({ live: { project, overview, runs }, id }: { live: Live; id?: string }) {
  const running = new Map(overview.items?.map((w) => [w.item, runs.get(w.workflow)]));
  const version = JSON.stringify(overview.items?.map((w) => [w.item, stateName(w), w.needsPerson, runs.get(w.workflow)?.tasks[0]?.stage]));
  const { data, error } = useView<{ items: Item[]; broken?: string[] }>("items", {}, version);
  const [filter, setFilter] = useState("");
  const items = data?.items.filter((i) => `${i.id} ${i.title} ${i.type} ${i.owner ?? ""}`.toLowerCase().includes(filter.toLowerCase())) ?? [];
  const columns = project.statuses.map((c) => ({ ...c, items: items.filter((i) => i.status === c.status) })).filter((c) => !c.final || c.items.length > 0);
  return (
    <section class="panel">
      <header>
        <h1>Register</h1>
        <input type="search" placeholder="Filter" aria-label="Filter" data-key="/" onInput={(e) => setFilter(e.currentTarget.value)} />
      </header>
      <Problem text={error ?? data?.broken?.join("\n")} />
      {data?.items.length === 0 ? (
        <Empty title="The register is empty">
          Add an item with <code>cdg register add --type todo --title TEXT</code>
        </Empty>
      ) : (
        <div class="register">
          <div class="board">
            {columns.map(({ status, final, items }) => (
              <section key={status} aria-label={words(status)}>
                <h2>
                  {words(status)} <span class="note">{items.length}</span>
                </h2>
                <div class="scroll">
                  <Windowed list={items} height={120} row={(item) => <Card key={item.id} item={item} final={final} run={running.get(item.id)} chosen={item.id === id} />} />
                </div>
              </section>
            ))}
          </div>
          {id && <Body id={id} version={version} />}
        </div>
      )}
    </section>
  );
}

function Card({ item, final, run, chosen }: { item: Item; final: boolean; run?: Run; chosen: boolean }) {
  const task = run?.tasks[0];
  const move = (action: string, rare: boolean): Action => ({
    label: words(action),
    rare,
    run: () =>
      ask({
        title: `${words(action)} ${item.id}`,
        confirm: `${words(action)} ${item.id}`,
        body: action !== "reopen" && <Text name="text" label="Conclusion (optional)" />,
        submit: (v) => command("move", { id: item.id, action, text: v.text }, ({ status }: Item) => `${item.id} is ${status}. Its file is not committed.`),
      }),
  });
  const reviewing = item.status === "review";
  const start = { label: "Run", rare: reviewing, run: () => command("exec", { ids: [item.id] }, `Started ${item.id}.`) };
  const resume = run && task?.actions?.includes("recover") ? resumeActions(new Subject(run, task), true) : [];
  const actions = final ? [move("reopen", true)] : [...(run ? resume : [start]), move("close", !reviewing), move("defer", true), move("reject", true)];
  return (
    <article class="card" aria-current={chosen} aria-label={item.id}>
      <p class="facts">
        <span class="id">{item.id}</span>
        <span>{item.type}</span>
        <span class={item.priority}>{item.priority !== "medium" && item.priority}</span>
        <span>{item.owner}</span>
        <span>{item.due && `due ${item.due}`}</span>
      </p>
      <a class="subject" data-row href={href({ page: "register", name: item.id })}>
        {item.title}
      </a>
      {item.blockReason && <p class="gist">{item.blockReason}</p>}
      {run && task && (
        <a class="its-run" href={taskLink(run.workflow, task.id)}>
          <Badge of={task} /> See the run
        </a>
      )}
      <Buttons actions={actions} />
    </article>
  );
}

function Body({ id, version }: { id: string; version: unknown }) {
  const { data, error } = useView<Item>("item", { id }, version);
  return (
    <aside class="scroll padded" aria-label={id}>
      <p class="facts">
        <code>{data?.path}</code>
        <a class="close" data-key="Escape" aria-label="Close the item" href={href({ page: "register" })}>
          ✕
        </a>
      </p>
      <Problem text={error} />
      {data && <Markdown text={data.body ?? ""} />}
      {data?.conclusion && <p class="remark">Conclusion: {data.conclusion}</p>}
      {data && data.status !== "open" && <a href={taskLink(`exec/${data.id}`, 1)}>Its last run</a>}
    </aside>
  );
}
