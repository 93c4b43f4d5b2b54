import { linesOf, NO_VALUE, statedAnswer } from "./answer-line.js";

const DECIMAL = String.raw`(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+`;
const NUMBER = new RegExp(
  String.raw`(?<![\w.])(?<sign>(?<![)%])-)?[$€£¥]?(?:(?<whole>\d+) (?=\d+\/\d))?(?<digits>${DECIMAL})` +
    String.raw`(?:e(?<exponent>[-+]?\d+))?(?: ?\/ ?(?<divisor>${DECIMAL}))?(?<comma>,\d+)?(?: (?<scale>thousand|million|billion|trillion)\b)?`,
  "gi",
);
const SCALES: Record<string, number> = { thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 };
export const SMALL_NUMBERS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty".split(
    " ",
  );

const SENTENCE_END = /(?<!\b(?:approx|Rs|Mrs?|Ms|Dr))\.\s/;
const NUMBER_PARTS =
  /^(?:hundred|thousand|[mb]illion|dozen|half|third|quarter|\w+ths?$|one|two|three|four|five|six|seven|eight|nine)/;

/** Around a number, these make it one of several, or only a part of a value: a range, a power, a root, "5k", "1 200". */
const UNCLEAR_BEFORE = /(?:\d(?: \w+)? or \W?|\d to \W?|\d[-–:^ ]|\^\{?|\}\{|\\sqrt\{?|√|\b(?:not|between) \W?)$/;
const UNCLEAR_AFTER =
  /^(?:(?: \w+)? or \W?\d| to \W?\d|[-–:]\d| \d{3}\b|\^(?!\{?\\circ)| ?(?:\\sqrt|\\pi|[√π¼-¾⅐-⅞²³])|(?:[kKMB]|bn)\b)/;
/** The value goes on in words. Not "dozen" or "quarters", which are as often the unit that was asked for. */
const REST_IN_WORDS = /^ (?:hundred|thirds|(?:\w+ )?and (?:a|one)[ -](?:half|third|quarter))\b/i;

/** After two words at most, as in "about 18 eggs in 3 days", unless they lead up to the answer, as in "In 2023, ...". */
const OPENS_WITH_NUMBER =
  /^\W*(?!(?:in|on|at|after|before|for|by|with|of|from|since|if|when|over)\b)(?:\p{L}+[^\p{L}\d]+){0,2}\d/iu;
/** The next number belongs to the same value: "2 hours 5 minutes", "3 and 5", "1 in 6". */
const GOES_ON = /^(?:(?: ?\p{L}+)?,?(?: and)?| out of) \W?\d/u;

/** The number that a reply settles on, or null if it gives none or hedges between several. */
export function extractNumber(reply: string): number | null {
  const text = plainMath(reply);
  const stated = statedAnswer(text, (rest) => numberIn(rest, "first"));
  if (stated !== undefined) return stated;
  const lines = linesOf(text);
  if (NO_VALUE.test(lines.at(-1) ?? "")) return null;
  return numberIn(lines.findLast((line) => /\d/.test(line)) ?? text, "last");
}

/** The value of a text that is one number and nothing more, such as "$1,200.00". */
export function parseNumber(text: string): number | null {
  const bare = plainMath(text)
    .trim()
    .replace(/^(?:USD|EUR|GBP) ?|(?: ?(?:USD|EUR|GBP|[$€£%]))?\.?$/g, "");
  const match = [...bare.matchAll(NUMBER)][0];
  return match?.[0] === bare ? valueOfMatch(match) : null;
}

function plainMath(text: string): string {
  return text
    .replace(/(?<=\d)(?=\\[dt]?frac)/g, " ")
    .replace(/(?<=\d)[\u00A0\u2009\u202F](?=\d{3}\b)/g, ",")
    .replace(/(?<!\d ?)–(?=\d)/g, "-")
    .replace(/\\[dt]?frac\{(-?[\d.]+)\}\{([\d.]+)\}/g, "$1/$2")
    .replace(/\{,\}|,\\!|(?<=\d)\\,(?=\d{3})/g, ",")
    .replace(/\\([$%])/g, "$1")
    .replace(/ ?(?:x|×|\*|\\times) ?10\^\{?([-+]?\d+)\}?/g, "e$1")
    .replace(/(?<=[a-z])\^\{?\d\}?/g, "")
    .replace(/−|(?<!\d(?: \w+)? )\b(?:negative|minus) (?=\d)/gi, "-")
    .replace(/([$€£¥])-/g, "-$1");
}

function numberIn(line: string, which: "first" | "last"): number | null {
  if (NO_VALUE.test(line)) return null;
  const sentences = line.split(SENTENCE_END);
  const sentence = (which === "first" ? sentences[0] : sentences.findLast((one) => /\d/.test(one))) ?? line;
  // A remark in brackets is no part of the answer, and of an equation only the result counts.
  const result =
    sentence
      .replace(/ \((?<=\d.*)[^()]*\p{L}[^()]*\)/gu, "")
      .split("=")
      .at(-1) ?? "";
  const matches = [...result.matchAll(NUMBER)];
  const leads = which === "first" && OPENS_WITH_NUMBER.test(result);
  const match = leads ? matches[0] : matches.at(-1);
  if (!match) return spelledNumber(result, which);
  const before = result.slice(0, match.index);
  const after = result.slice(match.index + match[0].length);
  // In "5 apples left after 3 days", nothing says which number is the answer.
  const standsOut = leads ? !GOES_ON.test(after) : /(?:\b(?:is|are|was|be|equals)|:)[\s*$]*$/.test(before);
  const isOneOfSeveral = matches.length > 1 && !standsOut;
  const isUnclear = UNCLEAR_BEFORE.test(before) || UNCLEAR_AFTER.test(after) || REST_IN_WORDS.test(after);
  return isOneOfSeveral || isUnclear ? null : valueOfMatch(match);
}

/** "seven", or where an answer is stated, "seven apples". */
function spelledNumber(text: string, which: "first" | "last"): number | null {
  const [word = "", unit, ...more] = text.toLowerCase().match(/[a-z]+/g) ?? [];
  const isPlainUnit = !unit || (which === "first" && more.length === 0 && !NUMBER_PARTS.test(unit));
  return isPlainUnit && SMALL_NUMBERS.includes(word) ? SMALL_NUMBERS.indexOf(word) : null;
}

function valueOfMatch({ groups = {} }: RegExpExecArray): number | null {
  const { sign, whole = "0", digits = "", exponent = "0", divisor = "1", comma, scale = "" } = groups;
  // "1,5" may be a decimal or a list.
  if (comma) return null;
  const plain = (text: string) => text.replaceAll(",", "");
  const size =
    (Number(whole) + Number(`${plain(digits)}e${exponent}`) / Number(plain(divisor))) *
    (SCALES[scale.toLowerCase()] ?? 1);
  if (!Number.isFinite(size)) return null;
  // 1.1 million must equal 1,100,000 exactly.
  const value = Number.isInteger(size) ? size : Number(size.toPrecision(15));
  return sign && value !== 0 ? -value : value;
}
