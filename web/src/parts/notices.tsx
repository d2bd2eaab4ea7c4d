import type { ComponentChildren } from "preact";
import { Cell } from "../data/cell";

interface Toast {
  text: string;
  failure: boolean;
}

const toasts = new Cell<Toast[]>([]);
const dismiss = (toast: Toast) => toasts.set(toasts.value.filter((t) => t !== toast));

/** Says what a command did. A failure, or anything longer than a line, stays until it is dismissed or the next one comes. */
export function tell(text: string, failure = false) {
  const toast = { text, failure };
  toasts.set([toast]);
  if (!failure && !text.includes("\n")) setTimeout(() => dismiss(toast), 4000);
}

export function Toasts() {
  return (
    <div class="toasts" role="status">
      {toasts.use().map((toast) => (
        <div class={toast.failure ? "toast failure" : "toast"}>
          <p>{toast.text}</p>
          <button class="quiet" aria-label="Dismiss" onClick={() => dismiss(toast)}>
            ✕
          </button>
        </div>
      ))}
    </div>
  );
}

export const Problem = ({ text }: { text?: string }) =>
  text ? (
    <pre class="problem" role="alert">
      {text}
    </pre>
  ) : null;

export const Remarks = ({ list = [] }: { list?: string[] }) => (
  <>
    {list.map((remark) => (
      <p class="remark">{remark}</p>
    ))}
  </>
);

export const Empty = ({ title, children }: { title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);
