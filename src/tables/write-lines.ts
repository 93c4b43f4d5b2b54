import { stringify } from "csv-stringify/sync";
import { cellOf, type Json, type JsonObject, keepLongIntegers } from "../util/json.js";
import { type ColumnType, isFormula, isGuarded } from "./cells.js";
import type { Source } from "./row.js";

/** Text that a spreadsheet would run gets an apostrophe, unless it came from a CSV file without one. */
export function csvLine(cells: Json[], delimiter: string, types: (ColumnType | undefined)[] = []): string {
  const guarded = cells
    .map(cellOf)
    .map((text, index) => (isGuarded(text) || (isFormula(text) && !types[index]?.isUnguarded) ? `'${text}` : text));
  return stringify([guarded], { delimiter, quoted_match: /\r/ });
}

/**
 * A member that is still as it was in `source` goes out in its own spelling, so that 1.0 and long ids stay as they are.
 * So does a list or an object that was copied from one.
 */
export function jsonLine(values: JsonObject, source?: Source): string {
  const compact = (member: string) => JSON.stringify(JSON.parse(`{${keepLongIntegers(member)}}`));
  const line = typeof source === "string" ? source : "{}";
  const written = new Map(membersOf(line).map((member) => [compact(member), member]));
  const asWritten = (name: string) => written.get(JSON.stringify({ [name]: values[name] }));
  const members = Object.entries(values).flatMap(([name, value]) => {
    const original = value && typeof value === "object" && Object.keys(values).find((key) => values[key] === value);
    const copied = original && asWritten(original)?.replace(/^\s*"(?:[^"\\]|\\.)*"/, () => JSON.stringify(name));
    return asWritten(name) ?? (copied || JSON.stringify({ [name]: value }).slice(1, -1) || []);
  });
  return `{${members.join(",")}}\n`;
}

/** The text of each `"name": value` of a JSON object. */
function membersOf(json: string): string[] {
  const members: string[] = [];
  let [depth, start] = [0, 1];
  for (const { 0: token, index } of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},]/g)) {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (depth === 0 || (depth === 1 && token === ",")) {
      members.push(json.slice(start, index));
      start = index + 1;
    }
  }
  return members.filter((member) => member.trim());
}
