import { buffer } from "node:stream/consumers";
import { inputError, messageOf, option } from "../core/errors.js";
import { someOf } from "../util/format.js";
import { asKind, type Cell, type ColumnType, DAY, dateText } from "./cells.js";
import { findHeader, HEADER_ROWS, noHeader, toRow } from "./grid.js";
import type { Input } from "./input.js";
import type { Row, Rows } from "./row.js";
import { isClock, readWorkbook, type Sheet } from "./workbook.js";

const SHEET_EPOCH = Date.UTC(1899, 11, 30);
/** A time past this has a date, though its format hides it. */
const A_YEAR = 366 * DAY;

/** The one sheet that has a wanted column, or the one that is named. */
export async function xlsxRows(
  input: Input,
  wanted: string[],
  sheetName?: string,
  onNotice?: (message: string) => void,
): Promise<Rows> {
  const workbook = await readWorkbook(await buffer(input.bytes())).catch((error) => {
    throw inputError(`${input.name} can't be read as an xlsx workbook: ${messageOf(error)}`);
  });
  const sheets = workbook
    .filter(({ name }) => sheetName === undefined || name === sheetName)
    .map((sheet) => ({ ...sheet, head: headOf(sheet) }))
    .map((sheet) => ({ ...sheet, header: findHeader(sheet.head, wanted) }));
  const usable = sheets.filter(({ header }) => header);
  const names = (list: Sheet[]) => list.map(({ name }) => name).join(", ");
  if (sheets.length === 0) throw inputError(`${input.name} has no sheet "${sheetName}". It has: ${names(workbook)}.`);
  if (usable.length > 1)
    throw inputError(
      `${input.name} has several sheets that could be meant (${names(usable)}). Choose one with ${option("sheet")}.`,
    );
  const [sheet, heads] = [usable[0], sheets.map(({ head }) => head)];
  if (!sheet?.header) throw noHeader(input.name, heads, wanted);
  const { header, lastPicture } = sheet;
  const data = withMerges(sheet, header.skip);
  const types = header.columns.map((column, index) => [column, typeOf(data.map(({ cells }) => cells[index]))] as const);
  const unsaved = header.columns.filter((_, index) => data.some(({ cells }) => cells[index]?.formula !== undefined));
  if (unsaved.length > 0)
    onNotice?.(
      `${input.name} has formulas without results in ${someOf(unsaved.map((column) => `"${column}"`))}, which are read as empty. Open it in a spreadsheet and save it.`,
    );
  const isAtHome = workbook.length === 1 && header.skip === 1 && sheet.columns.every((place, index) => place === index);
  const rows = data.flatMap(({ cells, number }): Row | [] => {
    const row = toRow(cells.map(cellText), number, header);
    if (!row) return [];
    const named = new Map(header.columns.map((column, index) => [column, cells[index]]));
    return { ...row, source: { values: row.values, index: isAtHome ? number - 2 : -1, cells: named } };
  });
  return {
    columns: header.columns,
    types: new Map(types),
    isGrid: true,
    // A picture above the header is a logo. Which row any other belongs to can't be told: it may lie across two.
    unread: lastPicture >= Math.max(2, header.skip) ? `a picture or an embedded file in row ${lastPicture}` : undefined,
    rows: () => rows,
  };
}

/** The rows below the header. A merged cell holds for each row that it spans, in its first column. */
function withMerges({ rows, columns, merges }: Sheet, skip: number): Sheet["rows"] {
  const data = rows.filter(({ number, cells }) => number > skip && cells.some((cell) => cellText(cell).trim()));
  const byNumber = new Map(data.map(({ number, cells }) => [number, cells]));
  const indexOf = (column: number) => (columns.length > 0 ? columns.indexOf(column) : column);
  for (const merge of merges.filter(({ startRow }) => startRow >= skip)) {
    const first = byNumber.get(merge.startRow + 1)?.[indexOf(merge.startCol)];
    for (let column = merge.startCol; first && column <= merge.endCol; column++)
      for (let row = merge.startRow, index = indexOf(column); row <= merge.endRow && index >= 0; row++)
        byNumber.get(row + 1)?.splice(index, 1, { ...(column === merge.startCol ? first : { value: null }), merge });
  }
  return data;
}

/** The first rows, with the empty ones among them. */
function headOf({ rows }: Sheet): string[][] {
  const head: string[][] = Array.from({ length: HEADER_ROWS }, () => []);
  for (const { number, cells } of rows) if (number <= HEADER_ROWS) head[number - 1] = cells.map(cellText);
  return head;
}

/** A time of day or a duration is 09:30:00 or 26:15:00. */
function cellText({ value, isTime, style }: Cell): string {
  if (!isTime || Number.isNaN(value)) return String(value ?? "");
  const time = Math.round(Number(value) * DAY);
  if (!isClock(style) || (time >= A_YEAR && !/\[[hms]+\]/i.test(style?.numFmt ?? "")))
    return dateText(new Date(SHEET_EPOCH + time));
  const hours = String(Math.floor(Math.abs(time) / 3_600_000)).padStart(2, "0");
  return `${time < 0 ? "-" : ""}${hours}${new Date(Math.abs(time) % DAY).toISOString().slice(13, -1).replace(".000", "")}`;
}

/** A column has no kind if some text in it would pass for that kind, since text must stay text. */
function typeOf(cells: (Cell | undefined)[]): ColumnType {
  const first = cells.find((cell) => typeof cell?.value === "number" || typeof cell?.value === "boolean");
  const kind = first?.isTime ? "date" : typeof first?.value === "number" ? "number" : "boolean";
  const isMixed = cells.some((cell) => typeof cell?.value === "string" && asKind(cell.value, kind) !== cell.value);
  return { kind: first === undefined || isMixed ? undefined : kind, hasLinks: cells.some((cell) => cell?.link) };
}
