import type { Expected } from "../core/labelled.js";
import type { QuestionInput } from "../core/question-input.js";
import type { Reading, Result } from "../core/result.js";
import type { StoredCentres } from "../profiles/ranking.js";
import type { Setup } from "./setup.js";

/** The part of a result that is kept wherever a record is stored. */
export type KeptResult = Pick<
  Result,
  | "answer"
  | "confidence"
  | "rawConfidence"
  | "decision"
  | "fields"
  | "escalated"
  | "plain"
  | "confidenceUnread"
  | "unit"
>;

export interface ModelReading {
  model: string;
  reading: Reading;
}

/** A row's place in a random draw. Every place before the last labelled one must be accounted for. */
export interface Draw {
  id: string;
  /** From 1. */
  place: number;
  /** A review has come this far, so the row counts even without a label. */
  isReached?: boolean;
}

/** What a person said of a row: its right answer, whether the model's answer is right, or both. */
export interface Label {
  expected?: Expected;
  verdict?: boolean;
  /** The answer was changed by hand, so what the model said is lost, and counts as wrong. */
  isCorrected?: boolean;
  /** With a verdict on tool calls: whether each of their arguments is right. */
  fields?: Record<string, boolean>;
}

/** One question and all that became of it. A rater makes one, and files and stores hold them. */
export interface RowRecord<R extends KeptResult = KeptResult> {
  /** The id that its result had, if a service recorded it. */
  id?: string;
  question: QuestionInput;
  /** Absent if its calls failed, or if it was never asked. */
  result?: R;
  /** Why there is no result. */
  error?: string;
  /** What each model said. */
  readings: ModelReading[];
  /** How it was scored. Absent where another tool did that. */
  setup?: Setup;
  /** The `questionPrint` of the question as it was asked, where a stored row may no longer show all of that. */
  print?: string;
  /** How messages name it. */
  place?: string;
  /** What it shares with other rows, such as a document or a customer. */
  group?: string;
  draw?: Draw;
  /** A review chose which rows to read, so its label counts only as part of a draw. */
  needsDraw?: boolean;
  /** Who gave its label. */
  labelledBy?: string;
  /** The centres of the rows that its draw left out. Null if those said nothing. */
  centres?: StoredCentres | null;
  label?: Label;
}

/** A record that comes straight from a rater, with its whole result. */
export interface Rated extends RowRecord<Result> {
  result: Result;
  setup: Setup;
}

/** The score before any calibration, which is what a guarantee is about. */
export function rawScoreOf({ rawConfidence, confidence }: KeptResult): number {
  return rawConfidence ?? confidence;
}
