import { isObject, keepLongIntegers, tryParseJson } from "../core/json.js";
import type { Answer } from "../core/question.js";
import { DECLINES } from "./answer-line.js";
/** The object or list in a reply, which may stand in a code fence or between sentences. */
export function extractJson(text: string): Answer | null {
  const fenced = [...text.matchAll(/```(?:json)?\s*([\s\S]*?)```/gi)].at(-1)?.[1];
  const start = text.search(/[{[]/);
  const end = text.lastIndexOf(text[start] === "{" ? "}" : "]");
  // "I can't help with that, see [1]" holds a list, and is a refusal.
  const inProse = DECLINES.test(text.slice(0, start)) ? [] : [fenced ?? "", text.slice(start, end + 1)];
  for (const candidate of [text, ...inProse]) {
    const value = tryParseJson(keepLongIntegers(candidate));
    if (isObject(value) || Array.isArray(value)) return value;
  }
  return null;
}
