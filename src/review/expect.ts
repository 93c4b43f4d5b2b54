// What a target will probably take, so that a user can choose another before much is read or paid for.
import { counted, dollars, roughly } from "../util/format.js";
import type { Review } from "./review.js";

/** Undefined before the first round is over, and at the end. `price` is what a row has cost so far. */
export function expectationOf({ state, progress }: Review, price?: number | null): string | undefined {
  const step = state.steps.findLast(({ target, outlook }) => outlook && target === progress.target?.name);
  const [own, ...others] = (step?.outlook ?? []).map(([goal, rows]) => {
    const all = Math.max(rows, state.labels.size);
    return [goal, `${counted(roughly(all), "row")}${price ? ` (${dollars(roughly(all * price))})` : ""}`];
  });
  if (!own) return undefined;
  const rest = others.map(([goal, amount]) => `${goal} about ${amount}`).join(", and ");
  return `From the labels so far, ${own[0]} takes about ${own[1]} in all${rest && `; ${rest}`}.`;
}
