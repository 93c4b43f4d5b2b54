import { codeOf, inputError, limitError, messageOf, option, unavailable } from "../core/errors.js";
import { DEFAULT_CONCURRENCY, type Model, type ModelFunction } from "../core/model.js";
import type { Result } from "../core/result.js";
import { inOrder } from "./in-order.js";

export interface RowOptions {
  model?: Model | ModelFunction;
  /** Rows at once. By default, as many as the model takes calls. */
  concurrency?: number;
  signal?: AbortSignal;
}

const FAILURES_IN_A_ROW = 25;
const REPLIES_BEFORE_JUDGING = 20;

/** Watches a run for trouble that no single row shows. */
function createWatch(): (outcome: { result: Pick<Result, "evidence"> } | { error: Error }) => Error | undefined {
  const seen = { replies: 0, cutOff: 0, failuresInARow: 0 };
  return (outcome) => {
    if ("error" in outcome) {
      const code = codeOf(outcome.error);
      if (code === "input") return undefined;
      if (code !== "call-failed") return outcome.error;
      if (++seen.failuresInARow < FAILURES_IN_A_ROW) return undefined;
      return unavailable(`${FAILURES_IN_A_ROW} rows failed one after another. The last: ${outcome.error.message}`);
    }
    seen.failuresInARow = 0;
    seen.replies += outcome.result.evidence.length;
    seen.cutOff += outcome.result.evidence.filter(({ problem }) => problem === "cut-off").length;
    if (seen.replies < REPLIES_BEFORE_JUDGING || seen.cutOff * 2 <= seen.replies) return undefined;
    return limitError(
      `${seen.cutOff} of ${seen.replies} replies were cut off at the token limit before they answered. Raise ${option("maxTokens")}.`,
    );
  };
}

/**
 * Runs `work` on each row, several at once, and yields in order. A row's own failure is yielded as its error.
 * One that would hit every row is thrown, after the rows before it.
 */
export async function* eachRow<T, R extends { result: Pick<Result, "evidence"> }>(
  rows: Iterable<T> | AsyncIterable<T>,
  { model, concurrency, signal }: RowOptions,
  work: (row: T, signal: AbortSignal) => Promise<R>,
): AsyncGenerator<{ row: T; index: number } & (R | { error: Error })> {
  // Each row has its own controller, because a signal that hundreds of calls listen to is slow to join and to leave.
  const controllers = new Set<AbortController>();
  const abortAll = (reason?: unknown) => {
    for (const controller of controllers) controller.abort(reason);
  };
  const watch = createWatch();
  let fatal: Error | undefined;
  const cancel = () => {
    fatal ??= signal?.reason;
    abortAll(signal?.reason);
  };

  async function attempt(row: T, index: number) {
    const controller = new AbortController();
    controllers.add(controller);
    const outcome = await work(row, controller.signal).catch((error) => ({
      error: error instanceof Error ? error : new Error(messageOf(error)),
    }));
    controllers.delete(controller);
    fatal ??= watch(outcome);
    // At a limit, the calls in flight are paid for already, so they are left to reach the cache.
    if (fatal && codeOf(fatal) !== "limit") abortAll(fatal);
    return fatal && "error" in outcome ? undefined : { row, index, ...outcome };
  }

  if (concurrency !== undefined && !(concurrency >= 1)) throw inputError(`${option("concurrency")} must be 1 or more.`);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", cancel);
  try {
    const width = concurrency ?? (typeof model === "object" ? model.concurrency : undefined) ?? DEFAULT_CONCURRENCY;
    let hasGap = false;
    for await (const outcome of inOrder(rows, width, attempt, () => fatal !== undefined)) {
      hasGap ||= outcome === undefined;
      if (outcome && !hasGap) yield outcome;
    }
    if (fatal) throw fatal;
  } finally {
    signal?.removeEventListener("abort", cancel);
    abortAll();
  }
}
