import type { Grading } from "../answers/answer-type.js";
import { answerType } from "../answers/table.js";
import { HowsureError, inputError, messageOf } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import type { Method, MethodSpec } from "../core/method.js";
import type { Model, Warning } from "../core/model.js";
import type { Answer } from "../core/question.js";
import type { Result, Usage } from "../core/result.js";
import { answersOf, sameAnswer } from "../pool/mean.js";
import { searchedText } from "../pool/sources.js";
import { WeakestField } from "../pool/weakest-field.js";
import { mergeConditions } from "../profiles/conditions.js";
import type { Conditions } from "../profiles/format.js";
import { ratePrepared } from "../rater/answer.js";
import { ASK_OPTIONS } from "../rater/options.js";
import { forEscalation, type Prepared } from "../rater/prepare.js";
import { createRater, type Rater } from "../rater/rater.js";
import { unitBehind } from "../read/units.js";
import { gradingOf, type TextGrader } from "../records/grading.js";
import { type GradedAnswer, storedPooling } from "../records/run.js";
import type { TestRow } from "../records/test-rows.js";
import { canonicalJson } from "../util/json.js";
import { at, defined, mapValues, uniqueBy } from "../util/lists.js";
import { checksOf } from "./checks.js";
import { eachRow } from "./each-row.js";
import type { ScoreOptions } from "./rate-rows.js";

export interface LabelledRunOptions extends ScoreOptions {
  /** How free text is graded. By default by alias, or by TruthfulQA's rule where false answers are given. */
  grade?: TextGrader;
  /** Use a seeded sample of this many rows. A smaller sample is part of every larger one. */
  limit?: number;
  /** Called for each question asked. */
  onRow?: (event: RowEvent) => void;
}

export type RowEvent = { place?: string; usage?: Usage; warnings?: Warning[]; error?: Error };

/** The options of `evaluate` and `tune` that `ask` doesn't have. */
const JOB_OPTIONS = `concurrency grade limit onRow methods runs search searchRows maxCalls maxError certainty
  answerSets onPlan groupBy similar`.split(/\s+/);

/** The options that are for the asking, without those that are for the file of its rows. */
export function jobOptionsIn<T extends LabelledRunOptions>(options: T): T {
  const isKnown = ([name]: [string, unknown]) => ASK_OPTIONS.has(name) || JOB_OPTIONS.includes(name);
  return Object.fromEntries(Object.entries(options).filter(isKnown)) as T;
}

/** One method on labelled rows. */
export interface MethodRun {
  outcomes: TestRow[];
  /** As it ran. If `auto` read some rows by letters and some by stated confidence, it is the latter. */
  method: Method;
  /** Absent if every row failed. */
  conditions?: Conditions;
  scale: Result["scale"];
  /** How much similar rows could tell. */
  similar?: number;
  warnings: Warning[];
}

export function raterFor(options: LabelledRunOptions): Rater {
  return createRater(options, JOB_OPTIONS);
}

export function prepareRow(row: LabelledRow, options: LabelledRunOptions): Prepared {
  return raterFor(options).prepare(row);
}

/** A labelled row's right answers and its rule, for a question that is about to be asked. */
export function gradingFor(row: LabelledRow, { question, session, plan }: Prepared, grade?: TextGrader): Grading {
  const hasAnswer = plan.pool.given !== undefined;
  return gradingOf(row.expected, { question, session, hasAnswer, usualRule: plan.grade }, grade);
}

/** Refuses a bad row or key by name, before anything is paid for. A key that fits no choice is never counted as wrong. */
export function checkRows(rows: LabelledRow[], options: LabelledRunOptions, needsKeys = true): void {
  const rater = raterFor(options);
  for (const row of rows) {
    try {
      const prepared = rater.prepare(row);
      if ((needsKeys && !row.isSkipped) || row.expected !== undefined) gradingFor(row, prepared, options.grade);
    } catch (error) {
      throw error instanceof HowsureError ? inputError(`${row.place}: ${messageOf(error)}`) : error;
    }
  }
}

