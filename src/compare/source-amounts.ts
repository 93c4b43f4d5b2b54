import type { Span } from "../core/result.js";
import { SMALL_NUMBERS } from "../parse/number.js";
import { parseNumber } from "../parse/numerals.js";
import { sum } from "../util/lists.js";
import { marksAround } from "./amount-marks.js";
import { leafOf } from "./field-values.js";
import { CURRENCY } from "./units.js";

export interface Amount extends Span {
  /** Each value that it may have. There is none for what is only a bound or a power. */
  values: number[];
  /** With its sign, its scale and all else that a quotation must not cut off. */
  whole: Span;
  scale: number;
  /** The sign of its currency, or "%". */
  mark?: string;
  hasDecimals: boolean;
}

/** Letters right before digits make a code, such as A45, unless they name a currency or a count. */
const START = String.raw`(?:(?<![a-zA-Z\d]|\d[.,])|(?<=(?<![a-zA-Z])(?:${CURRENCY}|[xX])))`;
const FRACTION = String.raw`(?:\d{1,3}[ -])?[1-9]\d{0,2}(?:\/| \/ )[1-9]\d{0,2}(?![.,]?\d)|(?:\d{1,3} ?)?[¼-¾⅐-⅞]`;
const POWER = String.raw`[eE][-+]?\d+\b|(?: ?[x×*·] ?10)?(?:\^-?\d+|[⁰¹²³⁴-⁻]+)`;
const PLAIN = String.raw`(?:\d+(?:[.,']\d+)*|(?<![\p{L}.])\.\d+)(?:${POWER})?`;
const GROUPED = String.raw`\d{1,3}(?:[ \u00A0\u2009\u202F]\d{3}){1,5}(?:[.,]\d+)?(?!\d)`;
/** "2 450" may be two numbers, but "1 450 000" is one. */
const SURELY_GROUPED = String.raw`(?=\d{1,3}(?: \d{3} |[\u00A0\u2009\u202F])\d{3})${GROUPED}`;
const WORD = `(?:${SMALL_NUMBERS.flatMap((word) => [word, word.replace(/^./, (first) => first.toUpperCase()), word.toUpperCase()]).join("|")})`;
const NUMBERS = new RegExp(
  String.raw`${START}(?:${FRACTION}|${SURELY_GROUPED}|${PLAIN})|(?<![\w-])${WORD}(?![\w-])`,
  "gu",
);
const MAYBE_GROUPED = new RegExp(String.raw`${START}(?<!\d )(?!${SURELY_GROUPED})${GROUPED}`, "gu");
/** A year or a serial number is no part of a fraction, whatever stands beside it. */
const STANDS_ALONE = /^(?:19|20)\d\d$|^\d{8,}$/;
/** The number goes on in words, as in "twenty five", "two thirds" and "3 and a half". */
const [WORDS_BEFORE, WORDS_AFTER] = [
  /\b(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:hundred|thousand)(?: and)?|point) $/i,
  /^ (?:and (?:a|one) (?:half|third|quarter)|half|halves|thirds?|(?:four|fif|six|seven|eigh|nin|ten)ths)\b/i,
];

/**
 * Every number in a text of plain characters, read whole. The parts of a time or of a fraction, and a date's day and
 * month, are none.
 */
