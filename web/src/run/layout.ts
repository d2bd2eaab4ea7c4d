import { Graph, layout as dagre } from "@dagrejs/dagre";
import type { Task } from "../data/types";

export const node = { width: 208, height: 48 };
const gap = { x: 48, y: 10 };
const margin = 14;

/** dagre makes a node for each column that an edge crosses, and takes seconds for thousands. */
const maxDagreNodes = 250;

export interface Point {
  x: number;
  y: number;
}

export interface Edge {
  from: number;
  to: number;
  points: Point[];
}

export interface Layout {
  /** The top left corner of each task. */
  places: Map<number, Point>;
  edges: Edge[];
  width: number;
  height: number;
}

/** Lays the graph out from left to right. */
export function layout(tasks: Task[]): Layout {
  const layers = layersOf(tasks);
  const depth = new Map(layers.flatMap((layer, i) => layer.map((t) => [t.id, i])));
  const links = tasks.flatMap(({ id, dependencies = [] }) => dependencies.map((from) => ({ from, to: id, span: (depth.get(id) ?? 0) - (depth.get(from) ?? 0) })));
  const size = links.reduce((sum, { span }) => sum + span, tasks.length);
  const { places, bends } = links.length > 0 && size <= maxDagreNodes ? withDagre(tasks, links) : { places: inColumns(layers, links.length > 0), bends: undefined };
  const side = (id: number, x: number) => ({ x: (places.get(id)?.x ?? 0) + x, y: (places.get(id)?.y ?? 0) + node.height / 2 });
  const edges = links.map(({ from, to }) => ({ from, to, points: [side(from, node.width), ...(bends?.(from, to) ?? []), side(to, 0)] }));
  const extent = (axis: keyof Point, points: Point[]) => points.reduce((most, p) => Math.max(most, p[axis]), 0);
  const corners = [...places.values()];
  const lowest = Math.max(extent("y", corners) + node.height, extent("y", edges.flatMap((e) => e.points)));
  return { places, edges, width: extent("x", corners) + node.width + margin, height: lowest + margin };
}

/** Puts each task one layer after the last of its dependencies. */
function layersOf(tasks: Task[]): Task[][] {
  const left = new Map(tasks.map((t) => [t, t.dependencies?.length ?? 0]));
  const dependants = new Map<number, Task[]>(tasks.map((t) => [t.id, []]));
  for (const t of tasks) for (const id of t.dependencies ?? []) dependants.get(id)?.push(t);
  const ready = (t: Task) => left.set(t, (left.get(t) ?? 0) - 1).get(t) === 0;
  const layers = [];
  for (let layer = tasks.filter((t) => left.get(t) === 0); layer.length > 0; layer = layer.flatMap((t) => dependants.get(t.id)?.filter(ready) ?? [])) {
    layers.push(layer);
  }
  return layers;
}

function withDagre(tasks: Task[], links: { from: number; to: number; span: number }[]) {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: gap.y, ranksep: gap.x, edgesep: gap.y, marginx: margin, marginy: margin });
  for (const t of tasks) graph.setNode(String(t.id), { ...node });
  // With minlen, a task is drawn as early as it can start, so that a column holds what may run side by side.
  for (const { from, to, span } of links) graph.setEdge(String(from), String(to), { minlen: span });
  dagre(graph);
  // Where the order is free, dagre ends with the first task at the bottom.
  const upright = (y: number) => (graph.graph().height ?? 0) - y;
  const corner = ({ x, y }: Point) => ({ x: x - node.width / 2, y: upright(y) - node.height / 2 });
  // An edge's points alternate between the gaps and the columns. It runs straight through each column that it passes.
  const bends = (from: number, to: number) =>
    (graph.edge(String(from), String(to)).points as Point[])
      .slice(1, -1)
      .flatMap(({ x, y }, i) => (i % 2 === 1 ? [-1, 1].map((side) => ({ x: x + (side * node.width) / 2, y: upright(y) })) : []));
  return { places: new Map(tasks.map((t) => [t.id, corner(graph.node(String(t.id)))])), bends };
}

/** Each layer is a column, in the order in which its tasks were reached. Tasks with no edges at all fill a grid. */
function inColumns(layers: Task[][], linked: boolean): Map<number, Point> {
  const across = 4;
  return new Map(
    layers.flatMap((layer, column) =>
      layer.map((t, row): [number, Point] => {
        const [x, y] = linked ? [column * (node.width + gap.x), row] : [(row % across) * (node.width + gap.y), Math.floor(row / across)];
        return [t.id, { x: margin + x, y: margin + y * (node.height + gap.y) }];
      }),
    ),
  );
}

export function pathOf(points: Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const before = points[i - 1];
      return before ? `C${(before.x + x) / 2} ${before.y} ${(before.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join("");
}
