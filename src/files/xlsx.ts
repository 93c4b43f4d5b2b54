import { inputError, messageOf, option } from "../core/errors.js";
import { findHeader, HEADER_ROWS, noHeader, toRow } from "./grid.js";
import type { Input } from "./input.js";
import type { Rows } from "./row.js";
import { dateText } from "./row.js";

/** The one sheet that has a wanted column, or the one that is named. */
export async function xlsxRows(input: Input, wanted: string[], sheetName?: string): Promise<Rows> {
  const { default: readWorkbook } = await import("read-excel-file/node");
  const workbook = await readWorkbook(input.bytes(), { trim: false }).catch((error) => {
    throw inputError(`${input.name} can't be read as an xlsx workbook: ${messageOf(error)}`);
  });
  const sheets = workbook
    .filter(({ sheet }) => sheetName === undefined || sheet === sheetName)
    .map(({ sheet, data }) => ({ sheet, grid: data.map((cells) => cells.map(cellText)) }))
    .map(({ sheet, grid }) => ({ sheet, grid, header: findHeader(grid.slice(0, HEADER_ROWS), wanted) }));
  const usable = sheets.filter(({ header }) => header);
  const names = (list: { sheet: string }[]) => list.map(({ sheet }) => sheet).join(", ");
  if (sheets.length === 0) throw inputError(`${input.name} has no sheet "${sheetName}". It has: ${names(workbook)}.`);
  if (usable.length > 1)
    throw inputError(
      `${input.name} has several sheets that could be meant (${names(usable)}). Choose one with ${option("sheet")}.`,
    );
  const { grid = [], header } = usable[0] ?? {};
  if (!header)
    throw noHeader(
      input.name,
      sheets.map((sheet) => sheet.grid),
      wanted,
    );
  return {
    columns: header.columns,
    rows: () => grid.flatMap((cells, index) => (index >= header.skip && toRow(cells, index + 1, header)) || []),
  };
}

function cellText(cell: unknown): string {
  return cell instanceof Date ? dateText(cell) : String(cell ?? "");
}
