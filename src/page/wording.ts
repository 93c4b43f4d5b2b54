import type { Goal } from "../review/targets/table.js";
import type { Estimate } from "../stats/stratified.js";
import { percent } from "../util/format.js";

/** The ends are rounded outward, so that the interval still holds. */
function endsOf({ low, high }: Estimate): number[] {
  return [Math.floor(low * 1000 + 1e-9) / 1000, Math.ceil(high * 1000 - 1e-9) / 1000];
}

export function intervalText(share: Estimate): string {
  return endsOf(share)
    .map((end) => percent(end, 1))
    .join(" to ");
}

/** A difference between two shares and its interval, in percentage points. */
export function differenceText(difference: Estimate): [estimate: string, interval: string] {
  const points = (share: number) => `${share > 0 ? "+" : ""}${(100 * share).toFixed(1)}`;
  return [`${points(difference.estimate)} points`, endsOf(difference).map(points).join(" to ")];
}

/** A goal in a few words. */
export function goalText({ maxError, minRecall = {}, margin }: Goal): string {
  return [
    Object.entries(minRecall).map(([label, share]) => `find ${percent(share, 3)} of ${label}`),
    maxError === undefined ? [] : `${percent(1 - maxError, 3)} right`,
    margin === undefined ? [] : `shares to within ${percent(margin, 3)}`,
  ]
    .flat()
    .join(", ");
}
