import { inputError } from "../core/errors.js";
import type { Json, JsonObject } from "../core/json.js";
import { isObject, tryParseJson } from "../core/json.js";
import { groupBy } from "../core/lists.js";
import type { FieldResult } from "../core/result.js";
import type { Setup } from "../records/setup.js";
import { USUAL_NAMES } from "./columns.js";
import type { Input } from "./input.js";
import { cellText } from "./items.js";
import { columnKey } from "./row.js";
import { CORRECT, isScored, toConfidence, toVerdict } from "./scored.js";
import type { Table, TableOptions } from "./table.js";
import { openTable } from "./table.js";
import type { Trace } from "./trace.js";
import { parseTrace, unpackSetup } from "./trace.js";

const RESULT_PARTS = ["answer", "confidence", "decision", "error", "fields", "trace"];

/** Opens `score`'s output, in any format, or any other table of questions or scores. */
export function openScoreOutput(
  source: string | Input,
  options: TableOptions & { questionColumn?: string },
): Promise<Table> {
  return openTable(
    source,
    [
      "howsure_confidence",
      "confidence",
      options.questionColumn ?? [],
      USUAL_NAMES.question,
      USUAL_NAMES.attach,
      USUAL_NAMES.file,
    ].flat(),
    options,
  );
}

/** A row as a table has it: a JSON line's `howsure` object becomes the columns `howsure_answer` and so on. */
export function flattened({ howsure, ...values }: JsonObject): JsonObject {
  if (!isObject(howsure)) return values;
  return { ...values, ...Object.fromEntries(RESULT_PARTS.map((part) => [`howsure_${part}`, howsure[part] ?? null])) };
}

/** What `score` wrote for one row. */
export interface ScoredCells {
  place: string;
  /** Null if there was none. */
  answer: Json;
  confidence: number;
  decision?: string;
  hasFailed: boolean;
  fields?: Record<string, FieldResult>;
  trace?: Trace;
  /** From a column `correct`, where a person judged the answer itself. */
  correct?: boolean;
}

export function hasAnswers({ columns }: Table): boolean {
  return columns.some((column) => ["howsure", "howsureanswer"].includes(columnKey(column)));
}

export async function readScoredCells(table: Table, keyColumn?: string): Promise<ScoredCells[]> {
  const rows: ScoredCells[] = [];
  const hasVerdicts = (hasAnswers(table) || isScored(table)) && columnKey(keyColumn ?? "") !== "correct";
  for await (const { values, place } of table.rows()) {
    const cells = new Map(Object.entries(flattened(values)).map(([column, value]) => [columnKey(column), value]));
    const text = (...columns: string[]) =>
      columns.map((column) => cellText(cells.get(columnKey(column)))).find(Boolean) ?? "";
    const answer = cells.get("howsureanswer") ?? null;
    const trace = parseTrace(text("howsure_trace"));
    if (text("howsure_trace") && !trace)
      throw inputError(`${table.name}, ${place}: its howsure_trace was changed. Copy it back from score's output.`);
    const fields = tryParseJson(text("howsure_fields"));
    rows.push({
      place,
      // The apostrophe that keeps an answer from running as a formula is no part of it.
      answer: typeof answer === "string" ? answer.trim().replace(/^'(?=[=+\-@])/, "") || null : answer,
      confidence: toConfidence(text("howsure_confidence", "confidence")),
      decision: text("howsure_decision", "decision").toLowerCase() || undefined,
      hasFailed: text("howsure_error") !== "",
      fields: isObject(fields) ? (fields as unknown as ScoredCells["fields"]) : undefined,
      trace,
      correct: hasVerdicts ? toVerdict(text(...CORRECT), `${table.name}, ${place}`) : undefined,
    });
  }
  return rows;
}

/** Every setup that the rows' traces name. */
export function setupsOf(rows: ScoredCells[], name: string): Setup[] {
  const traces = rows.flatMap(({ trace }) => trace ?? []);
  return [...groupBy(traces, ({ tag }) => tag).values()].map((alike) => {
    const full = alike.find(({ packed }) => packed);
    const setup = full && unpackSetup(full);
    if (setup) return setup;
    throw inputError(
      `${name} lacks the row whose howsure_trace says how it was scored, or that cell was cut short. Draw rows from score's whole output with "howsure sample".`,
    );
  });
}
