import { extname } from "node:path";
import { inputError } from "../core/errors.js";
import { type Json, type JsonObject, own } from "../util/json.js";
import { type ColumnType, cellOf } from "./cells.js";
import { type Output, openOutput } from "./output-file.js";
import type { Row, Rows, Source } from "./row.js";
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
  /** Files that the output must not replace. It is as private as the most private of them. */
  inputs?: (string | undefined)[];
  /** Only its owner may read it, whatever the inputs. */
  isPrivate?: boolean;
}

type Types = (ColumnType | undefined)[];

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
  const { columns, from, inputs, isPrivate } = options;
  const [format, output] = [formatOf(path), await openOutput(path, inputs, isPrivate)];
  if (format === "jsonl") return { ...output, write: (values, source) => output.write(jsonLine(values, source)) };
  const types = columns.map((column) => from?.types?.get(column));
  if (format === "csv" || format === "tsv") return streamed(output, columns, types, format === "csv" ? "," : "\t");
  if (format === "parquet") {
    const { parquetBytes } = await import("./write-parquet.js");
    return held(output, columns, (grid) => parquetBytes(columns, grid, types));
  }
  let [expected, count] = [0, 0];
  for await (const { values } of from?.rows() ?? []) checkFitsSheet(values, columns, ++expected);
  const { xlsxBytes } = await import("./write-xlsx.js");
  const sheet = held(output, columns, (grid) => xlsxBytes(columns, grid, types));
  return { ...sheet, write: async (values) => sheet.write(checkFitsSheet(values, columns, ++count)) };
}

/** Writes rows that are all at hand, and leaves nothing behind if it fails. */
export async function writeTable(
  path: string | undefined,
  rows: Iterable<Pick<Row, "values" | "source">>,
  options: WriterOptions,
): Promise<void> {
  const writer = await openTableWriter(path, options);
  try {
    for (const { values, source } of rows) await writer.write(values, source);
    await writer.commit();
  } catch (error) {
    await writer.abandon();
    throw error;
  }
}

const cellsOf = (values: JsonObject, columns: string[]) => columns.map((column) => own(values, column) ?? null);

function streamed(output: Output, columns: string[], types: Types, delimiter: string): TableWriter {
  let header = csvLine(columns, delimiter);
  let isAscii = true;
  async function write(line: string): Promise<void> {
    isAscii &&= !/\P{ASCII}/u.test(header + line);
    await output.write(header + line);
    header = "";
  }
  return {
    write: (values) => write(csvLine(cellsOf(values, columns), delimiter, types)),
    // Without a byte-order mark, Excel takes UTF-8 for the local code page.
    commit: () => write("").then(() => output.commit(isAscii ? undefined : "\uFEFF")),
    abandon: output.abandon,
  };
}

/** These formats are made in one piece, so the rows are held in memory until the end. */
function held(output: Output, columns: string[], encode: (grid: Json[][]) => Uint8Array | Promise<Uint8Array>) {
  const grid: Json[][] = [];
  const flush = async () => output.write(await encode(grid));
  const kept = () => output.abandon(true);
  const dropped = () => output.abandon();
  return {
    write: async (values) => void grid.push(cellsOf(values, columns)),
    commit: () => flush().then(() => output.commit()),
    abandon: (keep) => (keep ? flush().then(kept, dropped) : dropped()),
  } satisfies TableWriter;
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
