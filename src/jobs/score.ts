import { defined } from "../core/lists.js";
import type { QuestionInput } from "../core/question-input.js";
import type { Result } from "../core/result.js";
import { ask } from "../rater/ask.js";
import { type AskOptions, checkShared, QUESTION_OPTIONS } from "../rater/prepare.js";
import { settleModels } from "../rater/settle-models.js";
import { eachRow, type RowOptions } from "./each-row.js";

/** What is set here about the question, such as `choices` or `instruction`, holds for every row that doesn't set it. */
export interface ScoreOptions extends AskOptions, RowOptions {}

export type ScoredRow<T> = { row: T; index: number } & ({ result: Result } | { error: Error });

/**
 * Asks every row, several at once, and yields them in order. A bad row gets its `error` and the rest go on.
 * A failure that would hit every row, such as a bad key, is thrown.
 */
export function score<T extends QuestionInput | string>(
  rows: Iterable<T> | AsyncIterable<T>,
  options: ScoreOptions,
): AsyncIterable<ScoredRow<T>> {
  return scoreWith<T>(rows, options, (row: QuestionInput | string) =>
    typeof row === "string" ? { question: row } : row,
  );
}

/** `questionOf` may return why a row can't be asked. `asker` may have a worker ask it. */
export async function* scoreWith<T>(
  rows: Iterable<T> | AsyncIterable<T>,
  given: ScoreOptions,
  questionOf: (row: T) => QuestionInput | Error,
  asker: (options: ScoreOptions) => Promise<Result> = ask,
): AsyncGenerator<ScoredRow<T>> {
  const options = await settleModels(given);
  checkShared(options);
  yield* eachRow(rows, options, async (row, signal) => {
    const question = questionOf(row);
    if (question instanceof Error) throw question;
    return { result: await asker({ ...withRow(options, question), signal, concurrency: undefined }) };
  });
}

/** The options with a row's question on top. A row's other keys are data, and must never act as settings. */
export function withRow<T extends QuestionInput>(options: T, row: QuestionInput): T {
  const own = defined(Object.fromEntries(QUESTION_OPTIONS.map((name) => [name, Object(row)[name]])));
  // Choices that are given for all the rows are labels.
  const sharedChoices = row.choices ? row.sharedChoices : options.choices && true;
  return { ...options, ...own, sharedChoices };
}
