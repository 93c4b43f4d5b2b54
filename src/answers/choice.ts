import { option } from "../core/errors.js";
import { findLabel } from "../core/labels.js";
import type { Choice } from "../core/question.js";
import { extractChoice } from "../parse/choice.js";
import { display } from "../util/json.js";
import { type AnswerType, replyWith } from "./answer-type.js";
export const CHOICE: AnswerType = {
  needs: "choices",
  format: (asking) => replyWith(asking.lettered ? asking.prompts.letterForm : asking.prompts.labelForm, asking),
  fromReply: (text, variant) => extractChoice(text, variant)?.answer,
  fromUser: (value, choices) => findChoice(display(value).trim(), choices)?.answer,
  get expected() {
    return `one of the choices (for several at once, set ${option("multiple")})`;
  },
  grading: "choice",
  isRight: (answer, { right }) => right.includes(answer),
};

/** Finds a choice by its text, or failing that by its letter. */
export function findChoice(text: string, choices: Choice[]): Choice | undefined {
  const label = findLabel(
    text,
    choices.map((choice) => choice.label),
  );
  const letter = /^\(?([a-z])[.)]?$/i.exec(text)?.[1]?.toUpperCase() ?? "?";
  return (
    choices.find((choice) => choice.label === text || choice.answer === text) ??
    choices.find((choice) => (label === undefined ? choice.letters?.includes(letter) : choice.label === label))
  );
}
