import { CLAIM_PROMPTS } from "./claims.js";
import { VERSION_3 } from "./version-3.js";

// There are no placeholders such as "Answer: X" here, because small models copy them.
const CONFIDENCE_LINE = 'starts with "Confidence:" and holds your chance of being right, as a percentage';

/** A judge compares two answers and needs only to know what was asked, which a long question says at its start or its end. */
const gist = (question: string) =>
  question.length > 4000
    ? `${question.slice(0, 400)}\n[...]\n${question.slice(-400)}`.replace(/\p{Cs}/gu, "")
    : question;

export const VERSION_4 = {
  ...VERSION_3,
  ...CLAIM_PROMPTS,
  entails: (question: string, first: string, second: string) => VERSION_3.entails(gist(question), first, second),
  shortStated: (form: string) =>
    `Reply with only two lines. The first starts with "Answer:" and holds ${form}. The second ${CONFIDENCE_LINE}.`,
  reasonedStated: (form: string) =>
    `Think step by step. Then end with two lines. The first starts with "Answer:" and holds only ${form}. The second ${CONFIDENCE_LINE}.`,
  jsonStated: (schema: string) =>
    `Reply with JSON that follows this JSON Schema:\n${schema}\nAfter the JSON, add only one line, which ${CONFIDENCE_LINE}.`,
  labelsTemplates: [
    "Say which of the options apply. Any number may. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\nInput: {question}\nOptions:\n{choices}",
    "{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\nOptions:\n{choices}\n\nSeveral of these may fit, or none. {format}",
    "Tag the input below with every label that fits it.\n\n{instruction}\n\nLabels:\n{choices}\n\n{examples}\n\n{context}\n\nInput: {question}\n\n{format}",
  ],
  lettersForm: 'the letters of all the options that apply, parted by commas, or "none"',
  labelsForm: 'the exact texts of all the options that apply, parted by semicolons, or "none"',
  ratingForm: (lowest: number, highest: number) => `your rating, a whole number from ${lowest} to ${highest}`,
  // These serve long prompts, whose shared text goes before the template.
  input: (text: string) => `Input:\n${text}`,
  inputAbove: "(the input above)",
  formatAbove: "Reply in the form that is set out above.",
  rightOption: "Right option:",
  nextRequest: "Here is what I need next.",
  answerAlone: (format: string) => `I could not find the answer in that reply. ${format}`,
};
