import { Cell } from "./cell";
import type { Run } from "./live";

/** A comment on a line of a diff, not yet sent. */
export interface Comment {
  path: string;
  /** Its number in the new file or, for one that was removed, in the old. */
  line: number;
  removed: boolean;
  code: string;
  text: string;
}

type Place = Pick<Comment, "path" | "line" | "removed">;

export const samePlace = (a: Place, b: Place) => a.path === b.path && a.line === b.line && a.removed === b.removed;

/** A task's comments. They are kept in the browser, so that a reload loses none. */
export class Drafts extends Cell<Comment[]> {
  private static readonly all = new Map<string, Drafts>();

  static of(run: Run, task: number): Drafts {
    const key = `comments ${run.workflow} ${run.started} ${task}`;
    const drafts = Drafts.all.get(key) ?? new Drafts(key);
    Drafts.all.set(key, drafts);
    return drafts;
  }

  private constructor(private readonly key: string) {
    super([]);
    const load = () => super.set(JSON.parse(localStorage.getItem(key) ?? "[]"));
    addEventListener("storage", load); // another tab's
    load();
  }

  override set(comments: Comment[]) {
    super.set(comments);
    if (comments.length > 0) localStorage.setItem(this.key, JSON.stringify(comments));
    else localStorage.removeItem(this.key);
  }

  put(comment: Comment) {
    const old = this.value.find((c) => samePlace(c, comment));
    this.set(old ? this.value.map((c) => (c === old ? comment : c)) : [...this.value, comment]);
  }

  remove(place: Place) {
    this.set(this.value.filter((c) => !samePlace(c, place)));
  }

  /** Those with any text, in the order of the diff. */
  written(): Comment[] {
    return this.value.filter((c) => c.text.trim()).sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  }
}

export const placeOf = (c: Comment) => `${c.path}:${c.line}${c.removed ? " (a removed line)" : ""}`;

/** Words a note and comments as one message to the agent. */
export function request(note: string, comments: Comment[]): string {
  return [note.trim(), ...comments.map((c) => `${placeOf(c)}\n> ${c.code}\n${c.text.trim()}`)].filter(Boolean).join("\n\n");
}
