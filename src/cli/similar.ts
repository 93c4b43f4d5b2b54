// What the commands do and say about similar rows.
import { setFlagsFromString } from "node:v8";
import type { RatedRow } from "../jobs/rate-rows.js";
import type { Reporting } from "../similar/rows.js";
import { percent } from "../util/format.js";
import { startProgress } from "./progress.js";

/** The options that show how many of the rows' texts have been read. */
export function readingProgress(): Reporting {
  let show: ReturnType<typeof startProgress> | undefined;
  return {
    onRead(done, total) {
      show ??= startProgress("Comparing rows");
      show(done, total);
    },
  };
}

export function strengthText(strength: number): string {
  const worth = strength >= 0.5 ? "a lot" : strength >= 0.2 ? "something" : strength > 0 ? "little" : "nothing";
  return `Similar rows tell ${worth} here: they remove ${percent(strength)} of the doubt about which answer a row got, and are weighed by that.`;
}

/** Returns a function that gives one and the same object for all that are equal. */
function sharer() {
  const known = new Map<string, unknown>();
  return <T>(value: T): T => {
    const key = JSON.stringify(value);
    if (!known.has(key)) known.set(key, value);
    return known.get(key) as T;
  };
}

/**
 * Shows how far the asking has got. Every row is held until the last is in, so it drops the prompts and replies, and
 * keeps one copy of what the rows have in common.
 */
export async function* held<T>(rated: AsyncIterable<RatedRow<T>>, rows: number): AsyncGenerator<RatedRow<T>> {
  const [show, shared] = [startProgress("Answering"), sharer()];
  // Left alone, Node.js lets its heap grow to four times what is in use.
  setFlagsFromString("--heap-growing-percent=50");
  const blank = { question: "", choices: [], messages: [], reply: null };
  for await (const done of rated) {
    show(done.index + 1, rows);
    if ("error" in done) {
      yield done;
      continue;
    }
    const { question, readings, setup } = done.record;
    const { method, model, warnings, distribution, evidence } = done.result;
    const result = {
      ...done.result,
      ...shared({ method, model, warnings, steps: [] }),
      distribution: distribution.map((chance) => (chance.probability === 0 ? shared(chance) : chance)),
      evidence: evidence.map((one) => ({ ...one, ...blank })),
    };
    yield { ...done, result, record: { question, readings, setup: shared(setup), result } };
  }
}
