import { answerIn, statedAnswer } from "./answer-line.js";
import { NO_VALUE } from "./declines.js";
import { NUMERAL, numeralValue, plainMath, writesDecimalComma } from "./numerals.js";
import { linesOf } from "./own-words.js";
import { unitOf } from "./units.js";

export const SMALL_NUMBERS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty".split(
    " ",
  );

export interface Quantity {
  value: number;
  /** In one spelling for each unit. Absent if the number is bare. */
  unit?: string;
}

const SENTENCE_END =
  /(?<!\b(?:approx|ca|Rs|Mrs?|Ms|Dr)|\.)\.\s|。|(?<!\d), (?=\D*$)|, (?=\p{L}\D*$)| [-–—] (?=\p{L}{2}\D*$)/u;
/** Only words may come before the number, and only a unit after it. Any other sign makes it part of something else. */
const WORDS_BEFORE = /^(?:[\p{L}\p{M}'’]+[.,]? )*[~≈$ ]*$/u;
const UNIT_AFTER = /^ ?(?:[%°\p{Sc}]|(?:[\p{L}\p{M}]|\^-?\d|[/ ](?=\p{L})))*$/u;
/** With one of these words, a number is a bound, a guess among others, or a part of the value. */
const QUALIFIER =
  /\b(?:not?|or|and|between|than|least|most|up to|over|under|above|below|half|halves|thirds|twice|double|plus|minus|negative|times (?=\w)|divided|squared|cubed|factorial|root|power|sqrt|log|ln|sin|cos|tan|pi|point|repeating)\b|n['’]t\b/i;
/** Words that multiply a number, in many languages. Their sizes differ (a German Billion is 10^12), so none is guessed. */
const MULTIPLIER =
  /^[ -]?(?:[万萬億亿兆千百十만억천백조]|(?:hundreds?|hundert|dozens?|dutzend|thousand|tausend|duizend|tusen|grand|lakhs?|lacs?|crores?|cr|[mb]n|mio|mln|mrd|mld|mil|mila|mille|tys|tsd|bin|ribu|juta|triệu|nghìn|ngàn|tỷ)(?!\p{L})|(?:[mb]|tr)il+(?:i[oó]n|on|ón|i?ard|hão|hões|j[oa]|y[oa]|i[aã]o)|тыс|тис|млн|млрд|милли[оа][нр]|мільй|ألف|آلاف|مليون|مليار|हज़ार|हजार|लाख|करोड़|พัน|ล้าน)/iu;
/** A letter that touches a number is a variable, as in 2x, or a scale, as in 5k, unless it is one of these units. */
const LONE_LETTER = /^(?![ghlLsVW])[a-zA-Z\p{Script=Greek}](?![\p{L}/])|^ (?:k|M|B|MM)\b/u;

/** The number that a reply settles on, with its unit. Null if it gives none, several, or a part of an expression. */
export function extractQuantity(reply: string, question = "", input = ""): Quantity | null {
  const mayUseComma = writesDecimalComma(question) || writesDecimalComma(reply);
  const read = (span: string) => quantityIn(withoutScale(plainMath(span), question), mayUseComma);
  // Without a label, the first of several lines may be a step, and not the result.
  return (linesOf(reply).length === 1 ? answerIn : statedAnswer)(reply, read, input) ?? null;
}

export function extractNumber(reply: string, question = ""): number | null {
  return extractQuantity(reply, question)?.value ?? null;
}

/** Where the question asks for a rating up to 10, "8/10" and "8 out of 10" are 8. */
function withoutScale(text: string, question: string): string {
  if (
    !/\b(?:rat(?:e|ing)|scores?|scale|grade|stars)\b/i.test(question) ||
    /\b(?:fraction|probability|ratio)\b/i.test(question)
  )
    return text;
  const top = /(?:\b[01] ?(?:to|[-–]) ?|out of )(\d+)/i.exec(question)?.[1];
  // If the question names no scale, a fraction of 5, 10 or 100 may be either, so it is made unreadable.
  if (!top) return text.replace(/(?<=\d) ?\/ ?(?=(?:5|10|100)\b)/g, " or ");
  return text.replace(new RegExp(`(?<=\\d\\W{0,2}) ?(?:/|out of) ?${top}\\b(?![.,]\\d)`, "g"), "");
}

function quantityIn(line: string, mayUseComma: boolean): Quantity | null {
  const [sentence = "", ...more] = line
    .replace(/\*\*|`|["“”]|\[\[|\]\]|\\boxed|\\\]|^\*|\*(?=\.?$)|\$+(?=\.?$)(?<=\$.+)/g, "")
    .split(SENTENCE_END);
  const [, claim = "", remark = ""] = /^(.*?)(?: \(([^()]*\p{L}{2}[^()]*)\))?\.? *$/u.exec(sentence) ?? [];
  const remarks = [remark, ...more].map((one) => one.replace(/^in /, ""));
  if (
    NO_VALUE.test(line) ||
    remarks.some((one) => MULTIPLIER.test(one) || /^(?:actually|or|no|but|maybe)\b/i.test(one))
  )
    return null;
  // Of an equation, the result counts. "x = 3 or x = 5" has two.
  const sides = claim.split(/(?<![<>!])[=≈](?<!^.)/);
  if (sides.slice(1, -1).some((side) => /\b(?:or|and)\b|[,;] /.test(side)) || more.some((one) => /\d/.test(one)))
    return null;
  const result = (sides.at(-1) ?? "")
    .trim()
    .replace(/^\{(.*)\}$/, "$1")
    .replace(/^[a-z]+(?=(?: [a-z]+)?$)/i, inDigits);
  const [match, another] = result.matchAll(NUMERAL);
  if (!match || another) return null;
  const [before, after] = [result.slice(0, match.index), result.slice(match.index + match[0].length)];
  const { currency = "", digits = "", divisor = "" } = match.groups ?? {};
  const isWhole = WORDS_BEFORE.test(before) && UNIT_AFTER.test(after) && !QUALIFIER.test(`${before} ${after}`);
  // After an amount of money, "m" is millions and not metres.
  const isScaled = MULTIPLIER.test(after) || LONE_LETTER.test(after) || (currency !== "" && /^ [mbK]\b/.test(after));
  // "8/10", which no one leaves unreduced, is more likely a rating than 0.8.
  const isRating = /^100?$/.test(divisor) && /[024568]$/.test(digits);
  const value = isWhole && !isScaled && !isRating ? numeralValue(match, mayUseComma) : null;
  const unit = unitOf(`${currency} ${after}`);
  return value === null ? null : { value, ...(unit && { unit }) };
}

function inDigits(word: string, _: number, all: string): string {
  const [value, next] = [word, all.slice(word.length + 1)].map((one) => SMALL_NUMBERS.indexOf(one.toLowerCase()));
  return value === -1 || next !== -1 || /ths?$|third$|quarter$/.test(all) ? word : String(value);
}
