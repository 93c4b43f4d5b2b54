import type { Nodes, Table } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { gfmTable } from "micromark-extension-gfm-table";
import type { Span } from "../core/result.js";

/** A stretch that is not running text. `reopening` is the Markdown that a parser must have seen to go on inside it. */
export type Block = Span & { reopening?: string } & (
    | { kind: "heading" }
    | { kind: "code"; content: Span }
    | { kind: "table"; rows: Span[][] }
  );

/** The blocks of a text, and the marks in it that a reader doesn't see, such as those of emphasis and a link's address. */
export interface Markup {
  blocks: Block[];
  marks: Span[];
}

// Lists and quotations only wrap what is looked for, and their depth costs the parser dearly. Indented text and HTML are read as prose.
const OPTIONS = {
  extensions: [gfmTable(), { disable: { null: ["list", "blockQuote", "codeIndented", "htmlFlow", "definition"] } }],
  mdastExtensions: [gfmTableFromMarkdown()],
};
const WRAPPING = /^[ \t>]*(?:(?:[-*+]|\d\d?[.)])(?= +(?:```|~~~)))?/gm;
const LISTED_OR_QUOTED = /^[ \t]*(?:>|(?:[-*+•]|\d{1,9}[.)])[ \t]+\S)/m;
const FORMATTING_TAG = /^<\/?(?:b|i|u|em|strong|p|ul|ol|li)>$/i;

/** Parses a piece of Markdown. `offset` is added to every place in it. */
export function markupOf(piece: string, offset: number): Markup {
  // The parser skips a byte order mark without counting it.
  const text = piece.replace(/^\uFEFF/, " ").replace(WRAPPING, ({ length }) => " ".repeat(length));
  const markup: Markup = { blocks: [], marks: [] };
  const span = (first: Nodes, last = first): Span => ({
    start: (first.position?.start.offset ?? 0) + offset,
    end: (last.position?.end.offset ?? 0) + offset,
  });
  const written = ({ start, end }: Span) => text.slice(start - offset, end - offset);
  const inside = (node: Nodes): Span =>
    "children" in node && node.children[0]
      ? span(node.children[0], node.children.at(-1))
      : { start: span(node).end, end: span(node).end };

  // Dashes under a list or a quotation are a rule, though the parser, which sees neither, takes them for an underline.
  const isRuledOff = (start: number, end: number) =>
    text[start] !== "#" && LISTED_OR_QUOTED.test(piece.slice(piece.lastIndexOf("\n", start) + 1, end));

  function table(node: Table): Block {
    const rows = node.children.map((row) => [span(row), ...row.children.map(inside)]);
    const reopening = /^.*(?:\r\n?|\n).*/.exec(written(span(node)))?.[0];
    return { ...span(node), kind: "table", rows, reopening };
  }

  function code(whole: Span): Block {
    const [opening = "", fence = ""] = /^(`+|~+)(?:[\w+#.-]*(?=[ \t]*[\r\n]))?/.exec(written(whole)) ?? [];
    const closing = new RegExp(`\n[ \t]*${fence}+[ \t]*$`).exec(written(whole))?.[0] ?? "";
    const content = { start: whole.start + opening.length, end: whole.end - closing.length };
    return { ...whole, kind: "code", content, reopening: fence };
  }

  for (const waiting: Nodes[] = [fromMarkdown(text, OPTIONS)]; waiting.length > 0; ) {
    const node = waiting.pop() as Nodes;
    const { start, end } = span(node);
    // The stars in "2*3*4" are signs.
    const isEmphasis = node.type === "emphasis" && !/[\p{L}\p{N})]/u.test(text[start - offset - 1] ?? "");
    const isStrong = node.type === "strong" && !/[\d)]/.test(text[start - offset - 1] ?? "");
    if (node.type === "heading" && !isRuledOff(start - offset, end - offset))
      markup.blocks.push({ start, end, kind: "heading" });
    else if (node.type === "table") markup.blocks.push(table(node));
    else if (node.type === "code") markup.blocks.push(code({ start, end }));
    else if (node.type === "html" && FORMATTING_TAG.test(node.value)) markup.marks.push({ start, end });
    else if (isEmphasis || isStrong)
      markup.marks.push({ start, end: inside(node).start }, { start: inside(node).end, end });
    else if (node.type === "link" && text[start - offset] === "[" && node.children.length > 0)
      // Its brackets stay, since they may make it a citation mark.
      markup.marks.push({ start: inside(node).end + 1, end });
    if ("children" in node) waiting.push(...node.children.toReversed());
  }
  return markup;
}
