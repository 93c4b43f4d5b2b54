import { isObject, type Json, own } from "../core/json.js";
import { mean, sum } from "../core/lists.js";
import { parseNumber } from "../parse/number.js";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH =
  "(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?";
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?<year>\d{4})`;
const DATES = [
  String.raw`${YEAR}[-/.](?<month>\d\d?)[-/.]${DAY}(?:t00:00(?::00(?:\.0+)?)?z?)?`,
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

function leafKey(value: Json | undefined): string {
  if (typeof value !== "string") return typeof value === "number" ? `number ${value}` : JSON.stringify(value ?? null);
  const text = value.normalize("NFKC").trim().replace(/\s+/g, " ");
  const date = dateIn(text.toLowerCase());
  const amount = amountIn(text);
  if (date) return `date ${date}`;
  return amount === null ? `text ${text.toLowerCase().replace(/\.$/, "")}` : `number ${amount}`;
}

function currencyOf(value: Json | undefined): string | undefined {
  const mark = typeof value === "string" ? /[$€£¥%]|USD|EUR|GBP/.exec(value)?.[0] : undefined;
  return mark && ({ USD: "$", EUR: "€", GBP: "£" }[mark] ?? mark);
}

/** Amounts and dates compare by value, text without regard to case, and a missing value equals null. */
export function sameLeaf(a: Json | undefined, b: Json | undefined): boolean {
  const [first, second] = [currencyOf(a), currencyOf(b)];
  return leafKey(a) === leafKey(b) && (!first || !second || first === second);
}

/** From 0 to 1: the share of their leaves on which two values agree. Leaves that both leave empty don't count. */
export function similarity(a: Json | undefined, b: Json | undefined): number {
  if (Array.isArray(a) && Array.isArray(b)) {
    const scores = matchItems(a, b).map((index, position) => (index < 0 ? 0 : similarity(a[position], b[index])));
    return a.length + b.length === 0 ? 1 : sum(scores) / Math.max(a.length, b.length);
  }
  if (isObject(a) && isObject(b)) {
    const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])].filter(
      (key) => (own(a, key) ?? own(b, key) ?? null) !== null,
    );
    return keys.length === 0 ? 1 : mean(keys.map((key) => similarity(own(a, key), own(b, key))));
  }
  return sameLeaf(a, b) ? 1 : 0;
}

/** For each item of `a`, the index of its counterpart in `b`, or -1. The most alike pairs are matched first. */
export function matchItems(a: Json[], b: Json[]): number[] {
  const pairs = a
    .flatMap((item, from) => b.map((other, to) => ({ from, to, score: similarity(item, other) })))
    .filter(({ score }) => score > 0)
    .sort((x, y) => y.score - x.score);
  const matches = a.map(() => -1);
  const taken = new Set<number>();
  for (const { from, to } of pairs) {
    if (matches[from] !== -1 || taken.has(to)) continue;
    matches[from] = to;
    taken.add(to);
  }
  return matches;
}
