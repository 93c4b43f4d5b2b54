import type { Estimate } from "../../stats/stratified.js";
import type { Believe, Taught } from "../beliefs.js";
import type { State, Step } from "../state.js";

export type Phase = "learn" | "check" | "finish" | "done";

export interface Progress {
  phase: Phase;
  /** The rows that are sure to need a label, in order. Before the end, none means that the next step must be planned. */
  due: number[];
  /** Once it is done: whether the target is met. Only skips and slips can keep it from that. */
  isMet?: boolean;
}

/** All that a target's next step depends on, besides the job. */
export interface Lesson {
  target: string;
  taught: Taught;
  /** The rows that are labelled, or in a round already. */
  taken: number[];
  rounds: number;
  /** How many mistakes the last rounds turned up, for each one that was expected. */
  surprise?: number;
  /** How many rows were skipped. */
  skips?: number;
  /** The step itself, where it needs no learner. */
  step?: Step;
}

/** One label's share of the rows. */
export interface Share {
  label: string;
  /** In the finished rows. */
  share: number;
  /** Of its true share, which corrects for the mistakes that are still in them. */
  estimate: number;
  /** Its true share is between these, with the stated certainty. */
  low: number;
  high: number;
  /** In the model's own answers. */
  modelShare: number;
}

/** A label's share in one group, less its share in another. */
export interface Difference extends Estimate {
  label: string;
  group: string;
  minus: string;
}

/** The figures that targets give. */
export interface Figures {
  /** Where the answers are labels, once the review is complete. */
  shares: Share[];
  groups?: { group: string; shares: Share[] }[];
  differences?: Difference[];
  /** For each label whose recall was asked for, how many rows were confirmed to have it. */
  found?: Record<string, number>;
}

/** What a target has found. */
export interface Finding extends Partial<Figures> {
  /** What is certified, in words that can follow "With 90% certainty,". */
  claim?: string;
  /** Or why nothing is, as a sentence. */
  refusal?: string;
  /** A sentence on what the claim doesn't cover. */
  caveat?: string;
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
  /** An estimate of how many more rows must be read, once there is something to base it on. */
  rowsLeft(state: State, progress: Progress): number | undefined;
  /** The lesson for its next step, once that is due. */
  lesson?(state: State): Lesson | undefined;
  /** It may run on another thread, so it knows of the labels only through its lesson. */
  plan?(lesson: Lesson, believe: Believe): Promise<Step>;
  /** The name of the random draw that chose this row, if one did. */
  drawOf(state: State, row: number): string | undefined;
  drawn?(state: State): Drawn | undefined;
  /** A few words on how far it has come. */
  status?(state: State): string;
  /** What the user should know early, such as that it will take nearly every row. */
  notices?(state: State): string[];
  finding?(state: State, progress: Progress): Finding;
}
