// What the commands do and say about similar rows.
import { percent } from "../core/format.js";
import type { RatedRow } from "../jobs/score.js";
import type { Setup } from "../records/setup.js";
import type { Reporting } from "../similar/rows.js";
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

/** Shows how far the asking has got, and drops the prompts and replies, since every row is held until the last is in. */
export async function* held<T>(rated: AsyncIterable<RatedRow<T>>, rows: number): AsyncGenerator<RatedRow<T>> {
  const show = startProgress("Answering");
  const setups = new Map<string, Setup>();
  const blank = { question: "", choices: [], messages: [], reply: null };
  for await (const done of rated) {
    show(done.index + 1, rows);
    if ("error" in done) {
      yield done;
      continue;
    }
    const { question, readings, setup: own } = done.record;
    const key = JSON.stringify(own);
    const setup = setups.get(key) ?? own;
    setups.set(key, setup);
    const result = { ...done.result, evidence: done.result.evidence.map((one) => ({ ...one, ...blank })), steps: [] };
    yield { ...done, result, record: { question, readings, setup, result } };
  }
}
