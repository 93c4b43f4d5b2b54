import { answerType } from "../answers/table.js";
import { HowsureError, inputError, messageOf } from "../core/errors.js";
import { canonicalJson } from "../core/json.js";
import type { LabelledRow } from "../core/labelled.js";
import { at, defined, range, uniqueBy } from "../core/lists.js";
import type { Method, MethodSpec } from "../core/method.js";
import type { Warning } from "../core/model.js";
import type { Answer } from "../core/question.js";
import { seededRandom, shuffled } from "../core/random.js";
import type { Result, Usage } from "../core/result.js";
import { answersOf, sameAnswer } from "../pool/mean.js";
import { searchedText } from "../pool/sources.js";
import type { Conditions } from "../profiles/format.js";
import { answerPrepared } from "../rater/answer.js";
import { conditionsOf, mergeConditions } from "../rater/conditions.js";
import { type Prepared, prepare } from "../rater/prepare.js";
import type { Outcome } from "../records/run.js";
import { storedPooling } from "../records/run.js";
import { checksOf } from "./checks.js";
import { eachRow } from "./each-row.js";
import { gradingOf, type TextGrader } from "./grade.js";
import { type ScoreOptions, withRow } from "./score.js";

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
const JOB_OPTIONS = `concurrency grade limit onRow methods runs search searchRows maxCalls stopEarly maxError certainty
  answerSets onPlan groupBy`.split(/\s+/);

export type RowOutcome = Outcome | { error: string };

/** One method on labelled rows. */
export interface MethodRun {
  outcomes: RowOutcome[];
  /** As it ran. If `auto` read some rows by letters and some by stated confidence, it is the latter. */
  method: Method;
  /** Absent if every row failed. */
  conditions?: Conditions;
  scale: Result["scale"];
  warnings: Warning[];
}

export function succeeded(outcome: RowOutcome): outcome is Outcome {
  return !("error" in outcome);
}

/** A seeded sample of the rows, in their own order. Each gets a `place` that messages can name it by. */
export function sampleRows(
  rows: readonly LabelledRow[],
  { limit = Infinity, seed = 0 }: Pick<LabelledRunOptions, "limit" | "seed">,
): LabelledRow[] {
  if (rows.length === 0) throw inputError("There are no rows.");
  if (!(limit >= 1)) throw inputError("The limit must be at least 1.");
  const chosen = shuffled(seededRandom("sample", seed), range(rows.length))
    .slice(0, limit)
    .sort((a, b) => a - b);
  return chosen.map((index) => ({ place: `row ${index + 1}`, ...at(rows, index) }));
}

export function prepareRow(row: LabelledRow, options: LabelledRunOptions): Prepared {
  return prepare(withRow(options, row), JOB_OPTIONS);
}

/** Refuses a bad row or key by name, before anything is paid for. A key that fits no choice is never counted as wrong. */
export function checkRows(rows: LabelledRow[], options: LabelledRunOptions, needsKeys = true): void {
  for (const row of rows) {
    try {
      const prepared = prepareRow(row, options);
      if (needsKeys || row.expected !== undefined) gradingOf(row.expected, prepared, options.grade);
    } catch (error) {
      throw error instanceof HowsureError ? inputError(`${row.place}: ${messageOf(error)}`) : error;
    }
  }
}

export async function runLabelled(
  rows: LabelledRow[],
  spec: MethodSpec | undefined,
  options: LabelledRunOptions,
): Promise<MethodRun> {
  const settings = { ...options, method: spec };
  const run: MethodRun = {
    outcomes: [],
    method: prepareRow(at(rows, 0), settings).method,
    scale: "raw",
    warnings: [],
  };
  for await (const done of eachRow(rows, options, (row, signal) => runRow(row, { ...settings, signal }))) {
    if ("error" in done) {
      run.outcomes.push({ error: done.error.message });
      options.onRow?.({ place: done.row.place, error: done.error });
      continue;
    }
    const { outcome, conditions, result, method } = done;
    if (!run.conditions || (method.read === "stated" && run.method.read !== "stated")) run.method = method;
    run.outcomes.push(outcome);
    run.conditions = run.conditions ? mergeConditions(run.conditions, conditions) : conditions;
    if (result.scale !== "raw") run.scale = result.scale;
    run.warnings = uniqueBy([...run.warnings, ...result.warnings], ({ code }) => code);
    options.onRow?.({ place: done.row.place, usage: result.usage, warnings: result.warnings });
  }
  return run;
}

async function runRow(row: LabelledRow, options: LabelledRunOptions) {
  const prepared = prepareRow(row, options);
  const { result, ran } = await answerPrepared(prepared);
  const { question, method, plan, session } = ran;
  // The cost is copied before grading, because a grader's calls are no part of the method's cost.
  const cost = { ...session.ledger.cost };
  const { answer, confidence, decision, certified, ambiguity, escalated, evidence } = result;

  const { isRight, gradeFields } = answerType(question);
  const grading = row.expected === undefined ? undefined : gradingOf(row.expected, prepared, options.grade);
  const candidates = answersOf([
    result,
    ...question.choices,
    ...(plan.claims ? [] : evidence).flatMap(({ reading }) => reading),
  ]);
  const rightAnswers: Answer[] = [];
  for (const candidate of uniqueBy(candidates, canonicalJson))
    if (grading && (await isRight(candidate, grading))) rightAnswers.push(candidate);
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
  const verdict = { answer, confidence, correct, decision, certified, ambiguity, escalated };
  const fields = grading && gradeFields?.(result, grading);
  const checks = checksOf(result, searchedText(question, plan.pool) ?? question.context);
  // The confidence of claims is no mean of the readings, so those must not be pooled again.
  const replayable = !plan.claims && { ...storedPooling(plan.pool), rightAnswers, variants };
  const outcome: Outcome = defined({ ...verdict, ...replayable, fields, checks, cost });
  return { result, outcome, method, conditions: conditionsOf(ran, result) };
}
