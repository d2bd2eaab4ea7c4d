import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { revisit } from "../data/cell";
import type { Drafts } from "../data/comments";
import { useView } from "../data/server";
import type { ChangedFile, Changes } from "../data/types";
import { count, visible } from "../parts/format";
import { Empty, Problem, Remarks } from "../parts/notices";
import { Near } from "../parts/window";
import { Hunks, lineHeight } from "./lines";

const pageOfFiles = 200;

interface Props {
  /** The request for the diff. It is repeated when version changes. */
  of: object;
  version?: unknown;
  drafts?: Drafts;
  /** Draws a control in a file's heading. */
  control?(file: ChangedFile): ComponentChildren;
}

export function Diff({ of, version, drafts, control }: Props) {
  const { data, error } = useView<Changes>("diff", of, version);
  const [limit, setLimit] = useState(pageOfFiles);
  const [filter, setFilter] = useState("");
  const pane = useRef<HTMLDivElement>(null);
  // A change of state elsewhere in the run must not draw the diff again.
  return useMemo(() => {
    const files = data?.files.filter((f) => f.path.toLowerCase().includes(filter.toLowerCase())) ?? [];
    const sum = (side: "added" | "removed") => files.reduce((n, f) => n + f[side], 0);
    const shown = files.slice(0, limit);
    return (
      <div class="diff">
        {data && data.files.length > 0 && (
          <aside>
            <p>
              {count(files.length, "file")} <Stat added={sum("added")} removed={sum("removed")} />
              <button class="quiet" onClick={revisit} title="Read the changes again" aria-label="Read the changes again">
                ↻
              </button>
            </p>
            {data.files.length > 8 && <input type="search" placeholder="Filter files" aria-label="Filter files" onInput={(e) => setFilter(e.currentTarget.value)} />}
            <div class="scroll">
              {shown.map((file, i) => (
                <button class="quiet" title={file.path} onClick={() => pane.current?.querySelectorAll(".file")[i]?.scrollIntoView()}>
                  <span class={`change ${file.change}`}>{file.change.charAt(0).toUpperCase()}</span>
                  <span class="path">
                    <bdi>{visible(file.path)}</bdi>
                  </span>
                </button>
              ))}
            </div>
          </aside>
        )}
        <div class="scroll" ref={pane} tabIndex={0} aria-busy={!data && !error} onKeyDown={moveBetweenLines}>
          <Problem text={error} />
          <Remarks list={data?.remarks} />
          {data?.files.length === 0 && <Empty title="No changes" />}
          {shown.map((file, i) => (
            <File key={file.change + file.path} file={file} eager={i === 0} of={data?.partial ? of : undefined} drafts={drafts} control={control} />
          ))}
          {files.length > limit && <button onClick={() => setLimit(limit + pageOfFiles)}>Show more files ({files.length - limit} left)</button>}
        </div>
      </div>
    );
  }, [data, error, limit, filter, drafts, control]);
}

function moveBetweenLines(e: KeyboardEvent) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[e.key];
  if (!step || e.target instanceof HTMLTextAreaElement || !(e.currentTarget instanceof HTMLElement)) return;
  const lines = [...e.currentTarget.querySelectorAll<HTMLElement>("button.gutter")];
  const at = lines.findIndex((line) => line === e.target);
  if (at < 0) return;
  e.preventDefault();
  lines[at + step]?.focus();
}

const Stat = ({ added, removed }: { added: number; removed: number }) => (
  <span class="stat">
    {added > 0 && <ins>+{added.toLocaleString("en")}</ins>} {removed > 0 && <del>−{removed.toLocaleString("en")}</del>}
  </span>
);

/** With of, the file came without its hunks, which it asks for when it is opened. */
function File({ file, eager, of, drafts, control }: { file: ChangedFile; eager: boolean; of?: object } & Pick<Props, "drafts" | "control">) {
  const [open, setOpen] = useState(!of);
  const height = (file.hunks ?? []).reduce((n, hunk) => n + hunk.lines.length, 0) * lineHeight;
  return (
    <section class="file" aria-label={file.path}>
      <header>
        {control?.(file)}
        <button class="quiet fold" aria-expanded={open} onClick={() => setOpen(!open)}>
          {visible(file.oldPath ? `${file.oldPath} → ${file.path}` : file.path)}
        </button>
        <span class="muted">{[file.change !== "modified" && file.change, file.binary && "binary", file.mode && `mode ${file.mode}`].filter(Boolean).join(", ")}</span>
        <Stat {...file} />
      </header>
      {open && of && <Alone file={file} of={of} drafts={drafts} />}
      {open && file.hunks && <Near eager={eager} height={height} draw={() => <Hunks path={file.path} hunks={file.hunks ?? []} drafts={drafts} />} />}
    </section>
  );
}

export const pathsOf = (file: ChangedFile) => (file.oldPath ? [file.oldPath, file.path] : [file.path]);

function Alone({ file, of, drafts }: { file: ChangedFile; of: object; drafts?: Drafts }) {
  const { data, error } = useView<Changes>("diff", { ...of, paths: pathsOf(file) });
  const hunks = data?.files[0]?.hunks;
  if (data?.partial) return <p class="remark">This file's diff is too large for the page. The diff commands print all of it.</p>;
  return hunks ? <Hunks path={file.path} hunks={hunks} drafts={drafts} /> : <Problem text={error} />;
}
