import { allowsType, conform, isUnrelated, withAllFields } from "../compare/conform.js";
import { countedPart, namesThatCount } from "../compare/counted.js";
import { compareFields, sameFields } from "../compare/fields.js";
import { TUPLES } from "../compare/list-items.js";
import { inputError } from "../core/errors.js";
import type { Answer, Question, Schema } from "../core/question.js";
import { extractJson } from "../parse/json.js";
import { poolFields } from "../pool/fields.js";
import { canonicalJson, display, isObject, type Json } from "../util/json.js";
import { at, uniqueBy } from "../util/lists.js";
import type { AnswerType, Grading } from "./answer-type.js";

const schemaOf = ({ schema }: Question) => schema as Schema;

/** JSON that follows a schema. Each of its fields gets a confidence. */
export const STRUCTURED: AnswerType = {
  needs: "schema",
  format: ({ question, stated, prompts }) =>
    (stated ? prompts.jsonStated : prompts.jsonReply)(JSON.stringify(schemaOf(question).json)),
  fromReply: (text, shown) => extractJson(text, shown.question) ?? undefined,
  fromUser: (value) => (typeof value === "object" ? value : extractJson(display(value))),
  expected: "a JSON object or list",
  unify(answer, question) {
    const { json } = schemaOf(question);
    if (typeof answer !== "object" || !allowsType(json, Array.isArray(answer) ? "array" : "object")) return null;
    return isUnrelated(answer, json) ? null : (conform(answer, json, { keepsCurrency: true }) as Answer);
  },
  same: sameFields,
  pool: poolFields,
  grading: "fields",
  isRight: (answer, grading) => fieldVerdicts(answer, grading).every(({ agrees }) => agrees[0]),
  gradeFields({ answer, fields }, grading) {
    if (!fields || answer === null) return undefined;
    const verdicts = new Map(fieldVerdicts(answer, grading).map(({ path, agrees }) => [path, agrees[0] === true]));
    const graded = Object.entries(fields).filter(([path]) => verdicts.has(path));
    return Object.fromEntries(
      graded.map(([path, { confidence }]) => [path, { confidence, correct: verdicts.get(path) === true }]),
    );
  },
};

/** A field that the right answer doesn't mention is not graded. One that it gives as null must be empty. */
function fieldVerdicts(answer: Answer, { right, question, session }: Grading) {
  const { json } = schemaOf(question);
  const all = withAllFields(conform(answer, json), json);
  const names = namesThatCount(all, question);
  const whole = countedPart(all, names);
  const [mine, theirs] = [whole, countedPart(conform(at(right, 0), json), names)].map((value) =>
    onlyKeysOf(value, [at(right, 0)]),
  );
  if (isObject(mine) && Object.keys(mine).length === 0 && Object.keys(whole ?? {}).length > 0)
    throw inputError(
      `The right answer has none of the ${names ? "fields that count" : "schema's fields"}, so there is nothing to grade.`,
    );
  if (canonicalJson(mine) !== canonicalJson(whole))
    session.warn(
      "partial-labels",
      "Some right answers give only some fields. The others are not graded, and no bound covers them.",
    );
  return compareFields(mine, [theirs]);
}

/** The value with only the keys that some of the examples have at the same place. */
function onlyKeysOf(value: Json, examples: Json[]): Json {
  if (Array.isArray(value)) {
    const items = examples.filter((example) => Array.isArray(example)).flat();
    // One example for each shape is enough, however long the list is.
    const shapes = uniqueBy(items, (item) =>
      JSON.stringify(item, (_, part) => (typeof part === "object" ? part : 0)),
    ).slice(0, 50);
    const list = value.map((item) => onlyKeysOf(item, shapes));
    if (TUPLES.has(value)) TUPLES.add(list);
    return list;
  }
  const objects = examples.filter(isObject);
  if (!isObject(value) || objects.length === 0) return value;
  const inner = (key: string) => objects.flatMap((object) => (Object.hasOwn(object, key) ? [object[key] as Json] : []));
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) =>
      inner(key).length > 0 ? [[key, onlyKeysOf(field, inner(key))]] : [],
    ),
  );
}
