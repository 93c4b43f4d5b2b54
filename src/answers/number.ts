import { display } from "../core/json.js";
import { extractNumber } from "../parse/number.js";
import { parseNumber } from "../parse/numerals.js";
import type { AnswerType } from "./answer-type.js";
import { replyWith } from "./answer-type.js";
export const NUMBER: AnswerType = {
  // Synonyms are left out because they need WordNet's file, which a serverless bundle lacks.
  auto: { vary: ["delete", "template"], magnitude: 0.1, englishOnly: true },
  rivals: { sampling: { name: "sampling" }, "sampling, short": { name: "sampling", reasoning: false } },
  format: (asking) => replyWith(asking.prompts.numberForm, asking),
  candidates: { form: (prompts) => prompts.numberCandidate, parse: parseNumber },
  fromReply: (text, _, { instruction = "", text: question }) =>
    extractNumber(text, `${instruction} ${question}`) ?? undefined,
  fromUser: (value) =>
    Number.isFinite(value) ? value : (parseNumber(display(value)) ?? extractNumber(display(value))),
  expected: "a number",
  grading: "number",
  isRight: (answer, { right }) =>
    right.some((value) => Math.abs(Number(answer) - Number(value)) <= 1e-9 * Math.abs(Number(value))),
};
