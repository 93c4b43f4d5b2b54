import { verdictOf } from "../core/labelled.js";
import { canonicalJson, cellText, type Json, tryParseJson } from "../util/json.js";
import { fingerprint } from "../util/random.js";

/** A hash of an answer that stays the same when a spreadsheet saves its cell. */
export function answerPrint(answer: Json | undefined): string {
  return shortPrint(asSaved(cellText(answer)));
}

export const shortPrint = (value: unknown) => fingerprint(value).slice(0, 6);

/** A spreadsheet respells booleans, rounds fractions, and changes line endings. It may drop the mark before a formula. */
export function asSaved(cell: string): string {
  const text = cell.replace(/^'(?=\s*[=+\-@＝＋－＠])/, "").replace(/\s+/g, " ");
  if (/^\p{L}{4,}$/u.test(text) && verdictOf(text) !== undefined) return String(verdictOf(text));
  const number = /^[-+]?[\d.,]+(?:e[-+]?\d+)?$/i.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  if (Number.isFinite(number)) return Number.isInteger(number) ? String(number) : number.toPrecision(6);
  // A parse that fails is slow, and most cells are plain words.
  return canonicalJson((/^[[{"\d-]/.test(text) ? tryParseJson(text) : undefined) ?? text);
}
