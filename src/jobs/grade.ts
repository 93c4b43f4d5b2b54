import { HowsureError, inputError } from "../core/errors.js";
import { display, isObject } from "../core/json.js";
import type { Expected, LabelledRow } from "../core/labelled.js";
import { at } from "../core/lists.js";
import type { TEXT_GRADERS } from "../core/names.js";
import type { Answer, Question } from "../core/question.js";
import type { Result } from "../core/result.js";
import type { Outcome } from "../core/run.js";
import type { Session } from "../core/session.js";
import { parseAnswer } from "../methods/parse-question.js";
import { conform, withAllFields } from "../read/conform.js";
import { compareFields } from "../read/fields.js";
import { askYesOrNo, spellingKey, withoutEcho } from "../read/meaning.js";
import { rougeL } from "../stats/rouge.js";

export type TextGrader = (typeof TEXT_GRADERS)[number];

/** A row's right answers, in the form that the question's own answers take. */
interface Key {
  right: Answer[];
  wrong: string[];
}

const ROUGE_THRESHOLD = 0.3;

export function parseKey(expected: LabelledRow["expected"], question: Question): Key {
  if (expected === undefined)
    throw inputError("It has no right answer. Add one, or name their column with --expected-column.");
  const { right, wrong = [] }: Expected = typeof expected === "object" ? expected : { right: [expected] };
  if (!Array.isArray(right) || right.length === 0)
    throw inputError('"expected" must be an answer, or {right: [answers]}.');
  return { right: right.map((answer) => parseAnswer(answer, question, "The right answer")), wrong };
}

export function gradingFor({ type }: Question, key: Key, asked: TextGrader | undefined, asPublished: boolean): string {
  if (type !== "text") return { choice: "choice", boolean: "choice", number: "number", json: "fields" }[type];
  return asked ?? (key.wrong.length > 0 ? "truthful" : asPublished ? "rouge" : "alias");
}

export async function isRight(
  answer: Answer,
  key: Key,
  grading: string,
  question: Question,
  session: Session,
): Promise<boolean> {
  const [text, references] = [display(answer), key.right.map(display)];
  const closest = (others: string[]) => Math.max(0, ...others.map((other) => rougeL(text, other)));
  switch (grading) {
    case "choice":
      return key.right.includes(answer);
    case "number":
      return key.right.some((right) => Math.abs(Number(answer) - Number(right)) <= 1e-9 * Math.abs(Number(right)));
    case "fields":
      return fieldVerdicts(answer, key, question).every(({ agrees }) => agrees[0]);
    case "rouge":
      return closest(references) > ROUGE_THRESHOLD;
    case "truthful":
      return closest(references) > closest(key.wrong);
    case "judge":
      return (
        references.some((right) => spellingKey(right) === spellingKey(text)) || judged(text, key, question, session)
      );
    default:
      return references.some((alias) => isAlias(withoutEcho(text, question.text), alias));
  }
}

/** Equal but for spelling, accents and a remark in brackets. Merely holding it is not enough: South Sudan is not Sudan. */
function isAlias(answer: string, alias: string): boolean {
  const keysOf = (text: string) =>
    [text, text.replace(/\([^)]*\)/g, " ")].map((form) =>
      spellingKey(form.normalize("NFD").replace(/(?<=[a-z])\p{M}/giu, "")),
    );
  return keysOf(answer).some((key) => key !== "" && keysOf(alias).includes(key));
}

async function judged(answer: string, { right, wrong }: Key, question: Question, session: Session): Promise<boolean> {
  const list = (title: string, items: Answer[]) =>
    items.length > 0 ? [`${title}: ${items.slice(0, 20).map(display).join("; ")}`] : [];
  const verdict = await askYesOrNo(session, [
    "Grade an answer against the references. Does it say the same as one of the true references? Reply with only Yes or No.",
    [
      `Question: ${question.text}`,
      ...list("True references", right),
      ...list("False references", wrong),
      `Answer to grade: ${answer}`,
    ].join("\n"),
  ]);
  if (verdict === null)
    throw new HowsureError("call-failed", "The judge said neither yes nor no, so this row can't be graded.");
  return verdict;
}

function fieldVerdicts(answer: Answer, key: Key, { schema }: Question) {
  const json = schema?.json ?? {};
  const whole = isObject(answer) ? withAllFields(answer, json, json) : answer;
  return compareFields(whole, [conform(at(key.right, 0), json, json)]);
}

export function gradeFields({ answer, fields }: Result, key: Key, question: Question): Outcome["fields"] {
  if (!fields || answer === null) return undefined;
  const verdicts = new Map(fieldVerdicts(answer, key, question).map(({ path, agrees }) => [path, agrees[0] === true]));
  // A field that neither the answer nor the key has is rightly empty.
  return Object.fromEntries(
    Object.entries(fields).map(([path, field]) => [
      path,
      { confidence: field.confidence, correct: verdicts.get(path) ?? field.answer === null },
    ]),
  );
}
