import type { Question } from "../core/question.js";
import { extractNumber, extractQuantity } from "../parse/number.js";
import { parseNumber } from "../parse/numerals.js";
import { display, type Json } from "../util/json.js";
import { keepingLast } from "../util/last-result.js";
import { type AnswerType, replyWith } from "./answer-type.js";

const taskOf = ({ instruction = "", text }: Question) => `${instruction} ${text}`;
/** A reply's number and its unit are asked for one after the other. */
const quantityOf = keepingLast((text: string, task: string, input: string) => extractQuantity(text, task, input));

export const NUMBER: AnswerType = {
  format: (asking) => replyWith(asking.prompts.numberForm, asking),
  candidates: { form: (prompts) => prompts.numberCandidate, parse: parseNumber },
  fromReply: (text, shown, question) => quantityOf(text, taskOf(question), shown.question)?.value,
  unitIn: (text, question, input = "") => quantityOf(text, taskOf(question), input)?.unit,
  fromUser(value) {
    // A spreadsheet in many languages saves 3.5 as 3,5, which in a cell of its own is no list.
    const text = display(value)
      .trim()
      .replace(/^(-?\d+),(\d{1,2}|\d{4,})$/, "$1.$2");
    return Number.isFinite(value) ? value : (parseNumber(text) ?? extractNumber(text));
  },
  expected: "a number",
  grading: "number",
  isRight: (answer, { right, rightUnits = [], unit }) =>
    right.some((value, place) => agree([answer, unit], [value, rightUnits[place]])),
};

type Quantity = [value: unknown, unit?: string];

/** The prompt asks for the number alone, so a bare one is taken to be in the other's unit. */
function agree([answer, unit]: Quantity, [right, rightUnit]: Quantity): boolean {
  const isClose = Math.abs(Number(answer) - Number(right)) <= 1e-9 * Math.abs(Number(right));
  return isClose && (!unit || (rightUnit ?? unit) === unit);
}

/** Whether two numbers are the same, as users wrote them. */
export function isSameQuantity(answer: Json, right: Json): boolean {
  const read = (one: Json): Quantity => [
    NUMBER.fromUser(one, []) ?? Number.NaN,
    extractQuantity(display(one), "")?.unit,
  ];
  return agree(read(answer), read(right));
}
