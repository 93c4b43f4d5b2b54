import { parseNumber } from "../parse/numerals.js";
import type { Json } from "../util/json.js";
import { textKey } from "./allowances.js";
import { plainCharacters } from "./characters.js";
import { plainMark } from "./units.js";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH =
  "(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?";
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?<year>\d{4})`;
const DATES = [
  String.raw`${YEAR}[-/.](?<month>\d\d?)[-/.]${DAY}(?:t00:00(?::00(?:\.0+)?)?z?)?`,
  String.raw`${YEAR} ?[年년] ?(?<month>\d\d?) ?[月월] ?${DAY} ?[日일]`,
  `${DAY}[ -](?:of )?${MONTH},?[ -]${YEAR}`,
  `${MONTH} ${DAY},? ${YEAR}`,
  // 03/04/2024 is two different days in two countries, so it equals only itself. A day past 12 settles it.
  String.raw`(?<day>1[3-9]|[23]\d)[-/.](?<month>\d\d?)[-/.]${YEAR}`,
  String.raw`(?<month>\d\d?)[-/.](?<day>1[3-9]|[23]\d)[-/.]${YEAR}`,
].map((pattern) => new RegExp(`^${pattern}$`));

function dateIn(text: string): string | undefined {
  const { year, month = "", day } = DATES.map((pattern) => pattern.exec(text)?.groups).find(Boolean) ?? {};
  return year && `${year}-${Number(month) || MONTHS.indexOf(month.slice(0, 3)) + 1}-${Number(day)}`;
}

/** The value of an amount such as "$1,200.00". Not of "007", "1/2" or "12e3", which may be identifiers. */
export function amountIn(text: string): number | null {
  const isIdentifier = /^0\d|\/|\de[-+]?\d|\d{16}/i.test(text.trim());
  return isIdentifier || !/\d/.test(text) ? null : parseNumber(text);
}

/** What a value of a field says, apart from how it is spelt. */
interface Leaf {
  key: string;
  currency?: string;
  /** Set for bare digits in a string, such as "3.10", which may be a version and so equal only themselves. */
  digits?: string;
}

const MOST_REMEMBERED = 100_000;
const remembered = new Map<string, Leaf>();

export function leafOf(value: Json | undefined): Leaf {
  if (typeof value !== "string")
    return { key: typeof value === "number" ? `number ${value}` : JSON.stringify(value ?? null) };
  if (remembered.size > MOST_REMEMBERED) remembered.clear();
  const leaf = remembered.get(value) ?? parseLeaf(value);
  if (value.length < 200) remembered.set(value, leaf);
  return leaf;
}

function parseLeaf(value: string): Leaf {
  const text = plainCharacters(value).trim().replace(/\s+/g, " ");
  const date = dateIn(text.toLowerCase());
  if (date) return { key: `date ${date}` };
  const amount = amountIn(text);
  if (amount === null) return { key: `text ${textKey(text)}` };
  const mark = /[A-Z]{0,2}\$|[\p{Sc}%]|[A-Z]{3}|Rs/u.exec(text)?.[0];
  const currency = mark && plainMark(mark);
  return { key: `number ${amount}`, currency, digits: /^[\d.]+$/.test(text) ? text : undefined };
}

/**
 * Amounts and dates compare by value, text by its `textKey`, and a missing value equals null. A bare amount
 * equals one in any currency, unless the values that it stands `among` name several.
 */
export function sameLeaf(a: Json | undefined, b: Json | undefined, among: unknown[] = []): boolean {
  const [first, second] = [leafOf(a), leafOf(b)];
  if (first.key !== second.key || (first.digits && second.digits && first.digits !== second.digits)) return false;
  if (first.currency === second.currency) return true;
  if (first.currency === "%" || second.currency === "%") return false;
  const named = [a, b, ...among].flatMap((value) => (typeof value === "string" ? (leafOf(value).currency ?? []) : []));
  return new Set(named).size === 1;
}
