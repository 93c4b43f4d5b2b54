import { inputError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";
import { isObject, type Json, type JsonObject, keepLongIntegers, tryParseJson } from "../util/json.js";
import { USUAL_NAMES } from "./columns.js";
import { parseJson } from "./input.js";
import { columnKey, isFence, type Row, type Rows } from "./row.js";

function toRow(value: Json | undefined, place: string): Row {
  if (typeof value === "string") return { place, values: { question: value } };
  if (isObject(value)) return { place, values: value };
  return { place, values: {}, problem: value === undefined ? "It is not valid JSON." : "It is not a JSON object." };
}

const QUESTION_KEYS = ["question", "prompt", "text", "messages"];
const asksSomething = ([key, value]: [string, Json]) =>
  QUESTION_KEYS.includes(key) ||
  (!Array.isArray(value) && USUAL_NAMES.question.map(columnKey).includes(columnKey(key)));
const isRecord = (value: Json | undefined) => isObject(value) && Object.entries(value).some(asksSomething);

/** A list of records, or an object that holds one such list, or columns by row number, or a single record. */
export function jsonRows(name: string, text: string): Rows {
  const parsed = parseJson(keepLongIntegers(text), name);
  const records = Array.isArray(parsed) ? parsed : isObject(parsed) ? recordsIn(parsed, name) : [parsed];
  return { rows: () => records.map((record, index) => toRow(record, `item ${index + 1}`)) };
}

/** What pandas writes by default: each column is an object from the row's number to its cell. */
function fromColumns(object: JsonObject): Json[] | undefined {
  const columns = Object.entries(object).flatMap(([key, cells]) => (isObject(cells) ? [{ key, cells }] : []));
  const numbers = Object.keys(columns[0]?.cells ?? {});
  if (columns.length < Object.keys(object).length || !numbers.every((number) => /^\d+$/.test(number))) return undefined;
  return numbers.map((number) => Object.fromEntries(columns.map(({ key, cells }) => [key, cells[number] ?? null])));
}

function recordsIn(object: JsonObject, name: string): Json[] {
  const byColumns = fromColumns(object);
  if (byColumns) return byColumns;
  const lists = Object.entries(object).filter(
    (entry): entry is [string, Json[]] => Array.isArray(entry[1]) && entry[1].length > 0,
  );
  const ofObjects = lists.filter(([key, list]) => isObject(list[0]) && !["choices", "options"].includes(key));
  if (isRecord(object) && !ofObjects.some(([, list]) => isRecord(list[0]))) return [object];
  const candidates = ofObjects.length > 0 ? ofObjects : lists;
  if (candidates.length > 1) {
    throw inputError(
      `${name} holds several lists (${candidates.map(([key]) => key).join(", ")}). Save the one with the rows on its own.`,
    );
  }
  return candidates[0]?.[1] ?? [object];
}

export function jsonLineRows(name: string, text: () => AsyncIterable<string>): Rows {
  return {
    async *rows() {
      let number = 0;
      for await (const line of linesOf(name, text())) {
        number++;
        const source = line.trim();
        if (!source || isFence(source)) continue;
        const value = tryParseJson(keepLongIntegers(source));
        yield { ...toRow(value, `line ${number}`), ...(isObject(value) && { source }) };
      }
    },
  };
}

/** `readline` is no use here: it would hold a line of any length, and it breaks at U+2028 inside a string. */
async function* linesOf(name: string, chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = "";
  let count = 0;
  for await (const chunk of chunks) {
    const lines = (rest + chunk).split(/\r?\n|\r(?!$)/);
    rest = lines.pop() ?? "";
    count += lines.length;
    yield* lines;
    if (rest.length > LIMITS.size)
      throw inputError(`${name}: line ${count + 1} is over the limit of ${LIMITS.size} characters.`);
  }
  yield rest;
}
