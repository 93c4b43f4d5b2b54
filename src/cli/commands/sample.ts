import { stringify } from "csv-stringify/sync";
import { inputError } from "../../core/errors.js";
import { counted, percent } from "../../core/format.js";
import type { JsonObject } from "../../core/json.js";
import { own } from "../../core/json.js";
import { range } from "../../core/lists.js";
import { seededRandom, shuffled } from "../../core/random.js";
import { findColumn } from "../../files/columns.js";
import { cellText } from "../../files/items.js";
import { writingTo } from "../../files/output-file.js";
import { asText, cellOf, delimiterFor } from "../../files/result-lines.js";
import { flattened, openScoreOutput } from "../../files/score-output.js";
import type { Table, TableOptions } from "../../files/table.js";
import { parseTrace, traceText } from "../../files/trace.js";
import { fewestRows, rowsAtHalfTheError } from "../../stats/guarantee.js";
import { print, printJson, sayWarning } from "../terminal.js";

interface SampleFlags extends TableOptions {
  n: number;
  output: string;
  seed?: number;
  maxError?: number;
  certainty?: number;
  questionColumn?: string;
  json?: boolean;
}

const USUAL_BOUNDS = [0.1, 0.05, 0.01];

export async function run(file: string, flags: SampleFlags): Promise<void> {
  const needs = (flags.maxError === undefined ? USUAL_BOUNDS : [flags.maxError]).map((maxError) =>
    labelsFor(maxError, flags),
  );
  const delimiter = delimiterFor(flags.output);
  const table = await openScoreOutput(file, { ...flags, onNotice: sayWarning });
  const rows = await drawRows(table, flags);
  const label = findColumn(table, undefined, ["expected"]) ?? "expected";
  const records = rows.map((values) => ({ ...values, [label]: values[label] ?? "" }));
  await writingTo(flags.output, [file], (output) =>
    output.write(
      delimiter
        ? tableText(records, label, delimiter)
        : records.map((record) => `${JSON.stringify(record)}\n`).join(""),
    ),
  );
  if (flags.json) return printJson({ rows: records.length, from: table.count, needs });
  print(
    `Drew ${records.length} of ${counted(table.count, "row")} into ${flags.output}. Fill in the column "${label}", from the top, skipping none.`,
  );
  for (const { maxError, fewestRows, likelyRows } of needs)
    print(
      `A bound of ${percent(maxError, 3)} needs at least ${fewestRows} labelled rows that pass, with no error among them, and about ${likelyRows} if ${percent(maxError / 2, 3)} of them are wrong.`,
    );
}

function labelsFor(maxError: number, { certainty }: SampleFlags) {
  const bound = { maxError, certainty };
  return { maxError, fewestRows: fewestRows(bound), likelyRows: rowsAtHalfTheError(bound) };
}

/** The rows come in the order drawn, so that any first few are a random sample too, and a larger draw starts with a smaller. */
async function drawRows(table: Table, { n, seed = 0 }: SampleFlags): Promise<JsonObject[]> {
  const drawn = shuffled(seededRandom("sample", seed), range(table.count)).slice(0, n);
  const places = new Map(drawn.map((index, place) => [index, place]));
  const rows: JsonObject[] = [];
  const setups = new Map<string, string>();
  let index = 0;
  for await (const { values, place, problem } of table.rows()) {
    const [row, drawnAs] = [flattened(values), places.get(index++)];
    const trace = parseTrace(cellText(row.howsure_trace));
    if (trace?.packed) setups.set(trace.tag, trace.packed);
    if (drawnAs !== undefined && problem) throw inputError(`${table.name}, ${place}: ${problem}`);
    if (drawnAs !== undefined) rows[drawnAs] = row;
  }
  // Each row gets its whole setup, so that any of them can be moved or deleted.
  return rows.map((row) => {
    const trace = parseTrace(cellText(row.howsure_trace));
    return trace ? { ...row, howsure_trace: traceText({ ...trace, packed: setups.get(trace.tag) }) } : row;
  });
}

function tableText(records: JsonObject[], label: string, delimiter: string): string {
  const columns = [...new Set(records.flatMap(Object.keys))].filter((column) => column !== label).concat(label);
  const cell = (record: JsonObject, column: string) =>
    (column.startsWith("howsure_") ? asText : cellOf)(own(record, column));
  const text = stringify([columns, ...records.map((record) => columns.map((column) => cell(record, column)))], {
    delimiter,
  });
  // Without this mark, Excel takes UTF-8 for the local code page.
  return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
}
