import { inputError, option, quote } from "../../core/errors.js";
import { verdictOf } from "../../core/labelled.js";
import { findLabel } from "../../core/labels.js";
import { someOf } from "../../util/format.js";
import { isObject } from "../../util/json.js";
import { defined } from "../../util/lists.js";
import { type Beliefs, type Believe, createBeliefs } from "../beliefs.js";
import type { Job } from "../job.js";
import { withLikely } from "../likely.js";
import type { Step } from "../state.js";
import { errorTarget } from "./error.js";
import { marginTarget } from "./margin.js";
import { recallTarget } from "./recall.js";
import type { Lesson, Target } from "./target.js";

/** What the user wants certified: one of the first three at least. */
export interface Goal {
  /** The share of the finished rows that may be wrong. */
  maxError?: number;
  /** For some labels, the share of the rows with that label which must be found. */
  minRecall?: Record<string, number>;
  /** Each label's share must be known to within this, in each group. */
  margin?: number;
  /** The chance, over the review's draws, that all of it holds. By default, 0.9. */
  certainty: number;
}

export function hasGoal({ maxError, minRecall, margin }: Partial<Goal>): boolean {
  return (maxError ?? minRecall ?? margin) !== undefined;
}

export function toGoal({ maxError, minRecall, margin, certainty = 0.9 }: Partial<Goal>): Goal {
  if (!hasGoal({ maxError, minRecall, margin }))
    throw inputError(`Say what to certify, with ${option("maxError")}, ${option("minRecall")} or ${option("margin")}.`);
  const isShare = (value: unknown, test: (share: number) => boolean) => typeof value === "number" && test(value);
  if (maxError !== undefined && !isShare(maxError, (share) => share >= 0 && share < 1))
    throw inputError(`${option("maxError")} must be at least 0 and below 1, as in 0.05.`);
  const recalls = isObject(minRecall) ? Object.values(minRecall) : [];
  if (
    minRecall !== undefined &&
    !(recalls.length > 0 && recalls.every((one) => isShare(one, (share) => share > 0 && share <= 1)))
  )
    throw inputError(`${option("minRecall")} gives each label a share above 0 and at most 1, such as 0.9.`);
  if (margin !== undefined && !isShare(margin, (share) => share > 0 && share < 0.5))
    throw inputError(`${option("margin")} must be above 0 and below 0.5, as in 0.03.`);
  if (!(certainty >= 0.5 && certainty < 1)) throw inputError("The certainty must be at least 50% and below 100%.");
  return defined({ maxError, minRecall, margin, certainty });
}

/** They are worked on in this order, so that each has the labels of those before it. They share the risk equally. */
export function targetsFor(job: Job, goal: Goal): Target[] {
  const { maxError, margin, minRecall = {} } = goal;
  const recalls = Object.entries(minRecall).sort(([a], [b]) => (a < b ? -1 : 1));
  const count = recalls.length + [maxError, margin].filter((one) => one !== undefined).length;
  const certainty = count === 1 ? goal.certainty : 1 - (1 - goal.certainty) / count;
  if (!job.classes && (recalls.length > 0 || margin !== undefined))
    throw inputError(
      `${option(recalls.length > 0 ? "minRecall" : "margin")} needs one label for each row, from a list that all rows share. Give the list with ${option("labels")}.`,
    );
  const keys = recalls.map(([name]) => keyOfLabel(job, name));
  return [
    recalls.map(([name, share], place) => recallTarget(job, { label: keys[place] ?? name, name, share, certainty })),
    maxError === undefined ? [] : errorTarget(job, { maxError, certainty }, keys),
    margin === undefined ? [] : marginTarget(job, margin, certainty),
  ].flat();
}

function keyOfLabel({ classes = [] }: Job, name: string): string {
  // The key of yes is true.
  const key = findLabel(name, classes) ?? classes.find((one) => one === String(verdictOf(name)));
  if (key !== undefined) return key;
  throw inputError(
    `${quote(name)} is not one of the labels, which are ${someOf(classes, 12)}. If the model never gave it, list them all with ${option("labels")}.`,
  );
}

/** Gives the step that follows a lesson. */
export type Planner = (lesson: Lesson) => Promise<Step>;

export function createPlanner(targets: Target[], believe: Believe): Planner {
  return async (lesson) => {
    let beliefs: Beliefs | undefined;
    const noting: Believe = async (taught) => {
      beliefs = await believe(taught);
      return beliefs;
    };
    const step = lesson.step ?? (await targets.find(({ name }) => name === lesson.target)?.plan?.(lesson, noting));
    if (!step) throw new Error(`The target ${lesson.target} plans no steps.`);
    return beliefs ? withLikely(step, beliefs, lesson.taught) : step;
  };
}

/** The learner is made when it is first asked, since a review that is past its learning needs none. */
export function plannerFor(job: Job, targets: Target[]): Planner {
  let believe: Believe | undefined;
  return createPlanner(targets, (taught) => {
    believe ??= createBeliefs(job);
    return believe(taught);
  });
}
