// How one number is written. Finding it in a reply is the job of number.ts.

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const CURRENCY = String.raw`(?:[A-Z]{0,2}\$|\p{Sc}|\b(?:USD|EUR|GBP|JPY|CNY|CHF|INR|CAD|AUD|Rs\.?) ?)`;
/** Digits with whatever marks stand among them. `digitsValue` decides whether they make one number. */
const DIGITS = String.raw`\d{1,3}(?: \d{3})+(?![\d-])(?:[.,]\d+)?|\d+(?:[.,']\d+)*|\.\d+`;

export const NUMERAL = new RegExp(
  String.raw`(?<![a-zA-Z\d_.]|\p{L}\^-?)(?<sign>(?<![)%])-)?(?<currency>${CURRENCY})?(?:(?<whole>\d+) (?=\d+\/\d))?(?<digits>${DIGITS})` +
    String.raw`(?:[eE](?<exponent>[-+]?\d+))?(?: ?\/ ?(?<divisor>${DIGITS}))?(?: (?<scale>[Tt]housand|[MmBb]illion|[Tt]rillion)\b)?`,
  "gu",
);
const MINUS_IN_WORDS = new RegExp(
  `(?<!\\d(?: \\w+)? )\\b(?:[Nn]egative|[Mm]inus|moins|menos) (?=${CURRENCY}?\\d)|(?:минус |[负負]|マイナス)(?=\\d)`,
  "gu",
);
const SIGN_AFTER_CURRENCY = new RegExp(`(${CURRENCY})-`, "gu");
const SCALES: Record<string, number> = { thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 };

/** Unicode keeps each script's digits in a run of ten, from zero up. */
function asciiDigit(digit: string): string {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) ?? 0) - before - 1))) before++;
  return String(before % 10);
}

/** The text with its digits, minus signs, powers of ten and TeX in one plain spelling. What has none stays as it is. */
export function plainMath(text: string): string {
  return text
    .replace(/(?![0-9])\p{Nd}/gu, asciiDigit)
    .replace(/(?<=\d)[．٫](?=\d)/g, ".")
    .replace(/(?<=\d)٬(?=\d)/g, "'")
    .replace(/(?<=\d)’(?=\d{3})/g, "'")
    .replace(
      /⁻?[⁰¹²³⁴-⁹]+/g,
      (raised) => `^${[...raised].map((mark) => (mark === "⁻" ? "-" : SUPERSCRIPTS.indexOf(mark))).join("")}`,
    )
    .replace(/[−‐‑‒－﹣]|(?<![\d\p{L}] ?)[–—](?=\d)|(?<=\p{L} )–(?=\d)/gu, "-")
    .replace(/\\(?:displaystyle|textstyle|left|right)\b ?|\\[()]/g, "")
    .replace(/\\(?:text(?:bf|rm|it)?|math(?:bf|rm|it)|mbox)\s*\{([^{}]*)\}/g, "$1")
    .replace(/(?<=\d)(?=\\[dt]?frac)/g, " ")
    .replace(/(?<![\d)}] ?)- (?=\\[dt]?frac)/g, "-")
    .replace(/\\[dt]?frac\s*\{\s*(-?[\d.]+)\s*\}\s*\{\s*([\d.]+)\s*\}/g, "$1/$2")
    .replace(/\{,\}|,\\!/g, ",")
    .replace(/\\[,;: ]|\\quad\b|[\u00A0\u2009\u202F]/g, " ")
    .replace(/\\([$%])/g, "$1")
    .replace(/\^\{?\\circ\}?/g, "°")
    .replace(/\\approx/g, "≈")
    .replace(/(?<=\S) {2,}/g, " ")
    .replace(/(?<=\d) ?(?:[x×*·⋅]|\\times|\\cdot) ?10\^(?:\{([-+]?\d+)\}|([-+]?\d+))/g, "e$1$2")
    .replace(/(?<=\p{L})\^\{(-?\d)\}/gu, "^$1")
    .replace(MINUS_IN_WORDS, "-")
    .replace(SIGN_AFTER_CURRENCY, "-$1");
}

/** Words that are common in languages that write one and a half as 1,5, and that English lacks. */
const COMMA_LANGUAGES =
  /(?<!\p{L})(?:wie|viele?|ist|und|das|der|combien|quel(?:le)?|est|les|cuántos?|cuánta|cuál|quantos?|quant[ie]|qual|hoeveel|het|ile|kaç|berapa|hur)(?!\p{L})|[¿\p{Script=Cyrillic}]/iu;

export function writesDecimalComma(text: string): boolean {
  return COMMA_LANGUAGES.test(text);
}

/**
 * The value of digits such as 1,234.5 or 1.234,5. Null where they fit two values, as 1.250 does if the writer
 * `mayUseComma` for decimals, or none.
 */
function digitsValue(digits: string, mayUseComma: boolean): string | null {
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits) && mayUseComma) return null;
  if (/^\d*\.?\d+$/.test(digits)) return digits;
  const [, whole = "", group, point, fraction = "0"] =
    /^([1-9]\d{0,2}([,. '])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:([.,])(\d+))?$/.exec(digits) ?? [];
  if (whole) return point === (group ?? ",") ? null : `${whole.replace(/\D/g, "")}.${fraction}`;
  // In English, "1,5" may be a list.
  return /^\d+,\d+$/.test(digits) && (mayUseComma || digits.startsWith("0,")) ? digits.replace(",", ".") : null;
}

/** The value of a match of `NUMERAL`. A euro sign after it shows that its writer may use a decimal comma. */
export function numeralValue(
  { groups = {}, input, index, 0: all }: RegExpExecArray,
  inCommaLanguage = false,
): number | null {
  const { sign, whole = "0", digits = "", exponent = "0", divisor = "1", scale = "" } = groups;
  const mayUseComma =
    inCommaLanguage || /^ ?(?:€|EUR|Euro\b|zł|kr\b|₽)/.test(input.slice(index + all.length, index + all.length + 6));
  const [top, bottom] = [digits, divisor].map((text) => digitsValue(text, mayUseComma));
  if (!top || !bottom) return null;
  const size = (Number(whole) + Number(`${top}e${exponent}`) / Number(bottom)) * (SCALES[scale.toLowerCase()] ?? 1);
  // Past 15 digits, two different whole numbers can become one.
  if (!Number.isFinite(size) || (!Number.isSafeInteger(Math.round(size)) && /[1-9]\d{14,}[1-9]/.test(top))) return null;
  // 1.1 million must equal 1,100,000 exactly.
  const value = Number.isInteger(size) ? size : Number(size.toPrecision(15));
  return sign && value !== 0 ? -value : value;
}

/** The value of a text that is one number and nothing more, such as "$1,200.00". */
export function parseNumber(text: string): number | null {
  const bare = plainMath(text).trim();
  const match = [...bare.matchAll(NUMERAL)][0];
  const isAll = match?.index === 0 && /^(?: ?(?:USD|EUR|GBP|[\p{Sc}%]))?\.?$/u.test(bare.slice(match[0].length));
  return isAll ? numeralValue(match) : null;
}
