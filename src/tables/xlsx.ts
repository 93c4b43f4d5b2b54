import { buffer } from "node:stream/consumers";
import { inputError, messageOf, option } from "../core/errors.js";
import { asKind, type ColumnType, dateText } from "./cells.js";
import { findHeader, HEADER_ROWS, noHeader, toRow } from "./grid.js";
import type { Input } from "./input.js";
import type { Rows } from "./row.js";
import { readWorkbook, type Sheet } from "./workbook.js";

/** The one sheet that has a wanted column, or the one that is named. */
export async function xlsxRows(input: Input, wanted: string[], sheetName?: string): Promise<Rows> {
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
  const { rows = [], header, lastPicture = 0 } = usable[0] ?? {};
  const heads = sheets.map(({ head }) => head);
  if (!header) throw noHeader(input.name, heads, wanted);
  const data = rows.filter(({ number }) => number > header.skip);
  const typeAt = (index: number) => typeOf(data.map(({ cells }) => cells[index]));
  return {
    columns: header.columns,
    types: new Map(header.columns.map((column, index) => [column, typeAt(index)])),
    // A picture above the header is a logo. Which row any other belongs to can't be told: it may lie across two.
    unread: lastPicture >= Math.max(2, header.skip) ? `a picture or an embedded file in row ${lastPicture}` : undefined,
    rows: () => data.flatMap(({ cells, number }) => toRow(cells.map(cellText), number, header) ?? []),
  };
}

/** The first rows, with the empty ones among them. */
function headOf({ rows }: Sheet): string[][] {
  const head: string[][] = Array.from({ length: HEADER_ROWS }, () => []);
  for (const { number, cells } of rows) if (number <= HEADER_ROWS) head[number - 1] = cells.map(cellText);
  return head;
}

function cellText(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? "");
  // A time is stored as a fraction of a day, which the library rounds down: 12:30 may come as 12:29:59.999.
  return dateText(cell.getUTCMilliseconds() === 999 ? new Date(cell.getTime() + 1) : cell);
}

/** A column has no kind if some text in it would pass for that kind, since text must stay text. */
function typeOf(cells: unknown[]): ColumnType {
  const first = cells.find((cell) => cell instanceof Date || typeof cell === "number" || typeof cell === "boolean");
  const kind = first instanceof Date ? "date" : typeof first === "number" ? "number" : "boolean";
  const isMixed = cells.some((cell) => typeof cell === "string" && asKind(cell, kind) !== cell);
  return first === undefined || isMixed ? {} : { kind };
}
