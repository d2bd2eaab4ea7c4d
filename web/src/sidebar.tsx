import { useLayoutEffect, useState } from "preact/hooks";
import type { Live } from "./data/live";
import { href, type Route } from "./data/route";
import type { Workflow } from "./data/types";
import { showKeys } from "./keys";
import { words } from "./parts/format";
import { Icon, stateOf } from "./parts/state";

const themes = ["auto", "light", "dark"];

export function Sidebar({ live: { project, overview }, route, waiting }: { live: Live; route: Route; waiting: number }) {
  const [open, setOpen] = useState(false);
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? "auto");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);

  const group = (title: string, list: Workflow[] = []) =>
    list.length > 0 && (
      <section>
        <h2>{title}</h2>
        {list.map((w) => (
          <a key={w.workflow} href={href({ page: "run", name: w.workflow })} aria-current={route.page === "run" && route.name === w.workflow && "page"}>
            <Icon {...stateOf(w)} />
            <span class="title">{w.item ?? w.workflow}</span>
          </a>
        ))}
      </section>
    );
  return (
    <nav class={open ? "sidebar open" : "sidebar"} aria-label="Project">
      <header title={project.root}>
        <img src="/assets/icon.svg" alt="cdg" />
        <strong>{project.name}</strong>
        <button aria-expanded={open} onClick={() => setOpen(!open)}>
          Menu {waiting > 0 && <span class="count">{waiting}</span>}
        </button>
      </header>
      <div class="scroll" onClick={() => setOpen(false)}>
        {["inbox", "register", "snapshots"].map((page) => (
          <a href={href({ page })} aria-current={route.page === page && "page"}>
            <span class="title">{words(page)}</span>
            {page === "inbox" && waiting > 0 && <span class="count">{waiting}</span>}
          </a>
        ))}
        {group("Queue", overview.queue)}
        {group("Items", overview.items)}
        {group("Planned", overview.planning)}
        {group("Finished", overview.reviewed)}
      </div>
      <footer>
        <button class="quiet" onClick={() => setTheme(themes[themes.indexOf(theme) + 1] ?? "auto")}>
          Theme: {theme}
        </button>
        <button class="quiet" data-key="?" onClick={showKeys}>
          Keys <kbd>?</kbd>
        </button>
      </footer>
    </nav>
  );
}
