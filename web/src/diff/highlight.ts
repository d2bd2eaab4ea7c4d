// This module is loaded when the first diff is shown.
import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ["vue", "svelte"], json: ["jsonc"] });

/** A run of text, and the classes of the innermost token that holds it. */
export type Piece = [text: string, classes: string];

/** Splits each line into pieces, or returns nothing if the file's language isn't known. */
export function highlight(path: string, lines: string[]): Piece[][] | undefined {
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  if (!lowlight.registered(language)) return undefined;
  const result: Piece[][] = [[]];
  const walk = (node: RootContent, classes: string) => {
    if (node.type === "element") for (const child of node.children) walk(child, [node.properties.className].flat().join(" "));
    if (node.type !== "text") return;
    node.value.split("\n").forEach((text, i) => {
      if (i > 0) result.push([]);
      result.at(-1)?.push([text, classes]);
    });
  };
  for (const node of lowlight.highlight(language, lines.join("\n")).children) walk(node, "");
  return result;
}
