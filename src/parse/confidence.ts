import { asLines, isEcho, withoutQuoted } from "./own-words.js";

/** A confidence from 0 to 1, or why there is none. */
export type Stated = number | "missing" | "unreadable";

const NAME =
  "(?:my |overall |final )?(?:confidence|certainty)(?: ?(?:level|score|rating))?(?: in (?:this|the|my) answer)?";
/** It opens a line, or follows the answer on its line. */
const BEFORE = String.raw`(?:^|[ \t]{0,8}[/|,;([–—]| -|(?<=[.!]) | (?=\*))[ \t*_#-]{0,12}`;
const COLON = String.raw`[*_]{0,3}(?: ?\([^)\n]{1,20}\))?[*_]{0,3}(?: ?[:：=]| [-–—] | is\b| (?=\d))[\s*_]{0,8}`;
/** The value runs to the end of its line, or to an answer that follows it there. */
const VALUE = String.raw`(?:(?![ /|,;*_]{0,6}\banswer[*_]{0,3}:)[^\n]){0,300}`;
const STATEMENT = new RegExp(
  `(?:${BEFORE}${NAME}| confidence(?=:))${COLON}(?<value>${VALUE})|<confidence>(?<tagged>[^<]{0,300})</confidence>`,
  "dgim",
);

const WORDS = new Map([
  ["very low", 0.1],
  ["low", 0.3],
  ["medium", 0.5],
  ["moderate", 0.5],
  ["high", 0.8],
  ["very high", 0.95],
]);
const IN_WORDS = [...WORDS.keys()].join("|");
const NUMBER = String.raw`\d+(?:[.,]\d+)?|\.\d+`;
/** After a value, there may be a remark that is set off from it. It names no other percentage, and is no objection. */
const REMARK = String.raw`(?: sure| confident)?(?:\)?$|(?:\)?[.,;](?!\d)| ?\(| [-–—] (?!\d))(?! ?(?:but|not|or)\b)[^%]*$)`;
const FIGURE = new RegExp(
  `^(?:(?:${IN_WORDS}) ?[-–—(,] ?|i am |about |around |[~≈] ?)?(${NUMBER}) ?(%|％|percent)?(?: ?(?:/|out of) ?(${NUMBER}))?${REMARK}`,
);
const WORD = new RegExp(`^(${IN_WORDS})${REMARK}`);

/** A reply without its statements of confidence, and what they say. `input` is the text that the model was asked about. */
export function splitConfidence(reply: string, input = ""): { rest: string; stated: Stated } {
  const text = asLines(reply);
  const found = [...withoutQuoted(text).matchAll(STATEMENT)];
  const last = found.at(-1);
  if (!last) return { rest: reply, stated: "missing" };
  const starts = [0, ...found.map(({ index, 0: all }) => index + all.length)];
  const between = starts.map((start, place) => text.slice(start, found[place]?.index));
  const chances = found.map(({ indices }) =>
    chanceIn(text.slice(...(indices?.groups?.value ?? indices?.groups?.tagged ?? []))),
  );
  const chance = chances.at(-1);
  const [before = "", after = ""] = between.slice(-2);
  const isDoubtful =
    // Of several, the last counts only if it is the lowest: a higher one may be copied from the input.
    chances.some((other) => other === undefined || other < (chance ?? 0)) ||
    // It belongs to an answer that another follows, or to something that the model goes on to cite.
    [before, after].every((part) => /^\W{0,8}answer\W{0,3}:/im.test(withoutQuoted(part))) ||
    before.trimEnd().endsWith(":") ||
    (before.trim().includes("\n") && isEcho(last[0], input));
  return { rest: between.join("\n"), stated: isDoubtful ? "unreadable" : (chance ?? "unreadable") };
}

/** The confidence in a text that should hold nothing else, with its label or without: "85%", ", 0.85", "Confidence: high". */
export function confidenceIn(text: string): Stated {
  if (!/[\p{L}\p{N}]/u.test(text)) return "missing";
  const { stated } = splitConfidence(text);
  const [line = "", ...more] = text.replace(/^(?:[\s,;:|(]|[-–—] )+/, "").split("\n");
  if (stated !== "missing") return stated;
  return more.some((other) => other.includes("%")) ? "unreadable" : (chanceIn(line) ?? "unreadable");
}

function chanceIn(value: string): number | undefined {
  const bare = value
    .slice(0, 300)
    .toLowerCase()
    .replace(/\\(?:text|boxed|mathbf)?|[*_`"'${}[\]]/g, "")
    .trim();
  const [, digits, percent, outOf] = FIGURE.exec(bare) ?? [];
  if (digits === undefined) return WORDS.get(WORD.exec(bare)?.[1] ?? "");
  const number = Number(digits.replace(",", "."));
  // A bare number from 1 to 10 fits several scales. Only "1.0" shows that it is the top of the scale from 0 to 1.
  const bareScale = number < 1 || /^1\.0+$/.test(digits) ? 1 : number > 10 ? 100 : Number.NaN;
  const chance = number / (percent ? 100 : outOf ? Number(outOf.replace(",", ".")) : bareScale);
  return chance <= 1 ? Number(chance.toPrecision(12)) : undefined;
}
