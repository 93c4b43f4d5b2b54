import { VERSION_3 } from "./version-3.js";

const CONFIDENCE_LINE = '"Confidence: N%", where N is the chance, from 0 to 100, that your answer is right';

export const VERSION_4 = {
  ...VERSION_3,
  shortStated: (form: string) =>
    `Reply with only two lines. The first is "Answer: X", where X is ${form}. The second is ${CONFIDENCE_LINE}.`,
  reasonedStated: (form: string) =>
    `Think step by step. Then end with two lines. The first is "Answer: X", where X is only ${form}. The second is ${CONFIDENCE_LINE}.`,
  jsonStated: (schema: string) =>
    `Reply with JSON that follows this JSON Schema:\n${schema}\nAfter the JSON, add only one line: ${CONFIDENCE_LINE} in every field.`,
  answerAlone: (format: string) => `I could not find the answer in that reply. ${format}`,
};
