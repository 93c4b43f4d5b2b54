import { z } from "zod";
import { inputError, quote } from "../core/errors.js";
import { findLabel } from "../core/labels.js";
import type { ChoiceInput } from "../core/question-input.js";
import { validate } from "../core/validate.js";
import { allFinished } from "../util/async.js";
import type { Json } from "../util/json.js";
import { at, range } from "../util/lists.js";
import { answerKey, type Job, looksLikeLabels, toBound } from "./job.js";
import { type Outcome, outcomeOf } from "./outcome.js";
import { createPlanner } from "./planner.js";
import { runReview } from "./run.js";

export interface ReviewRow {
  question: string;
  /** The model's answer. A row without one always goes to the reviewer. */
  answer?: Json;
  /** From 0 to 1. */
  confidence?: number | null;
}

export interface ReviewOptions<Row extends ReviewRow = ReviewRow> {
  /** The share of the finished rows that may be wrong. */
  maxError: number;
  /** The chance that the bound holds. By default, 0.9. */
  certainty?: number;
  /** Gives a row's right answer, or null or undefined to skip it. It is asked about a row once at most. */
  reviewer(row: Row, index: number): Json | undefined | Promise<Json | undefined>;
  /** The labels. By default they are taken from the answers, if most of those repeat. */
  choices?: readonly ChoiceInput[];
  /** Whether similar rows help to find the doubtful ones. By default, true. */
  similar?: boolean;
  /** Fixes the draw. The bound holds for a seed that was chosen beforehand. By default, 0. */
  seed?: number;
  /** How many rows the reviewer is given at once. By default, 1. */
  concurrency?: number;
}

export interface Reviewed<Row extends ReviewRow = ReviewRow> extends Outcome {
  /** In their own order, each with its final answer and who gave it. */
  rows: (Omit<Row, "answer"> & { answer: Json; answeredBy: "reviewer" | "model" })[];
}

const rowsSchema = z
  .array(
    z.object({ question: z.string(), answer: z.json().optional(), confidence: z.number().min(0).max(1).nullish() }),
  )
  .min(1, "there are no rows");
const optionsSchema = z.object({
  reviewer: z.custom((value) => typeof value === "function", "expected a function"),
  choices: z.array(z.union([z.string(), z.object({ label: z.string() })])).optional(),
  similar: z.boolean().default(true),
  seed: z.int().default(0),
  concurrency: z.int().min(1).default(1),
});

/** Has a reviewer check as few rows as it can, so that at most `maxError` of all the rows end up wrong. */
export async function review<Row extends ReviewRow>(
  rows: readonly Row[],
  options: ReviewOptions<Row>,
): Promise<Reviewed<Row>> {
  const { choices, similar, seed, concurrency } = validate(optionsSchema, options, "An option of review");
  const bound = toBound(options);
  const labels = choices?.map((choice) => (typeof choice === "string" ? choice : choice.label));
  const checked = validate(rowsSchema, rows, "The list of rows");
  const given = checked.map(({ answer }) => asOffered(answer, labels));
  const answers = given.map((answer) => (answer === null ? null : answerKey(answer)));
  const job: Job = {
    texts: checked.map(({ question }) => question),
    answers,
    confidences: checked.map(({ confidence }) => confidence ?? null),
    classes: classesIn(given, labels),
    similar,
    seed,
  };

  async function ask(index: number): Promise<Json> {
    const written = (await options.reviewer(at(rows, index), index)) ?? null;
    const answer = asOffered(written, labels);
    if (answer === null && asOffered(written) !== null)
      throw inputError(`The reviewer's answer to row ${index}, ${quote(written)}, is not one of the choices.`);
    return answer;
  }
  const state = await runReview(job, bound, createPlanner(job, bound), (due) => inTurn(due, concurrency, ask));
  const finished = rows.map((row, index) => {
    const label = state.labels.get(index)?.answer ?? null;
    const answeredBy = label === null ? ("model" as const) : ("reviewer" as const);
    return { ...row, answer: label ?? given[index] ?? row.answer ?? null, answeredBy };
  });
  return { rows: finished, ...outcomeOf(job, bound, state) };
}

/** The answer as the choices spell it, with several in their order. Null if it is empty, or is none of them. */
function asOffered(answer: Json | undefined, labels?: string[]): Json {
  if (answer == null || answerKey(answer) === "") return null;
  if (!labels) return answer;
  const found = [answer].flat().map((one) => findLabel(answerKey(one), labels));
  if (found.includes(undefined)) return null;
  if (Array.isArray(answer)) return labels.filter((label) => found.includes(label));
  return found[0] === answerKey(answer) && typeof answer !== "string" ? answer : (found[0] ?? null);
}

function classesIn(answers: Json[], labels?: string[]): string[] | undefined {
  const given = answers.filter((answer) => answer !== null);
  if (given.some((answer) => typeof answer === "object")) return undefined;
  const keys = given.map(answerKey);
  return labels?.map(answerKey) ?? (looksLikeLabels(keys) ? [...new Set(keys)] : undefined);
}

/** Asks about `width` rows at a time, and about no more once one has failed. */
async function inTurn(rows: number[], width: number, ask: (row: number) => Promise<Json>): Promise<Json[]> {
  const answers: Json[] = [];
  let next = 0;
  async function work(): Promise<void> {
    try {
      for (let place = next++; place < rows.length; place = next++) answers[place] = await ask(at(rows, place));
    } finally {
      next = rows.length;
    }
  }
  await allFinished(range(Math.min(width, rows.length)).map(work));
  return answers;
}
