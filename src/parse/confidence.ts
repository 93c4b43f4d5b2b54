const NAME = `(?:[Mm]y |[Oo]verall |[Ff]inal )?(?:[Cc]onfidence|CONFIDENCE|[Cc]ertainty)(?: (?:[Ll]evel|[Ss]core|[Rr]ating))?(?: in (?:this|the|my) answer)?`;
/** What may stand between an answer and its confidence on one line. A capital needs nothing but a space. */
const BEFORE = String.raw`(?:^|[ \t]{0,8}[/|,;([{–—]|[ \t]-|(?<=[.!])(?=[ \t])|[ \t](?=[*_]{0,3}[CM]))[ \t*_#>"'-]{0,12}`;
const LEAD = String.raw`["'*_]{0,3}(?: ?\([^)\n]{1,20}\))?[*_]{0,3}(?: ?[:：=]| is\b| (?=\d[\d.]{0,5} ?%))[\s*_]{0,8}`;
/** The value runs to the end of its line, or to an answer that follows it there. */
const VALUE = String.raw`(?<value>(?:(?![\s/|,;*_"]{0,6}\b(?:Answer|answer(?=")|ANSWER)[*_"]{0,3}:)[^\n]){0,300})`;
const IN_WORDS = String.raw`[ \t,(]{0,3}(?:\bI(?: am|['’]m) (?:about )?|(?<=\())(?<spoken>\d[\d.]{0,5} ?%) (?:confident|sure|certain|confidence)(?:\)|\.?(?=[ \t]*$))`;
const STATEMENT = new RegExp(`${BEFORE}${NAME}${LEAD}${VALUE}|${IN_WORDS}`, "gm");

const WORDS = new Map([
  ["very low", 0.1],
  ["low", 0.3],
  ["medium", 0.5],
  ["moderate", 0.5],
  ["high", 0.8],
  ["very high", 0.95],
]);
const NUMBER = String.raw`\d+(?:[.,]\d+)?|\.\d+`;
const FIGURE = new RegExp(
  `^(?:about |around |[~≈] ?)?(${NUMBER}) ?(%|％|percent\\b)?(?: ?(?:/|out of) ?(${NUMBER}))?(.*)`,
);
/** After a figure, these make it one end of a range, a bound, or a part of something else. */
const GOES_ON = /^(?: ?(?:[-–—~]|to|or) ?\d|\+|\w| or (?:less|more|lower|higher)\b)/;

/** A confidence from 0 to 1, or why there is none. */
export type Stated = number | "missing" | "unreadable";

/** The confidence in a text that should hold nothing else, with its label or without: "85%", ", 0.85", "Confidence: high". */
export function confidenceIn(text: string): Stated {
  if (!/[\p{L}\p{N}]/u.test(text)) return "missing";
  const { stated } = splitConfidence(text);
  return stated === "missing" ? (chanceIn(text.replace(/^(?:[\s,;:|(]|[-–—] )+/, "")) ?? "unreadable") : stated;
}

/** A reply without its statements of confidence, and what the last of them says, from 0 to 1. */
export function splitConfidence(text: string): { rest: string; stated: Stated } {
  const last = [...text.matchAll(STATEMENT)].at(-1)?.groups;
  if (!last) return { rest: text, stated: "missing" };
  return { rest: text.replace(STATEMENT, "\n"), stated: chanceIn(last.spoken ?? last.value ?? "") ?? "unreadable" };
}

function chanceIn(value: string): number | undefined {
  const bare = value
    .toLowerCase()
    .replace(/\\(?:text|boxed|mathbf)?|[*_`"'$<>{}[\]](?<![<>](?= ?\d))/g, "")
    .trim();
  const [, word = "", figureAfterWord] = /^([a-z ]+?)(?: ?[-–—(,] ?(\d.*)|(?: ?[.,;(]| [-–—]).*|\)?)$/.exec(bare) ?? [];
  if (WORDS.has(word) && !figureAfterWord) return WORDS.get(word);
  const [, digits, percent, outOf, rest = ""] = FIGURE.exec(WORDS.has(word) ? (figureAfterWord ?? "") : bare) ?? [];
  if (digits === undefined || GOES_ON.test(rest)) return undefined;
  const number = Number(digits.replace(",", "."));
  // A bare number from 1 to 10 fits several scales. Only "1.0" shows that it is the top of the scale from 0 to 1.
  const bareScale = number < 1 || /^1\.0+$/.test(digits) ? 1 : number > 10 ? 100 : Number.NaN;
  const chance = number / (percent ? 100 : outOf ? Number(outOf.replace(",", ".")) : bareScale);
  return chance <= 1 ? Number(chance.toPrecision(12)) : undefined;
}
