import type { Grading } from "../answers/answer-type.js";
import { answerType, parseAnswer } from "../answers/table.js";
import type { TextMetric } from "../compare/metric.js";
import { inputError, option, quote } from "../core/errors.js";
import { type Expected, type LabelledRow, verdictOf } from "../core/labelled.js";
import { TEXT_GRADERS } from "../core/names.js";
import { display, isObject, type Json } from "../util/json.js";

export type TextGrader = (typeof TEXT_GRADERS)[number] | TextMetric;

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
  checkGrader(asked);
  if (expected === undefined)
    throw inputError(`It has no right answer. Add one, or name their column with ${option("expectedColumn")}.`);
  const { right, wrong = [] } = expectedOf(expected);
  if (right.length === 0) throw inputError('"expected" must be an answer, or {right: [answers]}.');
  const verdict = question.type === "long" && hasAnswer ? verdictOf(display(right[0])) : undefined;
  if (verdict !== undefined) return { right: [verdict], wrong, rule: "verdict", question, session };
  const usual = question.type === "long" ? "judge" : wrong.length > 0 ? "truthful" : usualRule;
  const rule = ruleOf(answerType(question).grading ?? asked ?? usual, wrong);
  const answers = right.map((answer) => parseAnswer(answer, question, "The right answer"));
  const rightUnits = right.map((answer) => answerType(question).unitIn?.(display(answer), question));
  return { right: answers, rightUnits, wrong, ...rule, question, session };
}

function checkGrader(asked?: TextGrader): void {
  const isKnown = typeof asked === "string" ? TEXT_GRADERS.includes(asked) : typeof asked?.score === "function";
  if (asked === undefined || isKnown) return;
  const kinds = `${TEXT_GRADERS.join(", ")} or a metric, such as await bleurt("OWNER/REPO") from howsure/local`;
  throw inputError(`${option("grade")} must be one of ${kinds}, not ${quote(asked)}.`);
}

function ruleOf(grader: string | TextMetric, wrong: string[]): Pick<Grading, "rule" | "metric"> {
  if (typeof grader === "string") return { rule: grader };
  // Its scores have no fixed scale, so no threshold could stand in for the false answers.
  if (wrong.length > 0) return { rule: grader.id, metric: grader };
  throw inputError(
    `${grader.id} weighs true answers against false ones, and it has no false one. Add some, or set another ${option("grade")}.`,
  );
}
