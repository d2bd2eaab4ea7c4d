import { useEffect, useState } from "preact/hooks";
import { visits } from "./cell";
import type { Question } from "./types";

/** The server's refusal of a call. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly question?: Question,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export async function call<T>(name: string, request: object, signal?: AbortSignal): Promise<T> {
  const response = await fetch(`/api/${name}`, { method: "POST", body: JSON.stringify(request), signal }).catch(() => {
    throw new Error("cannot reach the server. Is cdg web still running?");
  });
  if (response.ok) return response.json();
  if (response.headers.get("Content-Type") !== "application/json") throw new Refusal(await response.text());
  const refusal: { error: string; question?: Question } = await response.json();
  throw new Refusal(refusal.error, refusal.question);
}

export interface Loaded<T> {
  data?: T;
  error?: string;
}

/** Calls a view, and again whenever version changes. The last answer stays until the next has come. */
export function useView<T>(name: string, request: object, version: unknown = null): Loaded<T> {
  const key = name + JSON.stringify(request);
  const [loaded, setLoaded] = useState<Loaded<T> & { key?: string }>({});
  useEffect(() => {
    const abort = new AbortController();
    call<T>(name, request, abort.signal).then(
      // An answer that says nothing new keeps its identity, so that what is drawn from it stays as it is.
      (data) => setLoaded((old) => (old.key === key && old.data && JSON.stringify(old.data) === JSON.stringify(data) ? old : { key, data })),
      (error) => abort.signal.aborted || setLoaded({ key, error: messageOf(error) }),
    );
    return () => abort.abort();
  }, [key, version, visits.use()]);
  return loaded.key === key ? loaded : {};
}

interface Listener {
  opened(): void;
  lines(lines: string[]): void;
  lost?(status?: number): void;
}

/**
 * Reads a stream of lines, and opens it again whenever it is lost, until the returned function is called.
 * A hidden tab lets go of it, since a browser keeps only six connections to one server.
 */
export function follow(url: string, listener: Listener): () => void {
  let abort = new AbortController();
  const restart = () => {
    abort.abort();
    abort = new AbortController();
    if (!document.hidden) void keepReading(url, listener, abort.signal);
  };
  restart();
  document.addEventListener("visibilitychange", restart);
  return () => {
    document.removeEventListener("visibilitychange", restart);
    abort.abort();
  };
}

async function keepReading(url: string, listener: Listener, signal: AbortSignal) {
  for (let wait = 200; !signal.aborted; wait = Math.min(wait * 2, 2000)) {
    const response = await fetch(url, { signal }).catch(() => undefined);
    if (response?.ok && response.body) {
      wait = 200;
      listener.opened();
      await readLines(response.body, listener);
    }
    if (signal.aborted) return;
    listener.lost?.(response?.status);
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

async function readLines(body: ReadableStream<BufferSource>, listener: Listener) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const text = (await reader.read().catch(() => undefined))?.value;
    if (text === undefined) return;
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (lines.length > 0) listener.lines(lines);
  }
}
