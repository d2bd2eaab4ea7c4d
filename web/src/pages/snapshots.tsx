import { useCallback, useState } from "preact/hooks";
import { href } from "../data/route";
import { useView } from "../data/server";
import type { ChangedFile, Overview, Snapshot } from "../data/types";
import { Diff, pathsOf } from "../diff/diff";
import { Buttons, command } from "../parts/command";
import { ask, Tick } from "../parts/dialog";
import { count, moment } from "../parts/format";
import { Empty, Problem, Remarks } from "../parts/notices";
import { Windowed } from "../parts/window";

const titleOf = (s: Snapshot) => s.item ?? (s.task ? `${s.workflow}, task ${s.task}` : `${s.workflow}, whole result`);

export function Snapshots({ overview, name }: { overview: Overview; name?: string }) {
  const setAside = [...overview.queue, ...overview.reviewed].map((w) => [w.result, w.counts?.cancelled, w.counts?.deferred]).join();
  const { data, error } = useView<{ snapshots?: Snapshot[]; remarks?: string[] }>("snapshots", {}, setAside);
  const list = data?.snapshots?.toReversed() ?? [];
  const chosen = list.find((s) => s.name === name);
  if (chosen) return <Restore key={name} snapshot={chosen} />;
  return (
    <div class="scroll">
      <div class="column">
        <h1>Snapshots</h1>
        <Problem text={error ?? (data && name && `There is no snapshot ${name}.`)} />
        <Remarks list={data?.remarks} />
        {data && list.length === 0 && <Empty title="No snapshots">Work that is cancelled, deferred or reworked is kept here.</Empty>}
        <div class="runs">
          <Windowed
            list={list}
            height={40}
            row={(s) => (
              <a key={s.name} data-row href={href({ page: "snapshots", name: s.name })}>
                <strong>{titleOf(s)}</strong>
                <code class="muted">{s.name}</code>
                <span class="facts">{s.time && moment(s.time)}</span>
              </a>
            )}
          />
        </div>
      </div>
    </div>
  );
}

function Restore({ snapshot }: { snapshot: Snapshot }) {
  const [ticked, setTicked] = useState<ChangedFile[]>([]);
  const control = useCallback(
    (file: ChangedFile) => (
      <input
        type="checkbox"
        aria-label={`Choose ${file.path}`}
        checked={ticked.some((f) => f.path === file.path)}
        onChange={(e) => setTicked(e.currentTarget.checked ? [...ticked, file] : ticked.filter((f) => f.path !== file.path))}
      />
    ),
    [ticked],
  );
  const label = ticked.length > 0 ? `Restore ${count(ticked.length, "file")}` : "Restore all files";
  const restore = () =>
    ask({
      title: label,
      confirm: "Restore",
      body: (
        <>
          <p class="muted">The snapshot's own changes are merged into your checkout, and staged.</p>
          <Tick name="allowConflicts" label="Leave conflicts in the files for me to resolve" />
        </>
      ),
      submit: (v) =>
        command(
          "restore",
          { snapshot: snapshot.name, paths: ticked.flatMap(pathsOf), allowConflicts: Boolean(v.allowConflicts) },
          ({ files, conflicts }: { files?: unknown[]; conflicts?: string[] }) =>
            `Restored ${count(files?.length ?? 0, "file")}.${conflicts ? `\nResolve the conflicts in ${conflicts.join(", ")}.` : ""}`,
        ),
    });
  return (
    <section class="panel">
      <header class="ruled">
        <div class="heading">
          <h1>{titleOf(snapshot)}</h1>
          <code class="muted">{snapshot.name}</code>
        </div>
        <Buttons keys actions={[{ label, key: "r", primary: true, run: restore }]} />
      </header>
      <Diff of={{ snapshot: snapshot.name }} control={control} />
    </section>
  );
}
