import { LETTERS } from "../core/limits.js";
import { at, maxBy } from "../core/lists.js";
import type { Choice } from "../core/question.js";
import { DECLINES, linesOf, statedAnswer, withVerdictAsAnswer } from "./answer-line.js";
import type { Shown } from "./mention.js";
import { normalize, onlyMention } from "./mention.js";

const DECORATION =
  /^(?:[\s*_$`"'“‘([{:>-]|\\(?:text(?:bf)?|math(?:bf|rm)|boxed)\{|\\[([]|(?:option|choice|letter)\s+(?=\(?[A-Z]\b))+/i;
const LETTER = /^([a-z])(?![\p{L}\p{N}+#]|['’.-]\p{L})(.*)$/isu;
const JOINS = "(?:or|and|oder|und|ou|et|[yoe]|или|и)(?!\\p{L})|[和或与與と]";
const ANOTHER_LETTER = new RegExp(
  `^[\\s*_$)\\]}.]*(?:(?:[,;/&+|、，；]\\s*(?:${JOINS})?|${JOINS})(?: (?:maybe|possibly|also|option))*[\\s*_$([]*(?:[B-HJ-Z]\\b|[AI]\\b(?! [a-z]))|[A-Z]\\W*$)`,
  "u",
);
/** Words after a choice that back it. Any others may only discuss it, as in "Tin is common on cans". */
const REASON = /^\s+(?:because|since|as|is (?:the |my )?(?:most likely |only )?(?:correct|right|best|true|answer))\b/i;
const YES = [
  "true",
  "ja",
  "oui",
  "sí",
  "sì",
  "si",
  "sim",
  "да",
  "так",
  "tak",
  "evet",
  "是",
  "是的",
  "对",
  "はい",
  "예",
  "네",
  "نعم",
  "हाँ",
];
const NO = [
  "false",
  "nein",
  "nee",
  "nej",
  "non",
  "não",
  "нет",
  "ні",
  "nie",
  "hayır",
  "否",
  "不是",
  "不",
  "いいえ",
  "아니요",
  "لا",
  "नहीं",
];

/** The choice that a reply settles on, or null if it names none or several. */
export function extractChoice(reply: string, shown: Shown): Choice | null {
  const text = withVerdictAsAnswer(reply);
  const stated = statedAnswer(text, (span, all) => {
    const choice = leadingChoice(span, shown) ?? (DECLINES.test(span) ? null : onlyMention(span, shown, true));
    const next = linesOf(all.slice(all.indexOf(span) + span.length, all.indexOf(span) + span.length + 500))[0];
    // A list of answers may go on in the next line.
    return [null, choice].includes(wholeLine(next ?? "", shown)) ? choice : null;
  });
  if (stated !== undefined) return stated;
  const lines = linesOf(text);
  if (lines.length === 0) return null;
  if (lines.length === 1) return leadingChoice(at(lines, 0), shown) ?? onlyMention(at(lines, 0), shown);
  const [first, last] = [at(lines, 0), at(lines, lines.length - 1)];
  const conclusion = /^\W*(?:so|thus|therefore|hence)\b,? (.*)/i.exec(last)?.[1];
  const concluded = conclusion && (leadingChoice(conclusion, shown) ?? onlyMention(conclusion, shown));
  if (concluded) return concluded;
  const named = new Set(lines.map((line) => leadingChoice(line, shown)).filter(Boolean));
  if (named.size <= 1) return leadingChoice(last, shown) ?? leadingChoice(first, shown);
  if (lines.every((line) => /^\W*[A-Z]\W*$/.test(line))) return null;
  // A reply that goes through the options line by line chooses none of them by that, unless it says why not the others.
  if (/^\W*[A-Z]\W*$/.test(last)) return leadingChoice(last, shown);
  return /\bothers?\b.*:\W*$/i.test(at(lines, 1)) ? leadingChoice(first, shown) : null;
}

/** The choice that a line names with nothing else: by its letter, its text or both. */
export function wholeLine(line: string, { choices, lettered }: Shown): Choice | null {
  const bare = line.replace(/^[-*•] /, "");
  const [, letter, rest = ""] = /^[\s*_([]*([a-z])(?:(?:[*_)\].:]+| [-–])(?: (.*))?|\s*)$/i.exec(bare) ?? [];
  const byPlace = lettered && letter ? choices[LETTERS.indexOf(letter.toUpperCase())] : undefined;
  if (byPlace && (!rest.trim() || byExactText(rest, choices) === byPlace)) return byPlace;
  return byExactText(bare, choices);
}

/** The choice that a line starts with, by its letter or its text. */
function leadingChoice(line: string, shown: Shown): Choice | null {
  const bare = line.replace(DECORATION, "");
  const exact = byExactText(line, shown.choices) ?? byExactText(bare, shown.choices);
  const isLoneLetter = /^[a-z][\s*_$`"'”’)\]}.\\]*$/i.test(bare);
  if (exact && !(shown.lettered && isLoneLetter)) return exact;
  if (listsSeveral(bare, shown.choices)) return null;
  // In "B cells make them", the B belongs to a choice's text.
  const opensWithText = shown.choices.some(
    ({ label }) => label.length > 2 && /^[A-Z]\W/.test(label) && bare.startsWith(label),
  );
  const lettered = shown.lettered && !opensWithText ? byLetter(bare, shown.choices) : null;
  return lettered ?? exact ?? (DECLINES.test(bare) ? null : byLeadingText(bare, shown.choices));
}

/** As in "Oxygen, Nitrogen" or "A. Oxygen or C. Nitrogen", unless that is itself a choice's text. */
function listsSeveral(line: string, choices: Choice[]): boolean {
  const named = (text: string) => byExactText(text.trim().replace(/^\(?[A-Z][.)] /, ""), choices);
  const parts = line.split(/,? (?:or|and|&|oder|und|ou|et) |[,;/|、，；]/).map(named);
  return !named(line) && parts.every(Boolean) && new Set(parts).size > 1;
}

function byLetter(text: string, choices: Choice[]): Choice | null {
  const [, letter = "?", rest = ""] = LETTER.exec(text) ?? [];
  const choice = choices[LETTERS.indexOf(letter.toUpperCase())];
  if (!choice) return null;
  const named = byExactText(rest.replace(/^[\s*_$)\]}.:-]+/, ""), choices);
  // "B. Oxygen", where B is nitrogen, contradicts itself.
  if (named) return named === choice ? choice : null;
  const afterItsText = rest
    .replace(/^ ?\([^()]*\)/, "")
    .replace(choice.label, "")
    .replace(/^[.):] ?(?=\W|and |or )/, "");
  if (ANOTHER_LETTER.test(rest) || ANOTHER_LETTER.test(afterItsText)) return null;
  // Words that run on from it make it an article ("A map"), or a choice that is only discussed ("B is incorrect").
  const after = rest.replace(/^[*_$)\]}]+/, "");
  const runsOn = /^\s+[\p{L}\p{N}]/u.test(rest)
    ? !REASON.test(rest)
    : /^ (?:is (?:not|wrong|incorrect)|isn['’]t|can(?:not|['’]t))/i.test(after);
  return runsOn ? null : choice;
}

