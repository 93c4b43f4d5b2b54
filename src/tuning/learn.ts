// Whether learned weights beat the plain score, by cross-validation within the rows that they learn from.

import type { Weights } from "../profiles/ranking.js";
import { isRight, type Rankable, reranked } from "../records/ranked-rows.js";
import { isTested, type Tested } from "../records/test-rows.js";
import type { Candidate } from "../similar/ranking.js";
import { calibrate, fitIsotonic, fitPlatt } from "../stats/calibrate.js";
import { type Scored, toLevels } from "../stats/levels.js";
import { canonicalJson } from "../util/json.js";
import { at, maxBy, mean, range, standardError } from "../util/lists.js";
import { fitWeights } from "./weights.js";

export interface Lesson {
  row: Rankable;
  candidates: Candidate[];
}

interface Learned {
  weights: Weights;
  /** Each lesson as it is scored by weights that never saw it. */
  heldOut: Map<Lesson, Tested>;
}

const FEWEST_LESSONS = 50;
const FOLDS = 5;
/** A gain below this, about that of a third of a point of accuracy, is not worth having. */
const LEAST_GAIN = 0.002;
/** Weights that put this share of the answers right do more than rank, and one standard error is enough for them. */
const MORE_ACCURATE = 0.02;

/**
 * What acting on a score earns, averaged over every price that a mistake might have. Unlike the Brier score, it also
 * rewards a right answer in the place of one that was known to be wrong.
 */
const worth = ({ confidence, correct }: Scored) => +correct * confidence - confidence ** 2 / 2;

/** Each item, as judged by what `fit` makes of the other folds. */
function crossed<T, R>(items: T[], fit: (others: T[]) => (item: T) => R): R[] {
  const judges = range(FOLDS).map((fold) => fit(items.filter((_, index) => index % FOLDS !== fold)));
  return items.map((item, index) => at(judges, index % FOLDS)(item));
}

/** The plain score at its best, so that weights get no credit for what a calibrator does. */
function plainWorths(lessons: Lesson[]): number[] {
  const rows = lessons.map(({ row, candidates }) => reranked(row, candidates) as Tested);
  const calibrated = [() => null, fitPlatt, fitIsotonic].map((fit) =>
    crossed(rows, (others) => {
      const calibrator = fit(toLevels(others));
      return (row) => worth({ ...row, confidence: calibrate(calibrator, row.confidence) });
    }),
  );
  return maxBy(calibrated, mean) ?? [];
}

/** The lessons must be in random order. Undefined unless the gain of a better order passes `doubt` standard errors. */
export function learnWeights(all: Lesson[], { sharesAnswers, doubt }: { sharesAnswers: boolean; doubt: number }) {
  const lessons = all.filter(({ row, candidates }) => isTested(row) && !row.confidenceUnread && candidates.length > 0);
  if (lessons.length < FEWEST_LESSONS) return undefined;
  const fit = (some: Lesson[], byAnswer: boolean) =>
    fitWeights(
      some.map(({ row, candidates }) => ({ candidates, right: candidates.map(({ answer }) => isRight(row, answer)) })),
      byAnswer,
    );
  // Rows that all have one right answer are no sample of a task with several, and would teach to trust only that one.
  const isMixed = new Set(lessons.flatMap(({ row }) => row.rightAnswers ?? []).map(canonicalJson)).size > 1;
  const tries = (sharesAnswers && isMixed ? [false, true] : [false]).map((byAnswer) => {
    const rows = crossed(lessons, (others) => {
      const weights = fit(others, byAnswer);
      return ({ row, candidates }) => reranked(row, candidates, weights) as Tested;
    });
    return { byAnswer, rows };
  });
  const { byAnswer, rows } = maxBy(tries, (one) => mean(one.rows.map(worth))) ?? at(tries, 0);
  // One confidence alone can only be calibrated, and keeps its order.
  const { voices } = at(at(lessons, 0).candidates, 0);
  if (!byAnswer && voices.length === 1 && lessons.every(({ candidates }) => !candidates[0]?.lift)) return undefined;
  const gains = plainWorths(lessons).map((plain, index) => worth(at(rows, index)) - plain);
  const righted = mean(
    lessons.map(({ row }, index) => +at(rows, index).correct - +isRight(row, row.plain?.answer ?? null)),
  );
  const errors = righted >= MORE_ACCURATE ? 1 : doubt;
  if (!(mean(gains) - errors * standardError(gains) > LEAST_GAIN)) return undefined;
  const heldOut = new Map(lessons.map((lesson, index) => [lesson, at(rows, index)]));
  return { weights: fit(lessons, byAnswer), heldOut } satisfies Learned;
}