export function amountsIn(text: string, dates: Span[] = []): Amount[] {
  const inDate = new Uint8Array(text.length);
  for (const { start, end } of dates) inDate.fill(1, start, end);
  const usesComma = /\d,\d\d(?![\d,])/.test(text);
  const read = ({ index: start, 0: digits }: RegExpExecArray): Amount[] => {
    const end = start + digits.length;
    if (inDate[end - 1] && !/^\d{4}$/.test(digits)) return [];
    const [before, after] = [text.slice(Math.max(0, start - 24), start), text.slice(end, end + 40)];
    const isSpelled = /^[a-z]/i.test(digits);
    const isPart =
      /\d[:/]$/.test(before) || /^[:/]\d/.test(after)
        ? !STANDS_ALONE.test(digits)
        : WORDS_AFTER.test(after) || (isSpelled && (WORDS_BEFORE.test(before) || goesOn(digits, after)));
    const { factors, shown, joined, ...marks } = marksAround(before, digits, after);
    const sizes = isPart ? [] : isSpelled ? [SMALL_NUMBERS.indexOf(digits.toLowerCase())] : sizesOf(digits, usesComma);
    const values = sizes.flatMap((size) => factors.map((factor) => exact(size * factor)));
    const place = { start: start - shown[0], end: end + shown[1] };
    const whole = { start: start - joined[0], end: end + joined[1] };
    return [{ ...marks, ...place, whole, values, hasDecimals: /[.,]\d\d?$|\.\d+$/.test(digits) }];
  };
  const doubtful = [...text.matchAll(MAYBE_GROUPED)].flatMap(read);
  return [
    ...withSharedScales([...text.matchAll(NUMBERS)].flatMap(read), text),
    ...doubtful.map((amount) => ({ ...amount, whole: { start: amount.start, end: amount.start } })),
  ];
}

function goesOn(word: string, after: string): boolean {
  return /^twenty$/i.test(word) && SMALL_NUMBERS.includes(/^ (\w+)/.exec(after)?.[1]?.toLowerCase() ?? "");
}

/** 1.1 million must equal 1,100,000 exactly. */
const exact = (value: number) => (Number.isInteger(value) ? value : Number(value.toPrecision(15)));

/** 1.250 is read the English way, and the other way too where the text writes decimals with a comma. */
function sizesOf(digits: string, usesComma: boolean): number[] {
  const fraction = digits.replace(/[¼-¾⅐-⅞]/, (sign) => ` ${sign.normalize("NFKC")}`);
  const [, whole = 0, top, bottom] = /^ ?(?:(\d+)[ -]+)?(\d+) ?[/⁄] ?(\d+)$/.exec(fraction) ?? [];
  if (top) return [Number(whole) + Number(top) / Number(bottom)];
  const english = parseNumber(digits);
  const swapped = digits.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
  return [english, usesComma || english === null ? parseNumber(swapped) : null].filter((size) => size !== null);
}

/** 3万5000 is one amount, and in "3 to 5 million" the scale is that of both. */
function withSharedScales(amounts: Amount[], text: string): Amount[] {
  const result: Amount[] = [];
  for (const amount of amounts) {
    const last = result.at(-1);
    const gap = last ? text.slice(last.end, amount.start) : "";
    const [first = Number.NaN, second = Number.NaN] = [last?.values[0], amount.values[0]];
    if (last && last.scale > 1 && (gap === "" || (gap === " " && amount.scale > 1 && amount.scale < last.scale))) {
      // In 1億2千500万, the last scale also covers the 2千 before it.
      const small = Math.abs(first) % amount.scale;
      const value = Math.sign(first) * sum([Math.abs(first) - small, small * amount.scale, second]);
      const whole = { start: last.whole.start, end: amount.whole.end };
      result.splice(-1, 1, {
        ...amount,
        start: last.start,
        mark: last.mark ?? amount.mark,
        whole,
        values: [exact(value)],
      });
      continue;
    }
    if (
      last?.scale === 1 &&
      /^ ?(?:[-~〜]|to) ?\p{Sc}?$/u.test(gap) &&
      amount.scale > 1 &&
      first * amount.scale < second
    )
      last.values = last.values.map((value) => exact(value * amount.scale));
    result.push(amount);
  }
  return result;
}

/**
 * Whether an amount of the right size is this value. "$5" is not "€5", "5%" or "5 kg", and the price "2.00" is not the
 * count 2.
 */
export function fits({ mark, hasDecimals, end }: Amount, value: string | number, text: string): boolean {
  const { currency, digits } = leafOf(value);
  const mayBeMoney =
    currency !== "%" && !(hasDecimals ? /^ ?\p{Ll}{1,2}\b/u : /^ ?\p{L}/u).test(text.slice(end, end + 4));
  if (currency && (mark ? mark !== currency : !mayBeMoney)) return false;
  return !digits?.includes(".") || hasDecimals || (mark !== undefined && mark !== "%");
}
