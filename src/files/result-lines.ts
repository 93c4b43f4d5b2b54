import { extname } from "node:path";
import { stringify } from "csv-stringify/sync";
import { inputError } from "../core/errors.js";
import { display, type Json, own } from "../core/json.js";
import { brief, type Result } from "../core/result.js";
import type { Row } from "./row.js";

type Outcome = { result: Result; trace?: string } | { error: Error };

/** How scored rows are written. */
export interface ResultFormat {
  header: string;
  line(row: Row, outcome: Outcome): string;
}

interface Extras {
  fields: boolean;
  claims: boolean;
  mean: boolean;
  answerSet: boolean;
}

export function resultFormat(path: string | undefined, columns: string[], extras: Extras): ResultFormat {
  const delimiter = delimiterFor(path);
  return delimiter ? tableFormat(columns, delimiter, extras) : { header: "", line: jsonLine };
}

/** The separator that an output's name asks for. Undefined for JSON Lines. */
export function delimiterFor(path: string | undefined): string | undefined {
  const extension = extname(path ?? "").toLowerCase();
  if (extension === ".csv" || extension === ".tsv") return extension === ".tsv" ? "\t" : ",";
  if (["", ".jsonl", ".ndjson"].includes(extension)) return undefined;
  throw inputError(`Can't write a ${extension} file. End the name in .csv, .tsv or .jsonl.`);
}

function jsonLine({ values, source }: Row, outcome: Outcome): string {
  const howsure =
    "error" in outcome ? { error: outcome.error.message } : { ...brief(outcome.result), trace: outcome.trace };
  // The line's own text goes out again, so that 1.0 and long ids keep their spelling.
  const canExtend = source && Object.keys(values).length > 0 && !Object.hasOwn(values, "howsure");
  return `${canExtend ? `${source.slice(0, -1)},"howsure":${JSON.stringify(howsure)}}` : JSON.stringify({ ...values, howsure })}\n`;
}

function tableFormat(inputColumns: string[], delimiter: string, extras: Extras): ResultFormat {
  const added: Record<string, (result: Result, trace?: string) => unknown> = {
    howsure_answer: ({ answer }) => answer,
    howsure_confidence: ({ confidence }) => confidence,
    howsure_decision: ({ decision }) => decision,
    howsure_error: () => "",
    ...(extras.fields && { howsure_fields: ({ fields }) => fields }),
    ...(extras.claims && { howsure_claims: ({ claims }) => claims }),
    ...(extras.mean && { howsure_mean: ({ mean }) => mean }),
    ...(extras.answerSet && { howsure_answer_set: ({ answerSet }) => answerSet }),
    howsure_trace: (_, trace) => trace,
  };
  // A file that was scored before gets new results, not a second set.
  const kept = inputColumns.filter((column) => !column.startsWith("howsure_") && column !== "howsure");
  const write = (cells: string[]) => stringify([cells], { delimiter });
  return {
    header: write([...kept, ...Object.keys(added)]),
    line(row, outcome) {
      const results = Object.entries(added).map(([name, pick]) => {
        if ("result" in outcome) return asText(pick(outcome.result, outcome.trace));
        return name === "howsure_error" ? asText(outcome.error.message) : "";
      });
      return write([...kept.map((column) => cellOf(own(row.values, column))), ...results]);
    },
  };
}

export function cellOf(value: unknown): string {
  return value === undefined || value === null ? "" : display(value as Json);
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. A number is left as it is. */
export function asText(value: unknown): string {
  const text = cellOf(value);
  return /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !/^[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/.test(text)
    ? `'${text}`
    : text;
}
