import type { Question } from "../core/question.js";
import { extractNumber, extractQuantity } from "../parse/number.js";
import { parseNumber } from "../parse/numerals.js";
import { display } from "../util/json.js";
import type { AnswerType } from "./answer-type.js";
import { replyWith } from "./answer-type.js";

const taskOf = ({ instruction = "", text }: Question) => `${instruction} ${text}`;

export const NUMBER: AnswerType = {
  format: (asking) => replyWith(asking.prompts.numberForm, asking),
  candidates: { form: (prompts) => prompts.numberCandidate, parse: parseNumber },
  fromReply: (text, shown, question) => extractQuantity(text, taskOf(question), shown.question)?.value,
  unitIn: (text, question) => extractQuantity(text, taskOf(question))?.unit,
  fromUser(value) {
    // A spreadsheet in many languages saves 3.5 as 3,5, which in a cell of its own is no list.
    const text = display(value)
      .trim()
      .replace(/^(-?\d+),(\d{1,2}|\d{4,})$/, "$1.$2");
    return Number.isFinite(value) ? value : (parseNumber(text) ?? extractNumber(text));
  },
  expected: "a number",
  grading: "number",
  // The prompt asks for the number alone, so a bare one is taken to be in the other's unit.
  isRight: (answer, { right, rightUnits = [], unit }) =>
    right.some(
      (value, place) =>
        Math.abs(Number(answer) - Number(value)) <= 1e-9 * Math.abs(Number(value)) &&
        (!unit || (rightUnits[place] ?? unit) === unit),
    ),
};
