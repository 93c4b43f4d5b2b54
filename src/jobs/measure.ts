import { HowsureError, inputError, messageOf } from "../core/errors.js";
import { canonicalJson } from "../core/json.js";
import type { LabelledRow } from "../core/labelled.js";
import { at, defined, range, uniqueBy } from "../core/lists.js";
import type { Method, MethodSpec } from "../core/method.js";
import type { Warning } from "../core/model.js";
import { answersOf, sameAnswer } from "../core/pool.js";
import type { Pins } from "../core/profile.js";
import type { Answer } from "../core/question.js";
import { seededRandom, shuffled } from "../core/random.js";
import type { Result, Usage } from "../core/result.js";
import type { Outcome } from "../core/run.js";
import { answerPrepared } from "../methods/ask.js";
import { mergePins, pinsOf } from "../methods/pins.js";
import { type Prepared, prepare } from "../methods/prepare.js";
import { eachRow } from "./each-row.js";
import { gradeFields, gradingFor, isRight, parseKey, type TextGrader } from "./grade.js";
import { questionPart, type ScoreOptions } from "./score.js";

export interface MeasureOptions extends ScoreOptions {
  /** How free text is graded. By default by alias, or by TruthfulQA's rule where false answers are given. */
  grade?: TextGrader;
  /** Use a seeded sample of this many rows. A smaller sample is part of every larger one. */
  limit?: number;
  /** Called for each question asked. */
  onRow?: (event: { place?: string; usage?: Usage; warnings?: Warning[]; error?: Error }) => void;
}

export type Measured = Outcome | { error: string };

/** One method on labelled rows. */
export interface Measurement {
  outcomes: Measured[];
  /** As resolved for the first row. */
  method: Method;
  /** Absent if every row failed. */
  pins?: Pins;
  scale: Result["scale"];
  warnings: Warning[];
}

export function succeeded(outcome: Measured): outcome is Outcome {
  return !("error" in outcome);
}

/** Each with a `place`, in the order given. */
export function sampleRows(
  rows: readonly LabelledRow[],
  { limit = Infinity, seed = 0 }: Pick<MeasureOptions, "limit" | "seed">,
): LabelledRow[] {
  if (rows.length === 0) throw inputError("There are no rows.");
  if (!(limit >= 1)) throw inputError("The limit must be at least 1.");
  const chosen = shuffled(seededRandom("sample", seed), range(rows.length))
    .slice(0, limit)
    .sort((a, b) => a - b);
  return chosen.map((index) => ({ place: `row ${index + 1}`, ...at(rows, index) }));
}

export function prepareRow(row: LabelledRow, options: MeasureOptions): Prepared {
  return prepare({ ...options, ...questionPart(row) });
}

/** Refuses a bad row or key by name, before anything is paid for. A key that fits no choice is never counted as wrong. */
export function checkRows(rows: LabelledRow[], options: MeasureOptions, needsKeys = true): void {
  for (const row of rows) {
    try {
      const { question } = prepareRow(row, options);
      if (needsKeys || row.expected !== undefined) parseKey(row.expected, question);
    } catch (error) {
      throw error instanceof HowsureError ? inputError(`${row.place}: ${messageOf(error)}`) : error;
    }
  }
}

export async function measure(
  rows: LabelledRow[],
  spec: MethodSpec | undefined,
  options: MeasureOptions,
): Promise<Measurement> {
  const settings = { ...options, method: spec };
  const measurement: Measurement = {
    outcomes: [],
    method: prepareRow(at(rows, 0), settings).method,
    scale: "raw",
    warnings: [],
  };
  for await (const done of eachRow(rows, options, (row, signal) => measureRow(row, { ...settings, signal }))) {
    if ("error" in done) {
      measurement.outcomes.push({ error: done.error.message });
      options.onRow?.({ place: done.row.place, error: done.error });
      continue;
    }
    const { outcome, pins, result } = done;
    measurement.outcomes.push(outcome);
    measurement.pins = measurement.pins ? mergePins(measurement.pins, pins) : pins;
    if (result.scale !== "raw") measurement.scale = result.scale;
    measurement.warnings = uniqueBy([...measurement.warnings, ...result.warnings], ({ code }) => code);
    options.onRow?.({ place: done.row.place, usage: result.usage, warnings: result.warnings });
  }
  return measurement;
}

async function measureRow(row: LabelledRow, options: MeasureOptions) {
  const prepared = prepareRow(row, options);
  const { question, method, session } = prepared;
  const result = await answerPrepared(prepared, options.threshold);
  const pins = pinsOf(question, method, session.options, result);
  // Before grading, whose calls are no part of the method's cost.
  const cost = { ...session.cost };
  const { answer, confidence, decision, certified, ambiguity, evidence } = result;

  const key = row.expected === undefined ? undefined : parseKey(row.expected, question);
  const candidates = answersOf([result, ...question.choices, ...evidence.flatMap(({ reading }) => reading)]);
  const rightAnswers: Answer[] = [];
  for (const candidate of uniqueBy(candidates, canonicalJson)) {
    if (
      key &&
      (await isRight(candidate, key, gradingFor(question, key, options.grade, method.asPublished), question, session))
    )
      rightAnswers.push(candidate);
  }
  const variants = evidence.map(({ question: text, choices, reply, reading }) =>
    defined({ question: text === question.text ? undefined : text, choices, reply, reading }),
  );
  const correct = rightAnswers.some((right) => sameAnswer(right, answer));
  const fields = key && gradeFields(result, key, question);
  const outcome: Outcome = defined({
    answer,
    confidence,
    correct,
    decision,
    certified,
    ambiguity,
    given: question.given !== undefined || undefined,
    asPublished: method.asPublished || undefined,
    rightAnswers,
    variants,
    fields,
    cost,
  });
  return { result, outcome, pins };
}
