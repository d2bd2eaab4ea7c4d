import { render } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { Cell, revisit } from "./data/cell";
import { connection, inbox, live, watch } from "./data/live";
import { route as routes } from "./data/route";
import { closeMenus, onKey } from "./keys";
import { Inbox } from "./pages/inbox";
import { Register } from "./pages/register";
import { RunPage } from "./pages/run";
import { Snapshots } from "./pages/snapshots";
import { Dialogs } from "./parts/dialog";
import { Problem, Toasts } from "./parts/notices";
import { Sidebar } from "./sidebar";
import "./style/index.css";

/** Counts returns to the window. The person may have edited a workflow's file meanwhile, which sends no event. */
const returns = new Cell(0);

function App() {
  const route = routes.use();
  const state = live.use();
  const chosen = route.page === "run" ? (route.name ?? "") : "";
  useLayoutEffect(() => watch(chosen), [chosen, returns.use()]);
  const waiting = state ? inbox(state) : [];
  const title = `${waiting.length > 0 ? `(${waiting.length}) ` : ""}${[route.name, state?.project.name, "cdg"].filter(Boolean).join(" · ")}`;
  useEffect(() => void (document.title = title), [title]);
  const run = state?.runs.get(chosen);
  return (
    <>
      {state && <Sidebar live={state} route={route} waiting={waiting.length} />}
      <main>
        <Connection />
        <Problem text={state?.overview.problem} />
        {state && route.page === "register" && <Register live={state} id={route.name} />}
        {state && route.page === "snapshots" && <Snapshots overview={state.overview} name={route.name} />}
        {state && route.page === "inbox" && <Inbox live={state} waiting={waiting} />}
        {run && <RunPage key={chosen} run={run} route={route} />}
      </main>
      <Toasts />
      <Dialogs />
    </>
  );
}

function Connection() {
  const state = connection.use();
  if (state === "up") return null;
  return (
    <p class="lost" role="alert">
      {state === "lost"
        ? "Lost the server. What you see may be out of date; the page catches up when cdg web is back."
        : "cdg web was restarted. Open the link that it printed, and this page catches up too."}
    </p>
  );
}

// The token has been traded for a cookie, and should be in no bookmark or copied link.
history.replaceState(null, "", `/${location.hash}`);
addEventListener("keydown", onKey);
addEventListener("click", (e) => closeMenus(e.target));
addEventListener("focus", () => {
  returns.set(returns.value + 1);
  revisit();
});
render(<App />, document.body);
