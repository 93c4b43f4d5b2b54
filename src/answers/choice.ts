import { display } from "../core/json.js";
import type { Choice } from "../core/question.js";
import { extractChoice } from "../parse/choice.js";
import type { AnswerType } from "./answer-type.js";
import { BY_ROTATIONS, replyWith } from "./answer-type.js";
export const CHOICE: AnswerType = {
  needs: "choices",
  auto: { ...BY_ROTATIONS, shortlistAbove: 10 },
  rivals: {
    single: { name: "single" },
    cape: { name: "cape", read: "auto" },
    "delete, short": { name: "delete", reasoning: false, englishOnly: true },
  },
  format: (asking) => replyWith(asking.lettered ? asking.prompts.letterForm : asking.prompts.labelForm, asking),
  fromReply: (text, variant) => extractChoice(text, variant)?.answer,
  fromUser: (value, choices) => findChoice(display(value).trim(), choices)?.answer,
  expected: "one of the choices",
  grading: "choice",
  isRight: (answer, { right }) => right.includes(answer),
};

/** Finds a choice by its text, or failing that by its letter. */
function findChoice(text: string, choices: Choice[]): Choice | undefined {
  const loose = choices.filter(({ label }) => label.toLowerCase() === text.toLowerCase().replace(/\.$/, ""));
  const letter = /^\(?([a-z])[.)]?$/i.exec(text)?.[1]?.toUpperCase() ?? "?";
  return (
    choices.find(({ label }) => label === text) ??
    (loose.length === 1 ? loose[0] : choices.find(({ letters }) => letters?.includes(letter)))
  );
}
