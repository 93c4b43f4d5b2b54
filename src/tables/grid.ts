import { advice, inputError } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import { maxBy } from "../util/lists.js";
import { columnKey, isFence, type Row } from "./row.js";

/** How a grid of cells, from a CSV file or a sheet, becomes named columns. */
interface Header {
  columns: string[];
  /** How many rows come before the data. */
  skip: number;
  /** The separator whose header scores highest is taken. */
  score: number;
}

/** How far down a header may stand, below a title. */
export const HEADER_ROWS = 30;

const isBlank = (cell: string) => cell.trim() === "";

function withoutTrailingBlanks(cells: string[]): string[] {
  return cells.slice(0, cells.findLastIndex((cell) => !isBlank(cell)) + 1);
}

/** The first row that names a wanted column and has only a title above it. A file in MMLU's shape needs none. */
export function findHeader(head: string[][], wanted: string[]): Header | undefined {
  // A wanted name may be a list of several.
  const keys = new Set(wanted.flatMap((name) => [name, ...name.split(",")]).map(columnKey));
  const rows = head.map((cells, index) => ({ cells: withoutTrailingBlanks(cells), index }));
  const widths = rows.map(({ cells }) => (isFence(cells.join()) ? 0 : cells.length));
  const header = rows.find(({ cells, index }) => {
    if (!cells.some((cell) => cell.length < 100 && keys.has(columnKey(cell)))) return false;
    const below = widths.slice(index + 1).filter(Boolean);
    const isTitleItself =
      cells.length === 1 &&
      below.length > 1 &&
      below.every((width) => width > 1) &&
      rows.slice(index + 1).some((row) => row.cells.some((cell) => keys.has(columnKey(cell))));
    // A data row that happens to hold "question" has rows as full as itself right above it.
    const isNarrower = (row: (typeof rows)[number]) =>
      widths[row.index] === 0 || row.cells.filter((cell) => !isBlank(cell)).length < cells.length;
    const followsTitle = widths[index - 1] === 0 || rows.slice(0, index).every(isNarrower);
    return followsTitle && !isTitleItself;
  });
  if (header) return { columns: distinctNames(header.cells), skip: header.index + 1, score: header.cells.length };

  const filled = rows.filter(({ cells }) => cells.length > 0).map(({ cells }) => cells);
  const letters = [...LETTERS.slice(0, Math.max(0, (filled[0]?.length ?? 0) - 2))];
  const isKeyed = (cells: string[]) =>
    cells.length === letters.length + 2 && letters.includes(cells.at(-1)?.trim() ?? "");
  if (letters.length < 2 || !filled.every(isKeyed)) return undefined;
  return { columns: ["question", ...letters, "answer"], skip: 0, score: letters.length };
}

export function noHeader(name: string, heads: string[][][], wanted: string[]): Error {
  const firstRow = (head: string[][]) =>
    maxBy(head.slice(0, 5).map(withoutTrailingBlanks), ({ length }) => length) ?? [];
  const found = maxBy(heads.map(firstRow), ({ length }) => length) ?? [];
  if (found.length === 0) return inputError(`${name} is empty.`);
  const seen = found
    .slice(0, 12)
    .map((cell) => cell.trim().slice(0, 30))
    .join(", ");
  const names = wanted.length > 3 ? `${wanted.slice(0, 3).join(", ")} or the like` : wanted.join(" or ");
  return inputError(
    `${name} has no column named ${names}; it starts with: ${seen}. Add a header row, or name the column with ${advice("an option such as `questionColumn`", "a --…-column flag")}.`,
  );
}

/** A repeated name gets a number, so that its cells aren't lost. */
function distinctNames(cells: string[]): string[] {
  const names = cells.map((cell) => cell.trim());
  return names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return earlier === 0 ? name : `${name} (${earlier + 1})`;
  });
}

/** Undefined for an empty row, or the header said again. */
export function toRow(cells: string[], number: number, { columns }: Header): Row | undefined {
  const filled = withoutTrailingBlanks(cells);
  if (filled.length === 1 && isFence(filled.join())) return undefined;
  if (filled.length === 0 || (columns.length > 1 && columns.every((name, index) => cells[index]?.trim() === name)))
    return undefined;
  const values = Object.fromEntries(columns.map((name, index) => [name, (cells[index] ?? "").replace(/\r\n?/g, "\n")]));
  const problem = `It has ${filled.length} cells, and the header has ${columns.length}. Put quotes around text that holds the separator.`;
  return { place: `row ${number}`, values, ...(filled.length > columns.length && { problem }) };
}
