import type { QuestionInput } from "../core/question-input.js";
import { defined } from "../util/lists.js";
import { inputSchema } from "./parse.js";

export const QUESTION_OPTIONS = [
  ...Object.keys(inputSchema.shape),
  "schema",
  "answer",
  "confidence",
  "systemTemplate",
  "sharedContext",
  "sharedChoices",
  "attach",
];

/** The parts of a question, without the other keys of its row or its options. Those must never act as a part. */
export function questionIn(row: QuestionInput): QuestionInput {
  return defined(Object.fromEntries(QUESTION_OPTIONS.map((name) => [name, Object(row)[name]])));
}

/** What all the rows share, with one row's own parts on top. */
export function withRow(shared: QuestionInput, row: QuestionInput): QuestionInput {
  // Choices that are given for all the rows are labels.
  const sharedChoices = row.choices ? row.sharedChoices : shared.choices && true;
  // A row that brings a schema, as an application's request may, has no use for the shared choices or scale.
  const form = row.schema && row.type === "json" && { choices: undefined, multiple: undefined, scale: undefined };
  return { ...shared, ...form, ...questionIn(row), sharedChoices };
}
