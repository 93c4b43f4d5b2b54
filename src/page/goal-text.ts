import type { Goal } from "../review/targets/table.js";
import { percent } from "../util/format.js";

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
