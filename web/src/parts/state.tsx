import { useEffect, useState } from "preact/hooks";
import type { Period, Status, Workflow } from "../data/types";
import { duration, took, words } from "./format";

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5z";
const disc = "M8 1a7 7 0 1 0 0 14a7 7 0 1 0 0-14z";

/** Each state has a shape of its own, so that colour is never the only sign. A mark is cut out of a solid. */
const icons = {
  planned: { line: ring },
  waiting: { line: ring },
  working: { line: ring, solid: "M8 4a4 4 0 0 1 0 8z" },
  asking: { solid: "M3 1.5h10a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H8l-3.5 3v-3H3a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2z", mark: "M4.75 7h.01M8 7h.01M11.25 7h.01" },
  review: { solid: "M8 .5L15.5 8L8 15.5L.5 8z", mark: "M7.5 8a.5.5 0 1 0 1 0a.5.5 0 1 0-1 0" },
  held: { solid: "M7.1 1.5a1 1 0 0 1 1.8 0l6.6 11.5a1 1 0 0 1-.9 1.5H1.4a1 1 0 0 1-.9-1.5z", mark: "M8 6v3M8 11.8h.01" },
  paused: { solid: "M3.5 2.5h3v11h-3zM9.5 2.5h3v11h-3z" },
  killed: { solid: "M2.5 2.5h11v11h-11z" },
  accepted: { solid: disc, mark: "M5 8.2l2.1 2.1L11 6" },
  failed: { solid: disc, mark: "M5.7 5.7l4.6 4.6M10.3 5.7l-4.6 4.6" },
  cancelled: { line: `${ring}M3.7 12.3l8.6-8.6` },
  deferred: { line: `${ring}M8 4.75V8l2.25 1.5` },
} satisfies Record<string, object>;

export type Look = keyof typeof icons;

/** In the order of a progress bar. */
const states: Record<string, [label: string, look: Look]> = {
  accepted: ["Accepted", "accepted"],
  "auto-accepted": ["Auto-accepted", "accepted"],
  done: ["To review", "review"],
  "awaiting-approval": ["Asking", "asking"],
  "on-hold": ["On hold", "held"],
  killed: ["Killed", "killed"],
  paused: ["Paused", "paused"],
  working: ["Working", "working"],
  draining: ["Pausing", "working"],
  "draining-with-working": ["Working, partly pausing", "working"],
  "killed-with-active": ["Working, partly killed", "working"],
  "paused-with-active": ["Working, partly paused", "working"],
  cancelled: ["Cancelled", "cancelled"],
  deferred: ["Deferred", "deferred"],
  blocked: ["Queued", "waiting"],
  planning: ["Planned", "planned"],
};

export const stateName = (s: Status) => s.substatus ?? s.result ?? s.phase;

export function stateOf(s: Status): { label: string; look: Look } {
  const [label, look] = states[stateName(s)] ?? [words(stateName(s)), "cancelled"];
  return { label, look };
}

export function Icon({ look, label }: { look: Look; label?: string }) {
  const { line, solid, mark }: { line?: string; solid?: string; mark?: string } = icons[look];
  return (
    <svg class={`icon ${look}`} viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
      {line && <path class="line" d={line} />}
      {solid && <path class="solid" d={solid} />}
      {mark && <path class="mark" d={mark} />}
    </svg>
  );
}

export function Badge({ of }: { of: Status }) {
  const { label, look } = stateOf(of);
  return (
    <span class={`badge ${look}`}>
      <Icon look={look} />
      {label}
    </span>
  );
}

export function Progress({ counts = {} }: Pick<Workflow, "counts">) {
  const parts = Object.entries(states).flatMap(([name, [label, look]]) => (counts[name] ? [{ n: counts[name], label, look }] : []));
  const text = parts.map(({ n, label }) => `${n}\u00a0${label.toLowerCase()}`).join(", ");
  return (
    <span class="progress">
      <span class="bar" aria-hidden>
        {parts.map(({ n, look }) => (
          <i class={look} style={{ flexGrow: n }} />
        ))}
      </span>
      <span>{text}</span>
    </span>
  );
}

/** The time now. It moves only while something is at work, so that an idle page sets no timer. */
export function useNow(moving: boolean): number {
  const [, tick] = useState(0);
  useEffect(() => {
    if (!moving) return;
    const timer = setInterval(() => document.hidden || tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [moving]);
  return Date.now();
}

export function Elapsed({ of }: { of: Status & Period }) {
  const moving = stateOf(of).look === "working";
  const now = useNow(moving);
  return <span class="number">{moving && of.started ? duration(Math.max(1, Math.round((now - Date.parse(of.started)) / 1000)) * 1000) : took(of)}</span>;
}
