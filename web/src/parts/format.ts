import type { Coverage, Period, Usage } from "../data/types";

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Turns a name such as check-failed into words. */
export const words = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");

export function duration(ms: number): string {
  const s = Math.round(ms / 1000);
  if (ms < 950) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 9950) return `${Math.round(ms / 100) / 10}s`;
  if (s < 60) return `${s}s`;
  if (s < 3600) return `${Math.floor(s / 60)}m${s % 60 ? ` ${s % 60}s` : ""}`;
  const minutes = Math.floor(s / 60) % 60;
  return `${Math.floor(s / 3600)}h${minutes ? ` ${minutes}m` : ""}`;
}

/** How long something that has ended took. */
export const took = ({ started, ended }: Period) => (started && ended ? duration(Date.parse(ended) - Date.parse(started)) : "");

export function moment(time: string): string {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { ...(!today && { month: "short", day: "numeric" }), hour: "numeric", minute: "2-digit" });
}

/** What is unknown is left out, since it isn't zero. A sum that lacks a part says so. */
export function cost({ usd, inputTokens, outputTokens }: Usage = {}, coverage?: Coverage): string {
  const bound = (reported: keyof Coverage) => (coverage && coverage[reported] < coverage.attempts ? "at least " : "");
  const tokens = inputTokens === undefined && outputTokens === undefined ? undefined : (inputTokens ?? 0) + (outputTokens ?? 0);
  return [
    usd !== undefined && `${bound("withCost")}$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`,
    tokens !== undefined && `${bound("withTokens")}${tokens.toLocaleString("en", { notation: "compact" })} tokens`,
  ]
    .filter(Boolean)
    .join(" · ");
}

const maxLine = 4000;

export const cut = (line: string) => (line.length > maxLine ? `${line.slice(0, maxLine)}… [${count(line.length - maxLine, "more character")}]` : line);

/** Spells out the characters that would hide or reorder what a person is asked to approve. */
export const visible = (text: string) =>
  text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]/g, (c) => `‹U+${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);
