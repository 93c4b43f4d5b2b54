import type { QuestionInput } from "../core/question-input.js";
import type { Result } from "../core/result.js";
import { rateRows, type ScoreOptions } from "./rate-rows.js";
import { comparesRows, withSimilarRows } from "./similar.js";

export type ScoredRow<T> = { row: T; index: number } & ({ result: Result } | { error: Error });

/**
 * Asks every row, several at once, and yields them in order. A bad row gets its `error` and the rest go on.
 * A failure that would hit every row, such as a bad key, is thrown.
 */
export async function* score<T extends QuestionInput | string>(
  rows: Iterable<T> | AsyncIterable<T>,
  options: ScoreOptions,
): AsyncIterable<ScoredRow<T>> {
  const questionOf = (row: QuestionInput | string) => (typeof row === "string" ? { question: row } : row);
  const rated = rateRows<T>(rows, options, questionOf);
  for await (const done of comparesRows(options) ? withSimilarRows(rated, options) : rated)
    yield "error" in done ? done : { row: done.row, index: done.index, result: done.result };
}