function spellings({ label, description, answer }: Choice): string[] {
  const words = typeof answer === "boolean" ? (answer ? YES : NO) : typeof answer === "string" ? [answer] : [];
  return [label, description ? `${label}: ${description}` : "", ...words].map(normalize).filter(Boolean);
}

function byExactText(text: string, choices: Choice[]): Choice | null {
  // Case first: "Co" and "CO" can both be choices.
  const cased = choices.find(({ label }) => label === text.trim().replace(/\.$/, ""));
  const matching = cased ? [cased] : choices.filter((choice) => spellings(choice).includes(normalize(text)));
  return matching.length === 1 ? at(matching, 0) : null;
}

function byLeadingText(text: string, choices: Choice[]): Choice | null {
  const normal = normalize(text);
  const endsThere = (rest: string) =>
    REASON.test(rest) ||
    /^ (?:it|they) (?:is|are|do|can)/.test(rest) ||
    (/^[*`"'”}]*(?:[.,;:!，。](?!\d)| [-–—(]|$)/.test(rest) && !/^\W*or\b/.test(rest));
  const starts = choices.filter((choice) =>
    spellings(choice).some((spelling) => normal.startsWith(spelling) && endsThere(normal.slice(spelling.length))),
  );
  return maxBy(starts, ({ label }) => label.length) ?? null;
}
