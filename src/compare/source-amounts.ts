import type { Span } from "../core/result.js";
import { SMALL_NUMBERS } from "../parse/number.js";
import { parseNumber } from "../parse/numerals.js";
import { leafOf } from "./field-values.js";

export interface Amount extends Span {
  value: number;
  /** The sign of its currency, or "%". */
  mark?: string;
  hasDecimals: boolean;
}

/** Letters right before digits make a code, such as A45, unless they name a currency or a count. */
const UNIT = "USD|EUR|GBP|JPY|CNY|CHF|INR|CAD|AUD|MYR|RM|Rs|Rp|kr|[xX]";
const MINUS = String.raw`(?<minus>(?<![\p{L}\p{N})%*-])[-−–])?`;
const NUMBER = String.raw`(?<digits>\p{Nd}+(?:[.,'’．]\p{Nd}+)*|(?<![\p{L}.])\.\d+)`;
const GROUPED = String.raw`(?<digits>\d{1,3}(?:[ \u00A0\u202F]\d{3}){1,5}(?:[.,]\d+)?)`;
const PATTERNS = [NUMBER, GROUPED].map(
  (digits) =>
    new RegExp(
      String.raw`${MINUS}(?:(?<before>[A-Z]{0,2}\$|\p{Sc}|(?<![a-zA-Z])(?:${UNIT})\.?) ?(?<inner>-)?|(?<![a-zA-Z\p{Nd}]|\d[.,]))${digits}(?!\p{Nd})` +
        String.raw`(?=(?<after> ?(?:%|percent\b|USD\b|EUR\b|GBP\b|\p{Sc}(?! ?\d)))?)(?=(?<scale> ?(?:[Tt]housand|[MmBb]illion|[Tt]rillion|bn)\b|[kKM]\b)?)`,
      "gu",
    ),
);
const SCALES: Record<string, number> = { k: 1e3, th: 1e3, m: 1e6, mi: 1e6, bn: 1e9, bi: 1e9, tr: 1e12 };
const SPELLED = new RegExp(
  String.raw`(?<![\w-])(?:${SMALL_NUMBERS.join("|")})(?![\w-]| hundred| thousand| [mb]illion)`,
  "gi",
);

/** Every number in a text, with each value that it may have. The parts of a time, and a date's day and month, are none. */
export function amountsIn(text: string, dates: Span[]): Amount[] {
  const inDate = new Uint8Array(text.length);
  for (const { start, end } of dates) inDate.fill(1, start, end);
  // "2 450" may be two numbers, but "1 450 000" is one.
  const inGroups = new Uint8Array(text.length);
  for (const { index, 0: all } of text.matchAll(
    /(?<!\d)\d{1,3}(?:(?: \d{3}){2,5}|(?:[\u00A0\u202F]\d{3}){1,5})(?!\d)/g,
  ))
    inGroups.fill(1, index, index + all.length);
  const usesComma = /\d,\d\d(?![\d,])/.test(text);
  const written = PATTERNS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(
    ({ groups = {}, index: start, 0: all }) => {
      const { minus, inner, before = "", digits = "", after = "", scale = "" } = groups;
      const end = start + all.length;
      const [left, right] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 2)];
      if (/\d:$/.test(left) || /^:\d/.test(right) || (inDate[end - 1] && !/^\d{4}$/.test(digits))) return [];
      if (inGroups[end - digits.length] && (!/\s/.test(digits) || inGroups[end - digits.length - 1])) return [];
      const hasDecimals = /[.,]\d\d?$|\.\d+$/.test(digits);
      // Accounts write a negative amount in brackets, or with the minus after it. Either may be something else too.
      const mayBeNegative = (left.endsWith("(") && right.startsWith(")")) || /^-(?!\w)/.test(right);
      const signs = minus || inner ? [-1] : mayBeNegative ? [1, -1] : [1];
      const factor = SCALES[scale.trim().slice(0, 2).toLowerCase()] ?? 1;
      const mark = leafOf(`${before}1${after.replace("percent", "%")}`).currency;
      const place = {
        start: end - digits.length - (minus || inner ? all.length - digits.length : 0),
        end,
        mark,
        hasDecimals,
      };
      return readingsOf(digits, usesComma).flatMap((size) =>
        signs.map((sign) => ({
          ...place,
          end: end + scale.length,
          value: Number((sign * size * factor).toPrecision(15)),
        })),
      );
    },
  );
  const spelled = [...text.matchAll(SPELLED)].map(({ index: start, 0: word }) => ({
    start,
    end: start + word.length,
    value: SMALL_NUMBERS.indexOf(word.toLowerCase()),
    hasDecimals: false,
  }));
  return [...written, ...spelled];
}

/** 1.250 is read the English way, and the other way too where the text writes decimals with a comma. */
function readingsOf(digits: string, usesComma: boolean): number[] {
  const english = parseNumber(digits);
  const swapped = digits.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
  return [english, usesComma || english === null ? parseNumber(swapped) : null].filter((size) => size !== null);
}

/** Whether an amount of the right size is this value. "$5" is not "€5" or "5%", and the price "2.00" is not the count 2. */
export function fits({ mark, hasDecimals }: Amount, value: string | number): boolean {
  const { currency, digits } = leafOf(value);
  if (currency && (mark ?? (currency === "%" ? "" : currency)) !== currency) return false;
  return !digits?.includes(".") || hasDecimals || (mark !== undefined && mark !== "%");
}
