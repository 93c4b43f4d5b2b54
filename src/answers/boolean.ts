import { labelKey } from "../core/labels.js";
import { display } from "../util/json.js";
import type { AnswerType } from "./answer-type.js";
import { CHOICE } from "./choice.js";

/** With the words that spreadsheets in other languages save a boolean as. */
const SPELLINGS = /^(?:(yes|true|y|1|wahr|vrai|verdadero)|no|false|n|0|falsch|faux|falso)$/;

export const BOOLEAN: AnswerType = {
  ...CHOICE,
  needs: undefined,
  choices: [
    { label: "Yes", answer: true },
    { label: "No", answer: false },
  ],
  fromUser(value) {
    const match = SPELLINGS.exec(labelKey(display(value)));
    return match && match[1] !== undefined;
  },
  expected: "yes or no",
};
