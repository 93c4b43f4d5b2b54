import type { StopRule } from "../core/method.js";
import { meetsStop } from "../pool/mean.js";
import { replay } from "../records/replay.js";
import type { GradedAnswer } from "../records/run.js";
import type { Scored } from "../stats/levels.js";
import { aurc } from "../stats/metrics.js";
import { at, maxBy, mean, range, standardError } from "../util/lists.js";

export interface CheckedStop {
  rule: StopRule;
  /** For one question, with the rule and without. */
  readings: number;
  allReadings: number;
  /** How much the rule raised each on these rows. */
  brierLoss: number;
  riskLoss: number;
}

const CONFIDENCES = [0.99, 0.95, 0.9, 0.8];
/** The most that a stop may add to the mean risk, and to the Brier score with one standard error on top. */
const TOLERANCE = 0.005;
/** A stop does its harm on wrong answers, so it can't be shown to be safe on rows with fewer than this. */
const FEWEST_MISTAKES = 5;

/** The rule that saves most readings and costs next to nothing on these outcomes, which were read in full. */
export function findStop(outcomes: GradedAnswer[]): CheckedStop | undefined {
  const courses = outcomes.map(courseOf);
  const sizes = courses.map(({ length }) => length - 1);
  const full = courses.map((course) => at(course, course.length - 1));
  if (full.filter(({ correct }) => !correct).length < FEWEST_MISTAKES) return undefined;
  // One vote always agrees with itself.
  const hasVotes = outcomes.some(({ variants = [] }) => variants.some(({ reading }) => reading.length === 1));
  const rules = range(Math.max(...sizes))
    .slice(hasVotes ? 2 : 1)
    .flatMap((after) => CONFIDENCES.map((confidence) => ({ after, confidence })));
  const safe = rules.flatMap((rule) => {
    const counts = courses.map((course) => readingsUntil(rule, course));
    const stopped = courses.map((course, row) => at(course, at(counts, row)));
    const losses = stopped.map((row, index) => squaredError(row) - squaredError(at(full, index)));
    const [brierLoss, riskLoss] = [mean(losses), aurc(stopped) - aurc(full)];
    const holds = brierLoss + standardError(losses) <= TOLERANCE && riskLoss <= TOLERANCE;
    const [readings, allReadings] = [mean(counts), mean(sizes)];
    return holds && readings < allReadings ? [{ rule, readings, allReadings, brierLoss, riskLoss }] : [];
  });
  return maxBy(safe, ({ readings }) => -readings);
}

/** The row as it stands after no reading, after one, and so on up to all of them. */
export function courseOf(outcome: GradedAnswer): Scored[] {
  return range((outcome.variants?.length ?? 0) + 1).map((to) => replay(outcome, { to }));
}

export function readingsUntil(rule: StopRule, course: Scored[]): number {
  const count = course.findIndex(({ confidence }, readings) => meetsStop(rule, readings, confidence));
  return count < 0 ? course.length - 1 : count;
}

function squaredError({ confidence, correct }: Scored): number {
  return (confidence - +correct) ** 2;
}
