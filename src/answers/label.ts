import { verdictOf } from "../core/labelled.js";
import { labelKey, tidyLabel } from "../core/labels.js";
import { display } from "../util/json.js";
import type { AnswerType } from "./answer-type.js";
import { TEXT } from "./text.js";

/** A spreadsheet respells true and false in one column and leaves yes and no in another. */
function keyOf(label: string): string {
  return /^\p{L}{2,}$/u.test(label) && verdictOf(label) !== undefined ? String(verdictOf(label)) : labelKey(label);
}

/** A label that another tool gave, out of a set that nobody listed. The right one may be a label that it never gave. */
export const LABEL: AnswerType = {
  format: TEXT.format,
  fromReply: () => undefined,
  fromUser: (value) => (typeof value === "object" ? undefined : tidyLabel(display(value)) || undefined),
  expected: "one label",
  grading: "choice",
  isRight: (answer, { right }) => right.some((one) => keyOf(display(one)) === keyOf(display(answer))),
};
