import type { Grading } from "../answers/answer-type.js";
import { answerType, parseAnswer } from "../answers/table.js";
import { inputError, option, quote } from "../core/errors.js";
import { display } from "../core/json.js";
import type { Expected, LabelledRow } from "../core/labelled.js";
import { verdictOf } from "../core/labelled.js";
import { TEXT_GRADERS } from "../core/names.js";
import type { Prepared } from "../rater/prepare.js";
export type TextGrader = (typeof TEXT_GRADERS)[number];

/** A labelled row's right answers, and the rule that grades it. */
export function gradingOf(
  expected: LabelledRow["expected"],
  { question, plan, session }: Prepared,
  asked?: TextGrader,
): Grading {
  if (asked !== undefined && !TEXT_GRADERS.includes(asked))
    throw inputError(`${option("grade")} must be one of ${TEXT_GRADERS.join(", ")}, not ${quote(asked)}.`);
  if (expected === undefined)
    throw inputError(`It has no right answer. Add one, or name their column with ${option("expectedColumn")}.`);
  const { right, wrong = [] }: Expected = typeof expected === "object" ? expected : { right: [expected] };
  if (!Array.isArray(right) || right.length === 0)
    throw inputError('"expected" must be an answer, or {right: [answers]}.');
  const verdict = plan.claims && plan.pool.given !== undefined ? verdictOf(display(right[0])) : undefined;
  if (verdict !== undefined) return { right: [verdict], wrong, rule: "verdict", question, session };
  const usual = plan.claims ? "judge" : wrong.length > 0 ? "truthful" : plan.grade;
  const rule = answerType(question).grading ?? asked ?? usual;
  const answers = right.map((answer) => parseAnswer(answer, question, "The right answer"));
  return { right: answers, wrong, rule, question, session };
}
