import { display } from "../util/json.js";
import type { AnswerType } from "./answer-type.js";
import { TEXT } from "./text.js";

/** An answer in whole sentences, each of which is checked as a claim. Nothing in it is decoration. */
export const LONG: AnswerType = {
  format: ({ prompts }) => prompts.longReply,
  fromReply: (text) => text.trim() || undefined,
  fromUser: display,
  expected: "text",
  isRight: TEXT.isRight,
};
