import { linesOf, NO_VALUE, statedAnswer } from "./answer-line.js";
import { NUMERAL, numeralValue, plainMath, writesDecimalComma } from "./numerals.js";
export const SMALL_NUMBERS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty".split(
    " ",
  );

const LONGEST_LINE = 4000;
const SENTENCE_END = /(?<!\b(?:approx|ca|Rs|Mrs?|Ms|Dr)|\.)\.\s|。/;
const NUMBER_PARTS =
  /^(?:hundred|thousand|[mbt]r?illion|dozen|half|halves|third|quarter|point|\w+ths?$|one|two|three|four|five|six|seven|eight|nine|squared|cubed|pi$|below)/;

/** With any of these in its span, a number is only a part of an expression. */
const MATHS =
  /[×·⋅÷√∛π∞^±<>≤≥≠|¼-¾⅐-⅞]|\u0305|\\[a-z]|\S ?\+|\d ?\*{1,2} ?[\d(]|\d x \d|\w \* \w|\d ?\/ ?[\d(a-z]\b|[a-z)] ?\/ ?\d|\b(?:sqrt|log|ln|exp|sin|cos|tan|pi|plus|minus|times \d|divided|squared|cubed|factorial|root|power|repeating|recurring)\b/;
/** Before a number, these make it one of several, a bound, or a part of a value. */
const UNCLEAR_BEFORE =
  /(?:\d(?: \w+)? or \W?|\d to \W?|\d[-–—:/~ ]|\S ?[-–] |[\w)]-|^\W*[-–] |\}\{|\w\(|\b(?:not|between|than|least|most|up to|over|under|above|below|half|half of|twice|double) \W?)$/i;
const UNCLEAR_AFTER =
  /^(?:(?: \w+)? or |\/| to \W?\d| ?[-–—:~] ?(?:\d|[a-z]\b)|[(!]|\.\.\.|…|\+|[,'.]\d|(?:\W{0,2}\w+)? below (?:zero|freezing))/;
/** The value goes on in words. Not "quarters", which is as often the unit that was asked for. */
const REST_IN_WORDS =
  /^ (?:thirds|halves|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths?\b(?! \w)|(?:\w+ )?and (?:a|one)[ -](?:half|third|quarter))/i;
/** Words that multiply a number, in many languages. Their sizes differ (a German Billion is 10^12), so none is guessed. */
const MULTIPLIER =
  /^[ -]?(?:[万萬億亿兆千百十만억천백조]|(?:hundreds?|hundert|dozens?|dutzend|thousand|tausend|duizend|tusen|grand|lakhs?|lacs?|crores?|cr|[mb]n|mio|mln|mrd|mld|mil|mila|mille|tys|tsd|bin|ribu|juta|triệu|nghìn|ngàn|tỷ)(?!\p{L})|(?:[mb]|tr)il+(?:i[oó]n|on|ón|i?ard|hão|hões|j[oa]|y[oa]|i[aã]o)|тыс|тис|млн|млрд|милли[оа][нр]|мільй|ألف|آلاف|مليون|مليار|हज़ार|हजार|लाख|करोड़|พัน|ล้าน)/iu;
/** Letters that touch a number are a variable, as in 2x, unless they are a unit or the ending of an ordinal. */
const TOUCHING_LETTERS =
  /^(?!(?:[kcm]m|[km]?g|m?[lL]|m?s|h|hrs?|min|lbs?|oz|ft|in|mph|kph|kWh?|[KMGT]B|st|nd|rd|th|USD|EUR|GBP)\b)[a-zA-Z\p{Script=Greek}]/u;

/** After two words at most, as in "about 18 eggs in 3 days", unless they lead up to the answer, as in "In 2023, ...". */
const OPENS_WITH_NUMBER =
  /^\W*(?!(?:in|on|at|after|before|for|by|with|of|from|since|if|when|over)\b)(?:\p{L}+[^\p{L}\d]+){0,2}\d/iu;
/** The next number belongs to the same value, or is another answer: "2 hours 5 minutes", "3 and 5", "1 in 6", "20% of 50". */
const GOES_ON = /^(?:[^\p{L}\d]*(?:\p{L}+[^\p{L}\d]*)?(?:and )?| out of )\W?\d/u;
/** "x = 3 or x = 5" has two results, and neither is the answer. */
const SEVERAL_RESULTS = /=[^=]*\d[^=]*(?:\b(?:or|and)\b|[,;] )[^=]{0,12}=/;

/** The number that a reply settles on, or null if it gives none, several, or one that is part of an expression. */
export function extractNumber(reply: string, question = ""): number | null {
  const text = withoutScale(plainMath(reply), question);
  const inCommaLanguage = writesDecimalComma(question) || writesDecimalComma(reply);
  const stated = statedAnswer(text, (span) => numberIn(span, "first", inCommaLanguage));
  if (stated !== undefined) return stated;
  const lines = linesOf(text);
  if (NO_VALUE.test(lines.at(-1) ?? "")) return null;
  return numberIn(lines.findLast((line) => /\d/.test(line)) ?? text, "last", inCommaLanguage);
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

function numberIn(line: string, which: "first" | "last", inCommaLanguage: boolean): number | null {
  if (NO_VALUE.test(line) || line.length > LONGEST_LINE) return null;
  const sentences = line.split(SENTENCE_END);
  const sentence = (which === "first" ? sentences[0] : sentences.findLast((one) => /\d/.test(one))) ?? line;
  // A remark that multiplies or corrects the number is part of the answer, which can then not be read.
  const remark = /(?<=\d.{0,20}) \((?:in )?([^()]*)\)/.exec(sentence)?.[1] ?? "";
  if (MULTIPLIER.test(remark) || /^(?:actually|or|no|rather|maybe|wait)\b.*\d/i.test(remark)) return null;
  // Any other remark in brackets is no part of the answer, and of an equation only the result counts.
  const plain = sentence.replace(/ \((?<=\d.*)[^()]*\p{L}{2}[^()]*\)/gu, "");
  const result = plain.split(/(?<![<>!])[=≈]|\bequals\b/).at(-1) ?? "";
  const matches = [...result.matchAll(NUMERAL)];
  const leads = which === "first" && OPENS_WITH_NUMBER.test(result);
  const match = leads ? matches[0] : matches.at(-1);
  if (!match) return spelledNumber(result, which);
  const before = result.slice(0, match.index);
  const after = result.slice(match.index + match[0].length);
  // In "5 apples left after 3 days", nothing says which number is the answer.
  const isPredicate = /(?:\b(?:is|are|was|be)|:)[\s*$]*$/.test(before);
  if (matches.length > 1 && (leads ? GOES_ON.test(after) : !isPredicate)) return null;
  const span = `${isPredicate ? "" : before}0${after}`;
  const isPartial = [UNCLEAR_AFTER, REST_IN_WORDS, MULTIPLIER, /^ (?:k|M|B|MM)\b/, TOUCHING_LETTERS].some((pattern) =>
    pattern.test(after),
  );
  if (isPartial || MATHS.test(span) || UNCLEAR_BEFORE.test(before) || SEVERAL_RESULTS.test(plain)) return null;
  return isDoubtful(match, before, after) ? null : numeralValue(match, inCommaLanguage);
}

/** "($40)" is minus 40 to an accountant, and "8/10", which no one leaves unreduced, is more likely a rating than 0.8. */
function isDoubtful(
  { groups: { currency, digits = "", divisor = "" } = {} }: RegExpExecArray,
  before: string,
  after: string,
) {
  const isUnreduced = ["10", "100"].includes(divisor) && /[024568]$/.test(digits);
  // After an amount of money, "m" is millions and not metres.
  if (currency && /^ [mbK]\b/.test(after)) return true;
  return isUnreduced || (before.endsWith("(") && after.startsWith(")") && (Boolean(currency) || digits.includes(",")));
}

/** "seven", or where an answer is stated, "seven apples". */
function spelledNumber(text: string, which: "first" | "last"): number | null {
  if (/[-\d\\]/.test(text)) return null;
  const [word = "", unit, ...more] = text.toLowerCase().match(/[a-z]+/g) ?? [];
  const isPlainUnit = !unit || (which === "first" && more.length === 0 && !NUMBER_PARTS.test(unit));
  return isPlainUnit && SMALL_NUMBERS.includes(word) ? SMALL_NUMBERS.indexOf(word) : null;
}
