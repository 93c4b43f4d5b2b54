import { filesOf, sourceOf } from "../attachments/source.js";
import { SourceText } from "../compare/source-text.js";
import { inputError, option } from "../core/errors.js";
import { isObject, type Json } from "../core/json.js";
import type { PoolPlan } from "../core/plan.js";
import type { Question } from "../core/question.js";
import type { Span } from "../core/result.js";

/** With `sourced` and nothing else to search, the question's own text is what the fields were read from. */
export function searchedText(question: Question, { sourced }: PoolPlan): string | undefined {
  return sourceOf(question) ?? (sourced && filesOf(question).length === 0 ? question.text : undefined);
}

/** Refuses, before any call, a question whose values `sourced` could not check. */
export function checkSourced(question: Question, plan: PoolPlan): void {
  if (!plan.sourced) return;
  if (!question.schema)
    throw inputError(`${option("sourced")} checks the fields of a schema, and this question has none.`);
  if (searchedText(question, plan) === undefined)
    throw inputError(`${option("sourced")} needs text to search, and an attached file is a picture or has no text.`);
}

/** Finds a field's value in the source. It gives null if the value isn't there, and undefined if that can't be told. */
export function locator(question: Question, plan: PoolPlan): (value: Json) => Span | null | undefined {
  const text = searchedText(question, plan);
  if (text === undefined) return () => undefined;
  const source = new SourceText(text);
  const listed = new Set(listedValues(question.schema?.json));
  return (value) => {
    if (typeof value !== "number" && !(typeof value === "string" && value.trim())) return undefined;
    // A value that the schema itself offers, such as a category, need not be written in the source.
    return source.find(value) ?? (listed.has(value) ? undefined : null);
  };
}

function listedValues(schema: unknown): unknown[] {
  if (typeof schema !== "object" || schema === null) return [];
  const own = isObject(schema) ? [schema.enum, schema.const].flat() : [];
  return [...own, ...Object.values(schema).flatMap(listedValues)];
}
