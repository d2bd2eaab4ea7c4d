import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Cell } from "../data/cell";
import { type Comment, type Drafts, placeOf, samePlace } from "../data/comments";
import type { Hunk } from "../data/types";
import { cut, visible } from "../parts/format";
import { groups, Near } from "../parts/window";
import type { Piece } from "./highlight";

export const lineHeight = 20;
/** So many lines are drawn and highlighted at a time. */
const groupLines = 100;
/** A group with more characters isn't highlighted, since a grammar can take quadratic time. */
const maxHighlighted = 20_000;

interface Row {
  sign: string;
  text: string;
  old?: number;
  now?: number;
}

function rowsOf(hunk: Hunk): Row[] {
  let { old, new: now } = hunk;
  const rows = hunk.lines.map((line): Row => {
    const sign = line.charAt(0);
    if (sign === "\\") return { sign, text: "No newline at the end" };
    return { sign, text: visible(cut(line.slice(1).replace(/\r$/, ""))), old: sign === "+" ? undefined : old++, now: sign === "-" ? undefined : now++ };
  });
  return hunk.old > 1 ? [{ sign: "@", text: hunk.heading ?? "" }, ...rows] : rows;
}

export function Hunks({ path, hunks, drafts }: { path: string; hunks: Hunk[]; drafts?: Drafts }) {
  const parts = useMemo(() => hunks.flatMap((hunk) => groups(rowsOf(hunk), groupLines)), [hunks]);
  return (
    <div class="lines">
      {parts.map((rows, i) => (
        <Near key={i} eager={i === 0} height={rows.length * lineHeight} draw={() => <Rows path={path} rows={rows} drafts={drafts} />} />
      ))}
    </div>
  );
}

function useHighlighting(path: string, rows: Row[]) {
  const [pieces, setPieces] = useState<Map<Row, Piece[] | undefined>>();
  useEffect(() => {
    if (rows.reduce((n, row) => n + row.text.length, 0) > maxHighlighted) return;
    import("./highlight").then(
      ({ highlight }) => {
        const sides = [rows.some((r) => r.sign === "-") ? rows.filter((r) => r.old) : [], rows.filter((r) => r.now)];
        setPieces(new Map(sides.flatMap((side) => highlight(path, side.map((r) => r.text))?.flatMap((line, i) => (side[i] ? [[side[i], line] as const] : [])) ?? [])));
      },
      () => {}, // with the server gone, the lines stay plain
    );
  }, [rows]);
  return pieces;
}

const noComments = new Cell<Comment[]>([]);
const classes: Record<string, string> = { "+": "row added", "-": "row removed", "@": "row gap", "\\": "row gap" };

function Rows({ path, rows, drafts }: { path: string; rows: Row[]; drafts?: Drafts }) {
  const pieces = useHighlighting(path, rows);
  const comments = (drafts ?? noComments).use();
  return (
    <>
      {rows.map((row, i) => {
        const place = { path, line: row.now ?? row.old ?? 0, removed: row.sign === "-" };
        const comment = comments.find((c) => samePlace(c, place));
        const numbers = [<span>{row.old}</span>, <span>{row.now}</span>];
        return (
          <>
            <div class={classes[row.sign] ?? "row"}>
              {drafts && place.line ? (
                <button
                  class="gutter"
                  tabIndex={i === 0 || !(rows[i - 1]?.old ?? rows[i - 1]?.now) ? 0 : -1}
                  aria-label={`Comment on ${place.removed ? "removed " : ""}line ${place.line}`}
                  onClick={() => comment || drafts.put({ ...place, code: row.text, text: "" })}
                >
                  {numbers}
                </button>
              ) : (
                <span class="gutter">{numbers}</span>
              )}
              <span class="sign">{place.line ? row.sign : "⋯"}</span>
              <span class="code">{pieces?.get(row)?.map(([text, token]) => (token ? <span class={token}>{text}</span> : text)) ?? row.text}</span>
            </div>
            {comment && drafts && <Editor comment={comment} drafts={drafts} />}
          </>
        );
      })}
    </>
  );
}

/** A comment is kept as it is typed. One that is left empty goes away. */
function Editor({ comment, drafts }: { comment: Comment; drafts: Drafts }) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (comment.text || field.current?.focus()), []);
  const leave = () => field.current?.closest(".comment")?.previousElementSibling?.querySelector("button")?.focus();
  return (
    <div class="comment">
      <textarea
        ref={field}
        rows={Math.max(2, comment.text.split("\n").length)}
        aria-label={`Comment on ${placeOf(comment)}`}
        placeholder="What should change here?"
        value={comment.text}
        onInput={(e) => drafts.put({ ...comment, text: e.currentTarget.value })}
        onBlur={(e) => e.currentTarget.value.trim() || drafts.remove(comment)}
        onKeyDown={(e) => !e.isComposing && (e.key === "Escape" || (e.key === "Enter" && (e.ctrlKey || e.metaKey))) && leave()}
      />
      <footer>
        <span class="muted">Goes to the agent with Request changes</span>
        <button class="quiet" onClick={() => drafts.remove(comment)}>
          Remove
        </button>
      </footer>
    </div>
  );
}
