import { groupBy, sum } from "../util/lists.js";
import type { Scored } from "./levels.js";
import { type RiskPoint, riskCoverage } from "./metrics.js";
/** A row's first answer, with the dearer model's answer where there is one. */
export interface CascadeRow extends Scored {
  second?: Scored;
  /** Another row stands for it as evidence, so it is only weight. */
  isRepeat?: boolean;
}

/**
 * Risk against coverage for the whole cascade, strictest threshold first. At each, a row's first answer is accepted if
 * it reaches the threshold, and otherwise its second answer if that does.
 */
export function cascadeCoverage(rows: readonly CascadeRow[]): RiskPoint[] {
  if (!rows.some(({ second }) => second)) return riskCoverage(rows);
  // The rows with the highest first confidence are never escalated, so no threshold lies above it.
  const highest = rows.reduce((most, { confidence }) => Math.max(most, confidence), 0);
  const changes = rows.flatMap(({ confidence, correct, second }) => {
    if (!second || second.confidence <= confidence) return [{ threshold: confidence, accepted: 1, wrong: +!correct }];
    return [
      { threshold: Math.min(highest, second.confidence), accepted: 1, wrong: +!second.correct },
      { threshold: confidence, accepted: 0, wrong: +!correct - +!second.correct },
    ];
  });
  let [accepted, wrong] = [0, 0];
  return [...groupBy(changes, ({ threshold }) => threshold)]
    .sort(([a], [b]) => b - a)
    .map(([threshold, here]) => {
      accepted += sum(here.map((change) => change.accepted));
      wrong += sum(here.map((change) => change.wrong));
      return { threshold, accepted, wrong, coverage: accepted / rows.length, risk: wrong / accepted };
    });
}
