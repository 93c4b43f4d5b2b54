import { inputError } from "../core/errors.js";
import type { Selection } from "../records/selection.js";
import { isStoreFile } from "../traffic/store-file.js";
import { someOf } from "../util/format.js";
import { isObject, tryParseJson } from "../util/json.js";
import { csvRows } from "./csv.js";
import { type Input, joinChunks, notText, openInput, textOf } from "./input.js";
import { jsonLineRows, jsonRows } from "./json-rows.js";
import { marginFinder } from "./margins.js";
import type { Rows } from "./row.js";

export interface TableOptions extends Selection {
  /** By default UTF-8. */
  encoding?: string;
  sheet?: string;
  /** Called with anything about the file that its user should know, such as a column that is not used. */
  onNotice?: (message: string) => void;
}

export interface Table extends Rows {
  name: string;
  columns: string[];
  count: number;
}

/** Enough to hold a title and a header, or the first JSON line. */
const START_LENGTH = 60_000;

/**
 * Opens CSV, TSV, JSON, JSON Lines, xlsx, Parquet or a store of exchanges, telling them apart by content. The header is the row that names one of
 * the `wanted` columns. It reads the file through once, so that a broken one is refused before anything is paid for.
 */
export async function openTable(source: string | Input, wanted: string[], options: TableOptions = {}): Promise<Table> {
  const input = await openInput(source);
  const table = await rowsOf(input, wanted, options);
  const columns = new Set(table.columns);
  let count = 0;
  const short: string[] = [];
  const finder = marginFinder();
  for await (const row of table.rows()) {
    count++;
    if (row.isShort) short.push(row.place);
    if (!table.columns) for (const key of Object.keys(row.values)) columns.add(key);
    if (table.isGrid) finder.add(row);
  }
  const margins = finder.found();
  for (const { place, holds } of margins)
    options.onNotice?.(`${input.name}, ${place} holds ${holds}, and is left out.`);
  async function* rows() {
    for await (const row of table.rows()) if (!margins.some(({ place }) => place === row.place)) yield row;
  }
  if (short.length > 0)
    options.onNotice?.(
      `${input.name} has fewer cells than its header in ${someOf(short)}. The missing ones were taken as empty.`,
    );
  if (count === 0) throw inputError(`${input.name} has no rows.`);
  return {
    ...table,
    name: input.name,
    columns: [...columns],
    count: count - margins.length,
    ...(margins[0] && { rows }),
  };
}

async function rowsOf(input: Input, wanted: string[], options: TableOptions): Promise<Rows> {
  const { encoding, sheet } = options;
  const [signature = ""] = await input
    .bytes()
    .take(1)
    .map((chunk: Buffer) => chunk.toString("hex", 0, 4))
    .toArray();
  if (signature === "504b0304") return (await import("./xlsx.js")).xlsxRows(input, wanted, sheet, options.onNotice);
  if (signature === "50415231") return (await import("./parquet.js")).parquetRows(input);
  if (signature === "53514c69" && isStoreFile(input.name))
    return (await import("./store-rows.js")).storeRows(input.name, options);
  if (signature === "d0cf11e0")
    throw inputError(`${input.name} is an old or locked Excel file. Save it as xlsx or CSV, without a password.`);
  if (signature.startsWith("1f8b")) throw inputError(`${input.name} is compressed. Unpack it first.`);

  const text = () => textOf(input, encoding);
  const start = await joinChunks(text(), START_LENGTH);
  // UTF-16 without a mark can be valid UTF-8, with a NUL beside each letter.
  if (start.slice(0, 4).includes("\0")) throw notText(input, encoding);
  const [first = "", ...others] = start.trim().split(/[\r\n]+/);
  const isJsonLines = isObject(tryParseJson(first)) && others.length > 0;
  if (isJsonLines || (/\.(?:jsonl|ndjson)$/i.test(input.name) && !first.startsWith("[")))
    return jsonLineRows(input.name, text);
  if (/^\s*(?:\{\s*["}]|\[\s*["{\]])/.test(start) || /\.json$/i.test(input.name))
    return jsonRows(input.name, await joinChunks(text()));
  return csvRows(input.name, text, start, wanted);
}
