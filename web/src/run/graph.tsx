import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Run } from "../data/live";
import { taskLink } from "../data/route";
import type { Task } from "../data/types";
import { words } from "../parts/format";
import { Elapsed, Icon, stateName, stateOf } from "../parts/state";
import { layout, node, pathOf, type Point } from "./layout";

/** Scrolling draws again only when it has gone this far, and as much is drawn beyond each side. */
const stride = 200;

export function Graph({ run, chosen }: { run: Run; chosen?: number }) {
  const { places, edges, width, height } = useMemo(() => layout(run.tasks), [run.shape]);
  const pane = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Point>({ x: 0, y: 0 });
  const [left, setLeft] = useState(0);
  const [top, setTop] = useState(0);
  const [zoom, setZoom] = useState<number>();
  // It shrinks to fit only if it can still be read then.
  const fit = Math.min(1, size.x / width, size.y / height);
  const scale = zoom ?? (fit >= 0.7 ? fit : 1);

  useLayoutEffect(() => {
    const element = pane.current;
    if (!element) return;
    const measure = () => setSize({ x: element.offsetWidth - 1, y: element.offsetHeight - 1 });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const place = places.get(chosen ?? 0);
    const element = pane.current;
    if (!place || !element) return;
    const reveal = (at: number, length: number, scrolled: number, room: number) =>
      at * scale < scrolled || (at + length) * scale > scrolled + room ? (at + length / 2) * scale - room / 2 : scrolled;
    element.scrollTo(reveal(place.x, node.width, element.scrollLeft, size.x), reveal(place.y, node.height, element.scrollTop, size.y));
  }, [chosen, places, scale, size]);

  const inView = (a: Point, b: Point) =>
    Math.max(a.x, b.x) * scale > left - stride &&
    Math.min(a.x, b.x) * scale < left + size.x + 2 * stride &&
    Math.max(a.y, b.y) * scale > top - stride &&
    Math.min(a.y, b.y) * scale < top + size.y + 2 * stride;
  const shown = useMemo(() => {
    const near = edges.filter(({ points: [first, ...rest] }) => first && rest.some((p) => inView(first, p)));
    const path = (list: typeof edges) => list.map((e) => pathOf(e.points)).join("");
    return {
      nodes: [...places].filter(([, p]) => inView(p, { x: p.x + node.width, y: p.y + node.height })),
      edges: path(near),
      chosenEdges: path(near.filter((e) => e.from === chosen || e.to === chosen)),
    };
  }, [places, left, top, size, scale, chosen]);

  return (
    <div class="graph">
      <div
        class="scroll"
        ref={pane}
        onScroll={({ currentTarget: { scrollLeft, scrollTop } }) => {
          setLeft(scrollLeft - (scrollLeft % stride));
          setTop(scrollTop - (scrollTop % stride));
        }}
      >
        <div class="extent" style={{ width: `${width * scale}px`, height: `${height * scale}px` }}>
          <div class="canvas" style={{ transform: `scale(${scale})` }}>
            <svg width={width} height={height} aria-hidden>
              <path d={shown.edges} />
              <path class="chosen" d={shown.chosenEdges} />
            </svg>
            {shown.nodes.map(([id, place]) => {
              const task = run.byId.get(id);
              return task && <Node key={id} task={task} link={taskLink(run.workflow, id)} place={place} chosen={id === chosen} />;
            })}
          </div>
        </div>
      </div>
      <div class="zoom">
        <button aria-label="Zoom out" data-key="-" onClick={() => setZoom(Math.max(0.3, scale / 1.25))}>
          −
        </button>
        <button aria-label="Zoom in" data-key="+" onClick={() => setZoom(Math.min(1.5, scale * 1.25))}>
          +
        </button>
      </div>
    </div>
  );
}

/** A task's state in a few words: why it has stopped, or the stage that it is in. */
export function standing(task: Task): string {
  const { label, look } = stateOf(task);
  if (look === "held" && task.reason) return words(task.reason);
  const detail = task.reason ?? (look === "working" && task.stage);
  return detail ? `${label} · ${detail}` : label;
}

function Node({ task, link, place, chosen }: { task: Task; link: string; place: Point; chosen: boolean }) {
  return useMemo(() => {
    const { look } = stateOf(task);
    const box = { left: `${place.x}px`, top: `${place.y}px`, width: `${node.width}px`, height: `${node.height}px` };
    return (
      <a class={`node ${look}`} href={link} style={box} title={task.title} aria-current={chosen} data-task={task.id} data-state={stateName(task)}>
        <span class="id">{task.id}</span>
        <strong>{task.title}</strong>
        <Icon look={look} />
        <span class="standing">
          <span>{standing(task)}</span>
          <Elapsed of={task} />
        </span>
      </a>
    );
  }, [task, link, place, chosen]);
}
