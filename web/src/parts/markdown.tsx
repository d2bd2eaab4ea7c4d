import { Lexer, type MarkedToken, type Token } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";

/** Longer text is shown as it is, since some input takes the lexer more than linear time. */
const maxMarkdown = 30_000;

/** Makes elements from the lexer's tokens, and never from a string: HTML stays text, and an image is only named. */
export function Markdown({ text }: { text: string }) {
  const content = useMemo(() => {
    try {
      if (text.length <= maxMarkdown) return draw(Lexer.lex(text, { gfm: true, breaks: true }));
    } catch {
      // nested too deeply
    }
    return <pre>{text}</pre>;
  }, [text]);
  return <div class="prose">{content}</div>;
}

const draw = (tokens: Token[]): ComponentChildren => (tokens as MarkedToken[]).map(element);

function element(t: MarkedToken): ComponentChildren {
  switch (t.type) {
    case "space":
      return null;
    case "br":
    case "hr":
      return h(t.type, {});
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(t.type, {}, draw(t.tokens));
    case "paragraph":
      return <p>{draw(t.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(t.depth + 2, 6)}`, {}, draw(t.tokens));
    case "code":
      return <pre>{t.text}</pre>;
    case "codespan":
      return <code>{t.text}</code>;
    case "escape":
      return t.text;
    case "text":
      return t.tokens ? draw(t.tokens) : t.text;
    case "checkbox":
      return t.checked ? "☑ " : "☐ ";
    case "list": {
      const items = t.items.map((item) => <li>{draw(item.tokens)}</li>);
      return t.ordered ? <ol start={Number(t.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "link":
      if (!/^https?:\/\//i.test(t.href)) return t.raw;
      return (
        <a href={t.href} title={t.href} target="_blank" rel="noreferrer">
          {draw(t.tokens)}
        </a>
      );
    case "table":
      return (
        <table>
          {[t.header, ...t.rows].map((cells) => (
            <tr>{cells.map((cell) => h(cell.header ? "th" : "td", {}, draw(cell.tokens)))}</tr>
          ))}
        </table>
      );
    default:
      return <span class="raw">{t.raw}</span>;
  }
}
