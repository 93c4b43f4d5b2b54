import type { Answer } from "../core/question.js";
import { canonicalJson, isObject, keepLongIntegers, tryParseJson } from "../util/json.js";
import { uniqueBy } from "../util/lists.js";
import { DECLINES } from "./declines.js";
import { isEcho } from "./own-words.js";

type Found = { value: Answer; start: number; end?: number };

/** Brackets that never close are skipped, but only so often, since each costs a pass over the text. */
const MOST_STRAY_BRACKETS = 20;

/** The object or list in a reply, which may stand in a code fence or between sentences. Null if there are several. */
export function extractJson(text: string, input = ""): Answer | null {
  return splitJson(text, input).json;
}

/** The same, with the text around it. `input` is the text that the model was asked about. */
export function splitJson(reply: string, input = ""): { json: Answer | null; rest: string } {
  const whole = parsed(reply);
  if (whole) return { json: whole, rest: "" };
  const text = reply.replace(/^[ \t]{0,8}>.*/gm, "");
  const found = valuesIn(text);
  // Beside an object, a list of numbers is a citation or an index.
  const isCitation = ({ value }: Found) => Array.isArray(value) && value.every(Number.isInteger);
  const likely = found.every(isCitation) ? found : found.filter((one) => !isCitation(one));
  const [first] = likely;
  if (!first) return { json: null, rest: "" };
  const lead = text.slice(0, first.start).replace(/```\w*/, "");
  // "I can't help with that, see [1]" holds a list, and is a refusal.
  const isOwn = !DECLINES.test(lead) && !(lead.trim() && isEcho(text.slice(first.start, first.end), input));
  const isAlone = uniqueBy(likely, ({ value }) => canonicalJson(value)).length === 1;
  const tail = text.slice(likely.at(-1)?.end).replace(/^\s*```(?!\w)/, "");
  return { json: isOwn && isAlone ? first.value : null, rest: `${lead.trimEnd().replace(/:$/, "")}\n${tail}` };
}

function parsed(text: string): Answer | undefined {
  const value = tryParseJson(keepLongIntegers(text));
  return isObject(value) || Array.isArray(value) ? value : undefined;
}

/** Each outermost pair of brackets that holds JSON. None if some JSON is broken, since its parts are no answer. */
function valuesIn(text: string): Found[] {
  const values: Found[] = [];
  const opening = /[{[]/g;
  for (let strays = 0, found = opening.exec(text); found; found = opening.exec(text)) {
    const end = closingOf(text, found.index);
    const value = end === undefined ? undefined : parsed(text.slice(found.index, end));
    if (value) values.push({ value, start: found.index, end });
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
