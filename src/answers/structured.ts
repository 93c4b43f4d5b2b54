import { allowsType, conform, isUnrelated, withAllFields } from "../compare/conform.js";
import { compareFields, sameFields } from "../compare/fields.js";
import { display } from "../core/json.js";
import { at, mapValues } from "../core/lists.js";
import type { Answer, Question, Schema } from "../core/question.js";
import { extractJson } from "../parse/json.js";
import { poolFields } from "../pool/fields.js";
import type { AnswerType, Grading } from "./answer-type.js";

const schemaOf = ({ schema }: Question) => schema as Schema;

/** JSON that follows a schema. Each of its fields gets a confidence. */
export const STRUCTURED: AnswerType = {
  needs: "schema",
  // No word is edited, because the fields are copied from the very words that an edit would change.
  auto: { vary: ["template"], reasoning: false },
  rivals: { sampling: { name: "sampling" } },
  format: ({ question, stated, prompts }) =>
    (stated ? prompts.jsonStated : prompts.jsonReply)(JSON.stringify(schemaOf(question).json)),
  fromReply: (text) => extractJson(text) ?? undefined,
  fromUser: (value) => (typeof value === "object" ? value : extractJson(display(value))),
  expected: "a JSON object or list",
  unify(answer, question) {
    const { json } = schemaOf(question);
    if (typeof answer !== "object" || !allowsType(json, Array.isArray(answer) ? "array" : "object")) return null;
    return isUnrelated(answer, json) ? null : (conform(answer, json, { keepsCurrency: true }) as Answer);
  },
  same: sameFields,
  pool: (readings, question, { given }) => poolFields(readings, schemaOf(question), given),
  grading: "fields",
  isRight: (answer, grading) => fieldVerdicts(answer, grading).every(({ agrees }) => agrees[0]),
  gradeFields({ answer, fields }, grading) {
    if (!fields || answer === null) return undefined;
    const verdicts = new Map(fieldVerdicts(answer, grading).map(({ path, agrees }) => [path, agrees[0] === true]));
    // A field that neither the answer nor the right answer has is rightly empty.
    return mapValues(fields, ({ confidence, answer }, path) => ({
      confidence,
      correct: verdicts.get(path) ?? answer === null,
    }));
  },
};

function fieldVerdicts(answer: Answer, { right, question }: Grading) {
  const { json } = schemaOf(question);
  return compareFields(withAllFields(conform(answer, json), json), [conform(at(right, 0), json)]);
}
