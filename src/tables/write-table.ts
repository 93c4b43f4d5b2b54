import { extname } from "node:path";
import { inputError } from "../core/errors.js";
import { cellOf, type JsonObject, own } from "../util/json.js";
import { itemTables, linkColumns, withFields } from "./added-columns.js";
import { type Output, openOutput } from "./output-file.js";
import type { Rows, Source, Written, WrittenRow } from "./row.js";
import { csvLine, jsonLine } from "./write-lines.js";

export type TableFormat = "csv" | "tsv" | "jsonl" | "xlsx" | "parquet";

/** Writes rows in the format that a file's name asks for. What it writes, `openTable` reads back the same. */
export interface TableWriter extends Pick<Output, "commit" | "abandon"> {
  /** `source` is that of the `Row` that the values came from. With it, a cell that is unchanged goes out as it was stored. */
  write(values: JsonObject, source?: Source): Promise<void>;
}

export interface WriterOptions {
  /** The header, in order. A row's other keys are left out, except in JSON Lines, where each row is written whole. */
  columns: string[];
  /** The table that the rows come from. Its columns keep their types, such as dates and bytes. */
  from?: Rows;
  /** The column of answers that have fields. A table gets a column for each, and a workbook a sheet for line items. */
  fieldsOf?: string;
  /** Files that the output must not replace. It is as private as the most private of them. */
  inputs?: (string | undefined)[];
  /** Only its owner may read it, whatever the inputs. */
  isPrivate?: boolean;
}

const SHEET = { rows: 1_048_575, columns: 16_384, characters: 32_767 };

/** Standard output, and a name with no extension, get JSON Lines. */
export function formatOf(path: string | undefined): TableFormat {
  const extension = extname(path ?? "").toLowerCase();
  if (["", ".ndjson"].includes(extension)) return "jsonl";
  const format = (["csv", "tsv", "jsonl", "xlsx", "parquet"] as const).find((one) => extension === `.${one}`);
  if (format) return format;
  throw inputError(`Can't write a ${extension} file. End the name in .csv, .tsv, .jsonl, .xlsx or .parquet.`);
}

/**
 * Open it, `write` each row, and then `commit`, which puts the file in place, or `abandon`, which leaves the target as it
 * was. A bad path, or a table that the format can't hold, is refused here, before anything is paid for.
 */
export async function openTableWriter(path: string | undefined, options: WriterOptions): Promise<TableWriter> {
  const { from, inputs, isPrivate, fieldsOf } = options;
  const [format, output] = [formatOf(path), await openOutput(path, inputs, isPrivate)];
  const links = linkColumns(options.columns, format === "xlsx" ? undefined : from);
  if (format === "jsonl")
    return { ...output, write: (values, source) => output.write(jsonLine(links.valuesOf(values, source), source)) };
  const columns = links.columns.filter((column) => fieldsOf === undefined || !column.startsWith(`${fieldsOf}.`));
  const lines = csvLines(output, format === "tsv" ? "\t" : ",", from);
  let [expected, count] = [0, 0];
  if (format === "xlsx") for await (const { values } of from?.rows() ?? []) checkFitsSheet(values, columns, ++expected);

  // Only CSV can be written a row at a time, and only if its header is known before its rows.
  const isStreamed = (format === "csv" || format === "tsv") && fieldsOf === undefined;
  const held: WrittenRow[] = [];
  async function flush(): Promise<void> {
    const table = withFields({ columns, rows: held }, fieldsOf);
    if (format === "parquet") return output.write((await import("./write-parquet.js")).parquetBytes(table, from));
    if (format !== "xlsx") return lines.write(table);
    return output.write(await (await import("./write-xlsx.js")).xlsxBytes(table, itemTables(table, fieldsOf), from));
  }
  const [kept, dropped] = [() => output.abandon(true), () => output.abandon()];
  return {
    async write(values, source) {
      if (format === "xlsx") checkFitsSheet(values, columns, ++count);
      const row = { values: links.valuesOf(values, source), source };
      if (isStreamed) await lines.write({ columns, rows: [row] });
      else held.push(row);
    },
    commit: () => flush().then(() => output.commit(lines.prefix())),
    abandon: (keep) => (keep ? flush().then(kept, dropped) : dropped()),
  };
}

/** Writes all the rows, and leaves nothing behind if it fails. */
export async function writeTable(
  path: string | undefined,
  rows: Iterable<WrittenRow> | AsyncIterable<WrittenRow>,
  options: WriterOptions,
): Promise<void> {
  const writer = await openTableWriter(path, options);
  try {
    for await (const { values, source } of rows) await writer.write(values, source);
    await writer.commit();
  } catch (error) {
    await writer.abandon();
    throw error;
  }
}

function csvLines(output: Output, delimiter: string, from?: Rows) {
  let [hasHeader, isAscii] = [false, true];
  async function write(line: string): Promise<void> {
    isAscii &&= !/\P{ASCII}/u.test(line);
    await output.write(line);
  }
  return {
    async write({ columns, rows }: Written): Promise<void> {
      if (!hasHeader) await write(csvLine(columns, delimiter));
      hasHeader = true;
      const types = columns.map((column) => from?.types?.get(column));
      const cellsOf = (values: JsonObject) => columns.map((column) => own(values, column) ?? null);
      for (const { values } of rows) await write(csvLine(cellsOf(values), delimiter, types));
    },
    // Without a byte-order mark, Excel takes UTF-8 for the local code page.
    prefix: () => (isAscii ? undefined : "\uFEFF"),
  };
}

function checkFitsSheet(values: JsonObject, columns: string[], count: number): JsonObject {
  const refuse = (limit: string) =>
    inputError(`An xlsx file holds at most ${limit}. Write .parquet or .jsonl instead.`);
  if (count > SHEET.rows || columns.length > SHEET.columns)
    throw refuse(`${SHEET.rows} rows and ${SHEET.columns} columns`);
  const long = columns.find((column) => cellOf(own(values, column)).length > SHEET.characters);
  if (long !== undefined) throw refuse(`${SHEET.characters} characters in a cell, and one of "${long}" has more`);
  return values;
}
