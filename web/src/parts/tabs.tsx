import type { ComponentChildren } from "preact";
import { words } from "./format";

interface Props {
  names: string[];
  current: string;
  link(name: string): string;
  keys: string;
  notes?: Record<string, ComponentChildren>;
  children?: ComponentChildren;
}

export const Tabs = ({ names, current, link, keys, notes, children }: Props) => (
  <nav class="tabs">
    {names.map((name, i) => (
      <a href={link(name)} aria-current={name === current && "page"} data-key={keys[i]} title={`Key: ${keys[i]}`}>
        {words(name)}
        {notes?.[name] ? <span class="note">{notes[name]}</span> : null}
      </a>
    ))}
    {children}
  </nav>
);
