import type { Block, Markup } from "./markdown.js";

/** The parser's time grows faster than its input, so it gets a piece of about this length at a time. */
const PIECE = 2000;
const LONGEST_PIECE = 6000;
const MAY_BE_MARKDOWN = /[#|*_]|```|~~~|\]\(|<\/|^ {0,3}(?:=+|-+) *$/m;

/** The markup of a text of any length. One without Markdown loads no parser. */
export async function parseInPieces(text: string): Promise<Markup> {
  const whole: Markup = { blocks: [], marks: [] };
  if (!MAY_BE_MARKDOWN.test(text)) return whole;
  const { markupOf } = await import("./markdown.js");
  let open: Block | undefined;
  for (let from = 0; from < text.length; ) {
    const rest = text.slice(from + PIECE, from + LONGEST_PIECE);
    // A piece doesn't end before the line of dashes that makes a table or a heading of its last line.
    const lineEnd = rest.search(/\n(?![ \t>|:]*[-=][-=|: \t]*(?:\r?\n|$))/);
    const to = Math.min(text.length, from + PIECE + (lineEnd < 0 ? rest.length : lineEnd));
    const before = open?.reopening ?? "";
    const piece = before + text.slice(from, to);
    const { blocks, marks } = MAY_BE_MARKDOWN.test(piece)
      ? markupOf(piece, from - before.length)
      : { blocks: [], marks: [] };
    const last = blocks.at(-1);
    if (open && before) extend(open, blocks.shift(), from);
    whole.blocks.push(...blocks);
    whole.marks.push(...marks.filter(({ start }) => start >= from));
    const isClosed = last?.kind === "code" && last.content.end < last.end;
    open = last && !isClosed && last.end >= to - 1 && text[to] !== undefined ? whole.blocks.at(-1) : undefined;
    if ((open?.reopening?.length ?? 0) > LONGEST_PIECE) open = undefined;
    from = to;
  }
  return whole;
}

/** Adds to a table or a code block the part of it that the next piece holds. */
function extend(block: Block, more: Block | undefined, from: number): void {
  if (!more || more.end <= from) return;
  block.end = more.end;
  if (block.kind === "table" && more.kind === "table") block.rows.push(...more.rows.slice(1));
  if (block.kind === "code" && more.kind === "code") block.content.end = more.content.end;
}
