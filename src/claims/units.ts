import type { Span } from "../core/result.js";
import { partsOf, sentencesOf } from "../parse/sentences.js";
import type { Block } from "./markdown.js";
import { parseInPieces } from "./pieces.js";
import { type Cell, rowText } from "./rows.js";

/** The smallest part of an answer or a source that is read by itself. */
export interface Unit extends Span {
  kind: "sentence" | "heading" | "code" | "row";
  /** Its words without Markdown, on one line. */
  text: string;
  cells?: Cell[];
}

const HIDDEN = "\0";

/** The sentences, headings, code blocks and rows of a text, in order. */
export async function unitsOf(text: string): Promise<Unit[]> {
  const { blocks, marks } = await parseInPieces(text);
  const shown = text.split("");
  for (const { start, end } of marks) shown.fill(HIDDEN, start, end);
  const words = ({ start, end }: Span) =>
    shown.slice(start, end).join("").replaceAll(HIDDEN, "").replace(/\s+/g, " ").trim();
  const sentences = (kind: Unit["kind"], { start, end }: Span): Unit[] =>
    sentencesOf(text.slice(start, end))
      .map((one) => ({ start: start + one.start, end: start + one.end }))
      .map((span) => ({ ...span, kind, text: words(span) }));

  function unitsIn(block: Block): Unit[] {
    if (block.kind === "heading") return sentences("heading", block);
    if (block.kind === "table") return rowsOf(block.rows, words);
    const code = words(block.content);
    if (partsOf(code).length > 1) return sentences("code", block.content);
    return code ? [{ start: block.start, end: block.end, kind: "code", text: code }] : [];
  }

  // Whatever stands between the blocks is prose, so no word is lost to a reading of it as Markdown.
  return [...blocks, undefined].flatMap((block, index) => [
    ...sentences("sentence", { start: blocks[index - 1]?.end ?? 0, end: block?.start ?? text.length }),
    ...(block ? unitsIn(block) : []),
  ]);
}

/** Each row of `rows` is its own span and then those of its cells. The first names the columns. */
function rowsOf([header = [], ...body]: Span[][], words: (span: Span) => string): Unit[] {
  const names = body.length > 0 ? header.slice(1).map((span) => words(span).replace(/:$/, "")) : [];
  return (body.length > 0 ? body : [header]).flatMap(([row, ...spans]) => {
    const cells = spans
      .map((span, place) => ({ column: names[place] ?? "", value: words(span) }))
      .filter(({ value }) => value);
    return row && cells.length > 0 ? { ...row, kind: "row", text: rowText(cells), cells } : [];
  });
}

/** The units with each code block joined to the sentence that leads in to it. */
export function withLeadIns(units: Unit[]): Unit[] {
  const leadsIn = (index: number) => units[index]?.kind === "sentence" && units[index + 1]?.kind === "code";
  return units.flatMap((unit, index) => {
    const code = units[index + 1];
    if (code && leadsIn(index)) return { ...code, start: unit.start, text: `${unit.text} ${code.text}` };
    return leadsIn(index - 1) ? [] : unit;
  });
}

/** Whether a unit of this text is the first of an item in a list. */
export function isListed(text: string, { start }: Span): boolean {
  return /(?:^|\n)[ \t]*(?:[-*+•]|\d+[.)]) +$/.test(text.slice(Math.max(0, start - 12), start));
}
