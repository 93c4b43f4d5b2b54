import type { Json } from "../util/json.js";
import { labelKey } from "./labels.js";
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
  expected?: Expected | Exclude<Json, null>;
  /** How messages name the row. By default, its number. */
  place?: string;
  /** The report gives error and coverage for each group. By default, each label is one. */
  group?: string;
  /** Who gave the right answer. A certificate names them. */
  labelledBy?: string;
  /** It was drawn at random and got no label, so any answer counts as wrong. */
  isSkipped?: boolean;
}

const VERDICTS = {
  right: /^(?:1|true|yes|y|t|right|correct|supported|wahr|vrai|verdadero)$/i,
  wrong: /^(?:0|false|no|n|f|wrong|incorrect|unsupported|falsch|faux|falso)$/i,
};

/** A person's verdict on an answer. Undefined if the text is none. */
export function verdictOf(text: string): boolean | undefined {
  const key = labelKey(text);
  return VERDICTS.right.test(key) || (VERDICTS.wrong.test(key) ? false : undefined);
}
