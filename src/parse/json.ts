import { canonicalJson, isObject, keepLongIntegers, tryParseJson } from "../core/json.js";
import { at, uniqueBy } from "../core/lists.js";
import type { Answer } from "../core/question.js";
import { DECLINES } from "./answer-line.js";

/** Brackets that never close are skipped, but only so often, since each costs a pass over the text. */
const MOST_STRAY_BRACKETS = 20;

/** The object or list in a reply, which may stand in a code fence or between sentences. Null if there are several. */
export function extractJson(text: string): Answer | null {
  const whole = parsed(text);
  if (whole) return whole;
  // "I can't help with that, see [1]" holds a list, and is a refusal.
  if (DECLINES.test(text.slice(0, Math.max(0, text.search(/[{[]/))))) return null;
  const fenced = [...text.matchAll(/```(?:json)?\s*([\s\S]*?)```/gi)].flatMap(([, code = ""]) => [parsed(code)]);
  const last = fenced.findLast(Boolean);
  if (last) return last;
  const values = uniqueBy(valuesIn(text), canonicalJson);
  // Beside an object, a list of numbers is a citation or an index.
  const likely =
    values.length > 1 ? values.filter((value) => !Array.isArray(value) || !value.every(Number.isInteger)) : values;
  return likely.length === 1 ? at(likely, 0) : null;
}

function parsed(text: string): Answer | undefined {
  const value = tryParseJson(keepLongIntegers(text));
  return isObject(value) || Array.isArray(value) ? value : undefined;
}

/** Each outermost pair of brackets that holds JSON. None if some JSON is broken, since its parts are no answer. */
function valuesIn(text: string): Answer[] {
  const values: Answer[] = [];
  const opening = /[{[]/g;
  for (let strays = 0, found = opening.exec(text); found; found = opening.exec(text)) {
    const end = closingOf(text, found.index);
    const value = end === undefined ? undefined : parsed(text.slice(found.index, end));
    if (value) values.push(value);
    else if (/^(?:\{\s*["']|\[\s*["{[])/.test(text.slice(found.index, found.index + 200))) return [];
    if (end !== undefined) opening.lastIndex = end;
    else if (++strays > MOST_STRAY_BRACKETS) return [];
  }
  return values;
}

function closingOf(text: string, start: number): number | undefined {
  const marks = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}[\]]/g;
  marks.lastIndex = start;
  for (let depth = 0, mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (!mark[0].startsWith('"')) depth += "{[".includes(mark[0]) ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}
