import { filesOf, sourceOf, textlessPages } from "../attachments/source.js";
import { isOffered } from "../compare/offered.js";
import { SourceText } from "../compare/source-text.js";
import { inputError, option } from "../core/errors.js";
import type { PoolPlan } from "../core/plan.js";
import type { Question } from "../core/question.js";
import type { Span } from "../core/result.js";
import type { Json } from "../util/json.js";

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
    throw inputError(`${option("sourced")} needs text to search, and ${lacksText(question)}.`);
}

function lacksText(question: Question): string {
  const textless = textlessPages(question);
  if (textless.length === 0) return "an attached file is a picture or has no text";
  return `there is no text on ${textless.join(" or on ")}`;
}

export function unsearchedWarnings(question: Question, { sourced }: PoolPlan): { code: string; message: string }[] {
  if (!sourced || textlessPages(question).length === 0) return [];
  const message = `Not every page was searched: ${lacksText(question)}. A value that stands only in a scan goes to review.`;
  return [{ code: "unsearched-pages", message }];
}

/** Finds the fields of an answer in the source. It gives null if a value isn't there, and undefined if that can't be told. */
export function locator(answer: Json, question: Question, plan: PoolPlan) {
  const text = searchedText(question, plan);
  const source = text === undefined ? undefined : new SourceText(text);
  // A missing value may stand on a scanned page. Even so, `sourced` passes only what it has seen.
  const missing = textlessPages(question).length > 0 && !plan.sourced ? undefined : null;
  return (value: Json, steps: (string | number)[]): Span | null | undefined => {
    if (!source || (typeof value !== "number" && !(typeof value === "string" && value.trim()))) return undefined;
    // A value that the field itself offers, such as a category, need not be written in the source.
    return source.find(value) ?? (isOffered(answer, steps, question.schema?.json) ? undefined : missing);
  };
}
