import type { Policy } from "../core/method.js";
import { OPERATIONS } from "../core/names.js";
import type { Dimension } from "../stats/parzen.js";
import { at, range } from "../util/lists.js";

/** The magnitudes that the paper searches. */
export const MAGNITUDES = [0.1, 0.2, 0.3];
export const AUTOAUGMENT = { trials: 50, policies: 4, steps: 2, pooled: 3 };

/** For each step of each policy: an operation, a probability and a magnitude. */
export const POLICY_SPACE: Dimension[] = range(AUTOAUGMENT.policies * AUTOAUGMENT.steps).flatMap(() => [
  OPERATIONS.length,
  "unit",
  MAGNITUDES.length,
]);

export function toPolicies(point: number[]): Policy[] {
  return range(AUTOAUGMENT.policies).map((policy) =>
    range(AUTOAUGMENT.steps).map((step) => {
      const start = (policy * AUTOAUGMENT.steps + step) * 3;
      return {
        operation: at(OPERATIONS, at(point, start)),
        probability: Number(at(point, start + 1).toFixed(2)),
        magnitude: at(MAGNITUDES, at(point, start + 2)),
      };
    }),
  );
}
