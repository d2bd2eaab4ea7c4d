import { go } from "./data/route";
import { ask } from "./parts/dialog";

const help = {
  "Go to": { "g i": "Inbox", "g r": "Register", "g s": "Snapshots", "j k": "Next, previous task or row", "/": "Filter", Esc: "Close the task" },
  Workflow: { G: "Graph", T: "Timeline", L: "List of tasks", R: "Result", O: "Log", "+ -": "Zoom" },
  Task: { "1–5": "Changes, log, checks, report, details", f: "Enlarge", i: "Into the diff", "↑ ↓": "Move between its lines", Enter: "Comment on the line" },
  Act: { a: "Accept", c: "Request changes", "y n": "Approve, deny", "r e": "Resume, or from the executor", "p u": "Pause, unpause", x: "Kill" },
};

export const showKeys = () =>
  ask({
    title: "Keys",
    body: (
      <div class="keys">
        {Object.entries(help).map(([title, keys]) => (
          <dl>
            <h3>{title}</h3>
            {Object.entries(keys).map(([key, text]) => [<dt>{key.split(" ").map((k) => <kbd>{k}</kbd>)}</dt>, <dd>{text}</dd>])}
          </dl>
        ))}
        <p class="muted">Every action shows its key on its button. Ctrl+Enter confirms a dialog.</p>
      </div>
    ),
  });

const pages: Record<string, string> = { i: "inbox", r: "register", s: "snapshots" };
let previous = "";

/** A key presses the element that has it as its data-key, so what can't be clicked has no key either. */
export function onKey(e: KeyboardEvent) {
  const typing = e.target instanceof Element && e.target.matches("input:not([type=checkbox]), textarea, select");
  if (typing || e.ctrlKey || e.metaKey || e.altKey || document.querySelector("dialog[open]")) return;
  const [before, key] = [previous, e.key];
  previous = key;
  if (key === "Escape" && closeMenus()) return;
  const element = document.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  const page = before === "g" && pages[key];
  if (page) go({ page });
  else if (element instanceof HTMLInputElement) element.focus();
  // A key that is held down must not approve the next request too.
  else if (element) (e.repeat && element instanceof HTMLButtonElement) || element.click();
  else if (key === "i") (document.querySelector<HTMLElement>("button.gutter") ?? document.querySelector<HTMLElement>(".diff > .scroll"))?.focus();
  else if (key === "j" || key === "k") {
    const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
    rows[Math.max(0, rows.findIndex((row) => row === e.target) + (key === "j" ? 1 : -1))]?.focus();
  } else return;
  e.preventDefault();
}

/** Closes the open menus, but for one that holds an element, and reports whether there were any. */
export function closeMenus(inside?: EventTarget | null): boolean {
  const menus = [...document.querySelectorAll(".menu[open]")].filter((menu) => !(inside instanceof Node && menu.contains(inside)));
  for (const menu of menus) menu.removeAttribute("open");
  return menus.length > 0;
}
