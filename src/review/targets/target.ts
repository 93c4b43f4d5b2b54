import type { Believe, Taught } from "../beliefs.js";
import type { State, Step } from "../state.js";

export type Phase = "learn" | "check" | "finish" | "done";

export interface Progress {
  phase: Phase;
  /** The rows that are sure to need a label, in order. Before the end, none means that the next step must be planned. */
  due: number[];
  /** Once it is done: whether the target is met. Only skipped rows can keep it from that. */
  isMet?: boolean;
}

/** All that a target's next step depends on, besides the job. */
export interface Lesson {
  target: string;
  taught: Taught;
  /** The rows that are labelled, or in a round already. */
  taken: number[];
  rounds: number;
}

/** One label's share of the rows. */
export interface Share {
  label: string;
  /** In the finished rows. */
  share: number;
  /** Its true share is between these, with the stated certainty. */
  low: number;
  high: number;
  /** In the model's own answers. */
  modelShare: number;
}

/** What a target has found. */
export interface Finding {
  sentence?: string;
  shares?: Share[];
}

/** The first places of a uniform draw from all the rows. Their labels may certify other things too, such as a profile. */
export interface Drawn {
  id: string;
  rows: number[];
}

/** What a review is for. It says which rows are due, and when the work is done. `table.ts` lists the kinds. */
export interface Target {
  /** Its steps carry this name. */
  name: string;
  progress(state: State): Progress;
  /** An estimate of how many more rows must be read. */
  rowsLeft(state: State, progress: Progress): number;
  /** The lesson for its next step, once that is due. */
  lesson?(state: State): Lesson | undefined;
  /** It may run on another thread, so it knows of the labels only through its lesson. */
  plan?(lesson: Lesson, believe: Believe): Promise<Step>;
  /** The name of the random draw that chose this row, if one did. */
  drawOf(state: State, row: number): string | undefined;
  drawn?(state: State): Drawn | undefined;
  finding?(state: State, progress: Progress): Finding;
}
