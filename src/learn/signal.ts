import type { Prior } from "../stats/choice.js";

/** Labels are numbers from 0. This stands for none. */
export const NONE = -1;

/** What is known in one round. */
export interface Lesson {
  /** How many labels there are. */
  count: number;
  /** For each row, the reviewer's label. */
  given: Int32Array;
}

/** How much speaks for a row having a label. It never rests on that row's own. */
export type Score = (row: number, label: number) => number;

export interface Signal extends Prior {
  score: Score;
  /** Its values have no scale of their own, so they are divided by how much they differ within a row. */
  isScaled?: boolean;
}

/** How much each label got. */
export type Votes = Map<number, number>;

export function vote(votes: Votes, label: number, weight: number): void {
  votes.set(label, (votes.get(label) ?? 0) + weight);
}
