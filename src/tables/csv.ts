import { pipeline } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { inputError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import { maxBy } from "../util/lists.js";
import { type ColumnType, isFormula, isGuarded } from "./cells.js";
import { findHeader, HEADER_ROWS, noHeader, toRow } from "./grid.js";
import type { Rows } from "./row.js";

const SEPARATORS = [",", "\t", ";", "|"];
const OPTIONS = { relax_column_count: true, relax_quotes: true, record_delimiter: ["\r\n", "\n", "\r"] };

export function csvRows(name: string, text: () => AsyncIterable<string>, start: string, wanted: string[]): Rows {
  // With one column, nothing shows the separator, and the file's name is the only hint.
  const separators = /\.tsv$/i.test(name) ? ["\t", ...SEPARATORS] : SEPARATORS;
  const readings = separators.map((delimiter) => {
    const head: string[][] = parseAll(start, { ...OPTIONS, delimiter, to: HEADER_ROWS, skip_records_with_error: true });
    return { delimiter, head, header: findHeader(head, wanted) };
  });
  const { delimiter, header } = maxBy(readings, (reading) => reading.header?.score ?? 0) ?? {};
  if (!header)
    throw noHeader(
      name,
      readings.map(({ head }) => head),
      wanted,
    );
  // In a table that howsure wrote, the apostrophe before a formula is no part of the text.
  const isOurs = header.columns.some((column) => column.startsWith("howsure_"));
  const unguarded = (cell: string) => (isOurs && isGuarded(cell) ? cell.slice(1) : cell);
  const columns = header.columns.map(unguarded);
  const types = new Map<string, ColumnType>();
  function noteFormulas(cells: string[]): void {
    for (const [index, column] of columns.entries()) {
      const cell = cells[index] ?? "";
      if (unguarded(cell) !== cell && isFormula(unguarded(cell))) types.set(column, {});
      else if (isFormula(cell) && !types.has(column) && !column.startsWith("howsure_"))
        types.set(column, { isUnguarded: true });
    }
  }
  return {
    columns,
    types,
    isGrid: true,
    async *rows() {
      let number = 0;
      try {
        const parser = parse({ ...OPTIONS, delimiter, max_record_size: LIMITS.size, raw: true });
        // Errors reach the loop through the parser. The callback takes the one that leaving the loop early raises.
        for await (const { record: cells, raw } of pipeline(text(), parser, () => {})) {
          const row = ++number > header.skip && toRow(cells.map(unguarded), number, { ...header, columns });
          if (row) noteFormulas(cells);
          if (cells.some((cell: string) => ranOn(cell, raw)))
            throw inputError(
              `${name}: row ${number} opens a quote that runs on into the next rows. Put that cell in quotes, and double the quotes in it.`,
            );
          if (row) yield cells.length < header.columns.length ? { ...row, isShort: true } : row;
        }
      } catch (error) {
        if (!(error instanceof CsvError)) throw error;
        const cause =
          error.code === "CSV_MAX_RECORD_SIZE"
            ? `is over the limit of ${LIMITS.size} bytes, or opens a quote that never closes`
            : "opens a quote that never closes";
        throw inputError(`${name}: row ${Number(error.records) + 1} ${cause}.`);
      }
    },
  };
}

/** Stray quotes are let through, but a cell that holds a line break must be quoted in full, or it has swallowed rows. */
function ranOn(cell: string, raw: string): boolean {
  return /[\r\n]/.test(cell) && !raw.includes(`"${cell.replaceAll('"', '""')}"`);
}
