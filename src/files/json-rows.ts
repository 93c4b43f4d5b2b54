import { inputError } from "../core/errors.js";
import { isObject, type Json, tryParseJson } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import { maxBy } from "../core/lists.js";
import { parseJson } from "./input.js";
import { isFence, type Row, type Rows } from "./row.js";

/** A JavaScript number holds 15 digits, so a longer one, usually an id, is kept as text. */
function keepLongIntegers(json: string): string {
  if (!/\d{16}/.test(json)) return json;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d{16,}$/.test(token) ? `"${token}"` : token,
  );
}

function toRow(value: Json | undefined, place: string): Row {
  if (typeof value === "string") return { place, values: { question: value } };
  if (isObject(value)) return { place, values: value };
  return { place, values: {}, problem: value === undefined ? "It is not valid JSON." : "It is not a JSON object." };
}

/** A list of records, or an object that holds one, or a single record. */
export function jsonRows(name: string, text: string): Rows {
  const parsed = parseJson(keepLongIntegers(text), name);
  const isRecord =
    isObject(parsed) && ["question", "prompt", "text", "messages"].some((key) => Object.hasOwn(parsed, key));
  const lists = isObject(parsed) && !isRecord ? Object.values(parsed).filter((value) => Array.isArray(value)) : [];
  const records = Array.isArray(parsed) ? parsed : (maxBy(lists, (list) => list.filter(isObject).length) ?? [parsed]);
  return { rows: () => records.map((record, index) => toRow(record, `item ${index + 1}`)) };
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

/** Not `readline`, which would hold a line of any length, and breaks at U+2028 inside a string. */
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