/** With `dear`, the rows go to that model, as they would if the method's answer were escalated. */
export async function runLabelled(
  rows: LabelledRow[],
  spec: MethodSpec | undefined,
  options: LabelledRunOptions,
  dear?: Model,
): Promise<MethodRun> {
  const rater = raterFor({ ...options, method: spec });
  const work = async (row: LabelledRow, signal: AbortSignal) => {
    const prepared = rater.prepare(row, { signal });
    return runRow(row, dear ? forEscalation(prepared, dear) : prepared, options.grade);
  };
  const run: MethodRun = {
    outcomes: [],
    method: rater.prepare(at(rows, 0)).method,
    scale: "raw",
    warnings: [],
  };
  const weakest = new WeakestField();
  for await (const done of eachRow(rows, { ...options, model: dear ?? options.model }, work)) {
    if ("error" in done) {
      run.outcomes.push({ error: done.error.message });
      options.onRow?.({ place: done.row.place, error: done.error });
      continue;
    }
    const { outcome, conditions, result, method } = done;
    if (!run.conditions || (method.read === "stated" && run.method.read !== "stated")) run.method = method;
    run.outcomes.push(outcome);
    weakest.add(result);
    run.conditions = run.conditions ? mergeConditions(run.conditions, conditions) : conditions;
    if (result.scale !== "raw") run.scale = result.scale;
    run.warnings = uniqueBy([...run.warnings, ...result.warnings], ({ code }) => code);
    options.onRow?.({ place: done.row.place, usage: result.usage, warnings: result.warnings });
  }
  return { ...run, warnings: [...run.warnings, ...weakest.warnings()] };
}

async function runRow(row: LabelledRow, prepared: Prepared, grade?: TextGrader) {
  const { record, ran } = await ratePrepared(prepared);
  const { result } = record;
  const { question, method, plan, session } = ran;
  // The cost is copied before grading, because a grader's calls are no part of the method's cost.
  const cost = { ...session.ledger.cost };
  const { answer, confidence, decision, certified, ambiguity, escalated, confidenceUnread, evidence } = result;

  const { isRight, gradeFields } = answerType(question);
  const grading = row.expected === undefined ? undefined : gradingFor(row, prepared, grade);
  const candidates = answersOf([
    result,
    ...question.choices,
    ...(result.claims ? [] : evidence).flatMap(({ reading }) => reading),
  ]);
  const rightAnswers: Answer[] = [];
  for (const candidate of uniqueBy(candidates, canonicalJson))
    if (grading && (await isRight(candidate, { ...grading, unit: unitBehind(candidate, evidence, question) })))
      rightAnswers.push(candidate);
  const variants = evidence.map(({ question: text, choices, reply, reading, model, stated, outputTokens }) =>
    defined({
      question: text === question.text ? undefined : text,
      choices,
      reply,
      reading,
      model,
      stated,
      outputTokens,
    }),
  );
  const correct = rightAnswers.some((right) => sameAnswer(right, answer));
  const verdict = { answer, confidence, correct, decision, certified, ambiguity, escalated, confidenceUnread };
  const unknown =
    row.isSkipped && result.fields && mapValues(result.fields, ({ confidence }) => ({ confidence, correct: false }));
  const fields = grading ? gradeFields?.(result, grading) : unknown || undefined;
  const checks = checksOf(result, searchedText(question, plan.pool) ?? question.context);
  // The confidence of claims is no mean of the readings, so those must not be pooled again.
  const replayable = !result.claims && { ...storedPooling(plan.pool), rightAnswers, variants };
  const outcome: GradedAnswer = defined({
    ...verdict,
    ...replayable,
    isRanked: result.plain && true,
    fields,
    checks,
    cost,
  });
  return { result, outcome, method, conditions: record.setup.pins };
}
