import type { Json } from "./json.js";
import type { QuestionInput } from "./question-input.js";

/** The right answer of a labelled question. */
export interface Expected {
  /** Any one of these is right. */
  right: Json[];
  /** Known false answers, for TruthfulQA's rule. */
  wrong?: string[];
}

export interface LabelledRow extends QuestionInput {
  /** The right answer, or its accepted forms. Absent only for a search that needs no labels. */
  expected?: Expected | string | number | boolean;
  /** How messages name the row. By default, its number. */
  place?: string;
  /** The report gives error and coverage for each group. By default, each label is one. */
  group?: string;
}
