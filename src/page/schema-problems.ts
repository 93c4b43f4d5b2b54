// What a schema has against an answer, in words for the person who wrote it. The page and the server both ask this.
import { type OutputUnit, Validator } from "@cfworker/json-schema";
import { conform } from "../compare/conform.js";
import type { Json } from "../util/json.js";

export interface Problem {
  /** The keys and positions that lead to the field. */
  steps: string[];
  text: string;
}

const FORMATS: Record<string, string> = {
  date: "a date, such as 2024-12-31",
  time: "a time, such as 14:30:00Z",
  "date-time": "a date and time, such as 2024-12-31T14:30:00Z",
  email: "an e-mail address",
  uri: "an address, such as https://example.com",
};

const WORDS: Record<string, (rule: unknown) => string> = {
  required: () => "can't be empty",
  type: (rule) => `must be ${String(rule).includes("integer") ? "a whole number" : `of the type ${rule}`}`,
  enum: () => "must be one of the listed values",
  const: (rule) => `must be ${rule}`,
  minimum: (rule) => `must be at least ${rule}`,
  maximum: (rule) => `must be at most ${rule}`,
  exclusiveMinimum: (rule) => `must be more than ${rule}`,
  exclusiveMaximum: (rule) => `must be less than ${rule}`,
  multipleOf: (rule) => `must be a multiple of ${rule}`,
  minLength: (rule) => `must have ${rule} or more characters`,
  maxLength: (rule) => `must have ${rule} or fewer characters`,
  minItems: (rule) => `must have ${rule} or more items`,
  maxItems: (rule) => `must have ${rule} or fewer items`,
  uniqueItems: () => "has the same item twice",
  pattern: (rule) => `must match ${rule}`,
  format: (rule) => `must be ${FORMATS[String(rule)] ?? `in the format ${rule}`}`,
};

const stepsOf = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => decodeURI(step).replaceAll("~1", "/").replaceAll("~0", "~"));

/** The rule that an error is about. Its way through the schema may pass references. */
function ruleOf({ keywordLocation }: OutputUnit, schema: Json): unknown {
  const follow = (from: unknown, pointer: string): unknown =>
    stepsOf(pointer).reduce((part, step) => {
      const next = Object(part)[step];
      return step === "$ref" && typeof next === "string" ? follow(schema, next) : next;
    }, from);
  return follow(schema, keywordLocation);
}

/** An answer is checked as a reply is. Digits that no number can hold are kept as text, and count as that number. */
export function problemsIn(answer: Json, schema: Json | undefined): Problem[] {
  if (schema === undefined) return [];
  const value = conform(answer, schema);
  const valueAt = (pointer: string) => stepsOf(pointer).reduce((part, step) => Object(part)[step], value);
  let errors: OutputUnit[];
  try {
    // The validator writes its own marks into the schema that it gets.
    ({ errors } = new Validator(structuredClone(schema) as object, "2020-12", false).validate(value));
  } catch {
    // A schema that can't be read must not keep a person from answering.
    return [];
  }
  const isLongNumber = (error: OutputUnit) =>
    /^-?\d{16,}$/.test(String(valueAt(error.instanceLocation))) && /integer|number/.test(`${ruleOf(error, schema)}`);
  const excused = errors
    .filter((one) => one.keyword === "type" && isLongNumber(one))
    .map((one) => one.instanceLocation);
  // An error of a part is also reported for all that holds it, and a union's for each form that it doesn't have.
  const holders = new Set(errors.flatMap(({ instanceLocation: at }) => (at === "#" ? [] : at.replace(/\/[^/]*$/, ""))));
  const rank = ({ keyword }: OutputUnit) => (keyword === "type" ? 1 : WORDS[keyword] ? 0 : 2);
  for (const error of errors) if (rank(error) === 0) holders.add(error.instanceLocation);
  return errors
    .filter((one) => !excused.includes(one.instanceLocation) && (rank(one) === 0 || !holders.has(one.instanceLocation)))
    .sort((a, b) => rank(a) - rank(b))
    .map((error) => {
      const key = error.keyword === "required" ? /"(.*)"/s.exec(error.error)?.[1] : undefined;
      const isEmpty = error.keyword === "type" && valueAt(error.instanceLocation) === null;
      const text = WORDS[isEmpty ? "required" : error.keyword]?.(ruleOf(error, schema)) ?? "doesn't fit the schema";
      return { steps: stepsOf(error.instanceLocation).concat(key ?? []), text };
    });
}
