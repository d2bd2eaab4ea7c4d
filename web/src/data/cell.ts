import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives components, and draws again those that use it. */
export class Cell<T> {
  private readonly users = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T) {
    this.value = value;
    for (const user of this.users) user(value);
  }

  use(): T {
    const [, show] = useState(this.value);
    useLayoutEffect(() => {
      this.users.add(show);
      show(this.value);
      return () => void this.users.delete(show);
    }, [this]);
    return this.value;
  }
}

/** Counts the times that the person has come back to the page or given a command: files may have changed without an event. */
export const visits = new Cell(0);
export const revisit = () => visits.set(visits.value + 1);
