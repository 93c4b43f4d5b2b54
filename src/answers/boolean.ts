import { display } from "../core/json.js";
import type { AnswerType } from "./answer-type.js";
import { BY_ROTATIONS } from "./answer-type.js";
import { CHOICE } from "./choice.js";

const SPELLINGS = /^(?:(yes|true|y|1)|no|false|n|0)\.?$/i;

export const BOOLEAN: AnswerType = {
  ...CHOICE,
  needs: undefined,
  choices: [
    { label: "Yes", answer: true },
    { label: "No", answer: false },
  ],
  auto: BY_ROTATIONS,
  fromUser(value) {
    const match = SPELLINGS.exec(display(value).trim());
    return match && match[1] !== undefined;
  },
  expected: "yes or no",
};
