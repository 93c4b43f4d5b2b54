import type { QuestionInput } from "../core/question-input.js";
import type { Result } from "../core/result.js";
import { type RaterOptions, withBudget } from "../rater/options.js";
import { createRater, type Rater } from "../rater/rater.js";
import type { Rated } from "../records/record.js";
import { eachRow, type RowOptions } from "./each-row.js";

/** What is set here about the question, such as `choices` or `instruction`, holds for every row that doesn't set it. */
export interface ScoreOptions extends RaterOptions, RowOptions {
  /** The other rows are evidence too. Without a `model`, each row brings its `answer`, and nothing is called. */
  similar?: boolean;
}

export type RatedRow<T> = { row: T; index: number } & ({ result: Result; record: Rated } | { error: Error });

/** Yields each row's whole record, in order. `questionOf` may return why a row can't be asked, and `rate` may have a worker ask it. */
export async function* rateRows<T>(
  rows: Iterable<T> | AsyncIterable<T>,
  given: ScoreOptions,
  questionOf: (row: T) => QuestionInput | Error,
  rate?: Rater["rate"],
): AsyncGenerator<RatedRow<T>> {
  const options = await withBudget(given);
  const rater = createRater(options, ["concurrency", "similar"]);
  rater.check();
  yield* eachRow(rows, options, async (row, signal) => {
    const question = questionOf(row);
    if (question instanceof Error) throw question;
    const record = await (rate ?? rater.rate)(question, { signal });
    return { result: record.result, record };
  });
}
