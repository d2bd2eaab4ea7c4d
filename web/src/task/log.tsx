import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { follow } from "../data/server";
import { count, cut } from "../parts/format";
import { Empty } from "../parts/notices";

const firstLines = 500;
const maxLines = 50_000;
const blockLines = 50;

/** Lines that are drawn together. Only the last block ever changes. */
interface Block {
  id: number;
  lines: string[];
}

/** Follows the end of a task's log or, with no task, the workflow's. */
export function Log({ workflow, task }: { workflow: string; task?: number }) {
  const url = `/api/log?${new URLSearchParams({ workflow, task: String(task ?? "") })}`;
  const [last, setLast] = useState(firstLines);
  const [blocks, setBlocks] = useState<Block[]>();
  const [following, setFollowing] = useState(true);
  const pane = useRef<HTMLDivElement>(null);
  /** The distance from the end to go back to, when the lines are read afresh. */
  const fromEnd = useRef<number | undefined>(undefined);

  useEffect(() => {
    let kept: Block[] = [];
    let frame = 0;
    const stop = follow(`${url}&last=${last}`, {
      opened() {
        kept = [];
        setBlocks((shown) => shown ?? []);
      },
      lines(lines) {
        for (const line of lines) {
          const open = kept.at(-1);
          if (open && open.lines.length < blockLines) open.lines.push(cut(line));
          else kept.push({ id: (open?.id ?? 0) + 1, lines: [cut(line)] });
        }
        kept = kept.slice(-Math.max(last, 10 * firstLines) / blockLines);
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(() => setBlocks([...kept]));
      },
    });
    return () => {
      cancelAnimationFrame(frame);
      stop();
    };
  }, [url, last]);

  useLayoutEffect(() => {
    const element = pane.current;
    if (element && (following || fromEnd.current !== undefined)) element.scrollTop = element.scrollHeight - (following ? 0 : (fromEnd.current ?? 0));
  }, [blocks, following]);

  const lines = blocks?.reduce((n, block) => n + block.lines.length, 0);
  const release = () => (fromEnd.current = undefined);
  return (
    <div class="log">
      <div
        class="scroll"
        ref={pane}
        tabIndex={0}
        role="log"
        aria-live="off"
        onWheel={release}
        onPointerDown={release}
        onKeyDown={release}
        onScroll={({ currentTarget: e }) => setFollowing(e.scrollHeight - e.scrollTop - e.clientHeight < 30)}
      >
        {lines === 0 && <Empty title="Nothing in the log yet" />}
        {lines !== undefined && lines >= last && (
          <div class="toolbar">
            <span class="muted">The last {count(lines, "line")}.</span>
            {last < maxLines && (
              <button
                onClick={() => {
                  fromEnd.current = (pane.current?.scrollHeight ?? 0) - (pane.current?.scrollTop ?? 0);
                  setLast(last * 10);
                }}
              >
                Show earlier
              </button>
            )}
            <a href={url} download={`${workflow}${task === undefined ? "" : `-${task}`}.log`}>
              Save all of it
            </a>
          </div>
        )}
        {blocks?.map((block) => <Lines key={block.id} block={block} tagged={task === undefined} />)}
      </div>
      {!following && (
        <button class="follow" onClick={() => setFollowing(true)}>
          ↓ Follow
        </button>
      )}
    </div>
  );
}

function Lines({ block, tagged }: { block: Block; tagged: boolean }) {
  return useMemo(
    () => (
      <div class="block">
        {block.lines.map((line) => {
          const [, task, day, time, text = line] = /^\[Task (\d+)\] \[(\S+) (\S+)\] (.*)$/s.exec(line) ?? [];
          return (
            <div>
              <time title={day}>{time}</time>
              {tagged && <span class="id">{task}</span>}
              <span class={text.startsWith("$ ") ? "text shell" : "text"}>{text}</span>
            </div>
          );
        })}
      </div>
    ),
    [block, block.lines.length],
  );
}
