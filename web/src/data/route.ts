import { Cell } from "./cell";

/** What the address's fragment says, such as #/run/demo/3?view=timeline&tab=log. */
export interface Route {
  page: string;
  /** A workflow, an item or a snapshot. */
  name?: string;
  task?: number;
  view?: string;
  tab?: string;
}

const pages = ["inbox", "run", "register", "snapshots"];

function parse(hash: string): Route {
  const [path = "", query] = hash.slice(2).split("?");
  const params = new URLSearchParams(query);
  try {
    const [page, name, task] = path.split("/").map(decodeURIComponent);
    return { page: pages.find((known) => known === page) ?? "inbox", name, task: task ? Number(task) : undefined, view: params.get("view") ?? undefined, tab: params.get("tab") ?? undefined };
  } catch {
    return { page: "inbox" };
  }
}

export function href({ page, name, task, view, tab }: Route): string {
  const path = [page, name, task].flatMap((part) => (part === undefined ? [] : [encodeURIComponent(part)])).join("/");
  const query = String(new URLSearchParams({ ...(view && { view }), ...(tab && { tab }) }));
  return `#/${path}${query && `?${query}`}`;
}

export const route = new Cell(parse(location.hash));
addEventListener("hashchange", () => route.set(parse(location.hash)));

export const go = (to: Route) => location.assign(href(to));

/** The link to a task, which keeps the view that is open. */
export const taskLink = (name: string, task: number, tab?: string) => href({ page: "run", name, task, view: route.value.view, tab });
