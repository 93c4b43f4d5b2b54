import type { Grading } from "../answers/answer-type.js";
import { answerType, parseAnswer } from "../answers/table.js";
import { inputError, option, quote } from "../core/errors.js";
import { display, isObject, type Json } from "../core/json.js";
import type { Expected, LabelledRow } from "../core/labelled.js";
import { verdictOf } from "../core/labelled.js";
import { TEXT_GRADERS } from "../core/names.js";
export type TextGrader = (typeof TEXT_GRADERS)[number];

/** What the rule for a row depends on. */
export interface GradedQuestion extends Pick<Grading, "question" | "session"> {
  /** The answer was there before its label, which may then be a verdict on it. */
  hasAnswer: boolean;
  /** How free text is graded, unless the user says. */
  usualRule: TextGrader;
}

/** An object is the right answer itself, as with a schema, unless it lists the right answers. */
function expectedOf(expected: NonNullable<LabelledRow["expected"]>): Expected {
  const lists = isObject(expected) && Array.isArray(expected.right);
  const isExpected = lists && Object.keys(expected).every((key) => key === "right" || key === "wrong");
  return isExpected ? (expected as unknown as Expected) : { right: [expected as Json] };
}

/** A labelled row's right answers, and the rule that grades it. */
export function gradingOf(
  expected: LabelledRow["expected"],
  { question, session, hasAnswer, usualRule }: GradedQuestion,
  asked?: TextGrader,
): Grading {
  if (asked !== undefined && !TEXT_GRADERS.includes(asked))
    throw inputError(`${option("grade")} must be one of ${TEXT_GRADERS.join(", ")}, not ${quote(asked)}.`);
  if (expected === undefined)
    throw inputError(`It has no right answer. Add one, or name their column with ${option("expectedColumn")}.`);
  const { right, wrong = [] } = expectedOf(expected);
  if (right.length === 0) throw inputError('"expected" must be an answer, or {right: [answers]}.');
  const verdict = question.type === "long" && hasAnswer ? verdictOf(display(right[0])) : undefined;
  if (verdict !== undefined) return { right: [verdict], wrong, rule: "verdict", question, session };
  const usual = question.type === "long" ? "judge" : wrong.length > 0 ? "truthful" : usualRule;
  const rule = answerType(question).grading ?? asked ?? usual;
  const answers = right.map((answer) => parseAnswer(answer, question, "The right answer"));
  const rightUnits = right.map((answer) => answerType(question).unitIn?.(display(answer), question));
  return { right: answers, rightUnits, wrong, rule, question, session };
}
