// What a target will probably take, so that a user can choose another before much is read or paid for.
import { counted, dollars, roughly } from "../util/format.js";
import type { Review } from "./review.js";

export interface Expectation {
  rows: number;
  /** It also says what a looser and a tighter target would take. */
  sentence: string;
}

/** Undefined before the first round is over, and at the end. `price` is what a row has cost so far. */
export function expectationOf({ state, progress }: Review, price?: number | null): Expectation | undefined {
  const step = state.steps.findLast(({ target, outlook }) => outlook && target === progress.target?.name);
  const [own, ...others] = (step?.outlook ?? []).map(([goal, least]) => {
    const rows = Math.max(least, state.labels.size);
    const cost = price ? ` (${dollars(roughly(rows * price))})` : "";
    return { goal, rows, amount: counted(roughly(rows), "row") + cost };
  });
  if (!own) return undefined;
  const rest = others.map(({ goal, amount }) => `${goal} about ${amount}`).join(", and ");
  const sentence = `From the labels so far, ${own.goal} takes about ${own.amount} in all${rest && `; ${rest}`}.`;
  return { rows: own.rows, sentence };
}
