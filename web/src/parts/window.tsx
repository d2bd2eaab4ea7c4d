import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Draws its content only while that is in or near view. Until then it takes up height, in pixels. */
export function Near({ height, eager = false, draw }: { height: number; eager?: boolean; draw: () => ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(eager);
  const measured = useRef(0);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const observer = new IntersectionObserver(
      (entries) => {
        const entry = entries.at(-1);
        if (element.hasChildNodes()) measured.current = entry?.boundingClientRect.height ?? 0;
        setNear(Boolean(entry?.isIntersecting) || element.contains(document.activeElement));
      },
      { root: element.closest(".scroll"), rootMargin: "600px" },
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box} style={{ height: near ? "" : `${measured.current || height}px` }}>
      {near && draw()}
    </div>
  );
}

export function groups<T>(list: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(list.length / size) }, (_, i) => list.slice(i * size, (i + 1) * size));
}

/** A list of any length, of which only the rows near view are drawn. height is about that of a row. */
export function Windowed<T>({ list, height, row }: { list: T[]; height: number; row: (item: T) => ComponentChildren }) {
  return (
    <>
      {groups(list, Math.ceil(900 / height)).map((group, i) => (
        <Near key={i} eager={i === 0} height={group.length * height} draw={() => group.map(row)} />
      ))}
    </>
  );
}
