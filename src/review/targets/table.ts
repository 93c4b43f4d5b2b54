import { inputError, option } from "../../core/errors.js";
import { type Believe, createBeliefs } from "../beliefs.js";
import type { Job } from "../job.js";
import type { Step } from "../state.js";
import { errorTarget } from "./error.js";
import type { Lesson, Target } from "./target.js";

/** What the user wants certified. */
export interface Goal {
  /** The share of the finished rows that may be wrong. */
  maxError: number;
  /** The chance, over the review's draws, that all of it holds. */
  certainty: number;
}

export function hasGoal({ maxError }: Partial<Goal>): boolean {
  return maxError !== undefined;
}

export function toGoal({ maxError, certainty = 0.9 }: Partial<Goal>): Goal {
  if (!(typeof maxError === "number" && maxError >= 0 && maxError < 1))
    throw inputError(`${option("maxError")} must be at least 0 and below 1, as in 0.05.`);
  if (!(certainty >= 0.5 && certainty < 1)) throw inputError("The certainty must be at least 50% and below 100%.");
  return { maxError, certainty };
}

/** They are worked on in this order. */
export function targetsFor(job: Job, goal: Goal): Target[] {
  return [errorTarget(job, goal)];
}

/** Gives the step that follows a lesson. */
export type Planner = (lesson: Lesson) => Promise<Step>;

export function createPlanner(targets: Target[], believe: Believe): Planner {
  return async (lesson) => {
    const target = targets.find(({ name }) => name === lesson.target);
    if (!target?.plan) throw new Error(`The target ${lesson.target} plans no steps.`);
    return target.plan(lesson, believe);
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
