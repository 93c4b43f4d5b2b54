import { inputError, quote } from "../core/errors.js";
import type { Answer, AnswerKind, Question } from "../core/question.js";
import { display, type Json } from "../util/json.js";
import type { AnswerType } from "./answer-type.js";
import { BOOLEAN } from "./boolean.js";
import { CHOICE } from "./choice.js";
import { LABEL } from "./label.js";
import { LONG } from "./long.js";
import { MULTIPLE } from "./multiple.js";
import { NUMBER } from "./number.js";
import { SCALE } from "./scale.js";
import { STRUCTURED } from "./structured.js";
import { TEXT } from "./text.js";
import { besideTools, TOOL_CALLS } from "./tool-calls.js";

const TYPES: Record<AnswerKind, AnswerType> = {
  choice: CHOICE,
  boolean: BOOLEAN,
  number: NUMBER,
  text: TEXT,
  json: STRUCTURED,
  multiple: MULTIPLE,
  scale: SCALE,
  long: LONG,
  label: LABEL,
  calls: TOOL_CALLS,
};

export function answerType({ type, tools }: Pick<Question, "type" | "tools">): AnswerType {
  return tools && type !== "calls" ? besideTools(TYPES[type]) : TYPES[type];
}

/** An answer as a user wrote it, in the form that the question's own answers take. `what` names it in an error. */
export function parseAnswer(value: Json, question: Pick<Question, "type" | "choices">, what: string): Answer {
  const text = display(value).trim();
  if (value === null || !text) throw inputError(`${what} is empty.`);
  const answer = answerType(question).fromUser(value, question.choices) ?? null;
  if (answer === null) throw inputError(`${what} ${quote(text)} is not ${answerType(question).expected}.`);
  return answer;
}
