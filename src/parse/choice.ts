import { LETTERS } from "../core/limits.js";
import { at, maxBy } from "../core/lists.js";
import type { Choice, Variant } from "../core/question.js";
import { DECLINES, linesOf, statedAnswer } from "./answer-line.js";

type Shown = Pick<Variant, "choices" | "lettered">;

const DECORATION =
  /^(?:[\s*_$`"'“‘([{:>-]|\\(?:text(?:bf)?|math(?:bf|rm)|boxed)\{|\\[([]|(?:option|choice|letter)\s+(?=\(?[A-Z]\b))+/i;
const LETTER = /^([a-z])(?![\p{L}\p{N}+#]|['’.-]\p{L})(.*)$/isu;
const ANOTHER_LETTER = /^[\s*_$)\]}]*(?:,|\/|&|,? ?(?:or|and)\b)[\s*_$([]*(?:[B-HJ-Z]\b|[AI]\b(?! [a-z]))/;
const REASON = /^\s+(?:is|because|since|as)\b(?! (?:not|wrong|incorrect)\b)/i;
const NEGATION = /\b(?:not|no|never|neither|nor|except|incorrect|wrong)\b|n['’]t\b/i;

/** The choice that a reply settles on, or null if it names none or several. */
export function extractChoice(text: string, shown: Shown): Choice | null {
  const stated = statedAnswer(
    text,
    (rest) => leadingChoice(rest, shown) ?? (DECLINES.test(rest) ? null : onlyMention(rest, shown)),
  );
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
  // A reply that goes through the options line by line chooses none of them by that, unless it says why not the others.
  if (/^\W*[A-Z]\W*$/.test(last)) return leadingChoice(last, shown);
  return /\bothers?\b.*:\W*$/i.test(at(lines, 1)) ? leadingChoice(first, shown) : null;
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
  const parts = line.split(/,? (?:or|and) |[,;/]/).map(named);
  return !named(line) && parts.every(Boolean) && new Set(parts).size > 1;
}

function byLetter(text: string, choices: Choice[]): Choice | null {
  const [, letter = "?", rest = ""] = LETTER.exec(text) ?? [];
  const choice = choices[LETTERS.indexOf(letter.toUpperCase())];
  if (!choice) return null;
  const named = byExactText(rest.replace(/^[\s*_$)\]}.:-]+/, ""), choices);
  // "B. Oxygen", where B is nitrogen, contradicts itself.
  if (named) return named === choice ? choice : null;
  if (ANOTHER_LETTER.test(rest)) return null;
  // Words that run on from it make it an article ("A map"), or a choice that is only discussed ("B is incorrect").
  const after = rest.replace(/^[*_$)\]}]+/, "");
  const runsOn = /^\s+[\p{L}\p{N}]/u.test(rest)
    ? !REASON.test(rest)
    : /^ (?:is (?:not|wrong|incorrect)|isn['’]t|can(?:not|['’]t))/i.test(after);
  return runsOn ? null : choice;
}

function normalize(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .replace(/^[ *`"'“]+|[ *`"'”.!]+$/g, "");
}

function spellings({ label, description, answer }: Choice): string[] {
  const others = [description && `${label}: ${description}`, typeof answer === "boolean" && String(answer)];
  return [label, ...others.filter((text) => typeof text === "string")].map(normalize).filter(Boolean);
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
    (/^[*`"'”}]*(?:[.,;:!](?!\d)| [-–—(]|$)/.test(rest) && !/^\W*or\b/.test(rest));
  const starts = choices.filter((choice) =>
    spellings(choice).some((spelling) => normal.startsWith(spelling) && endsThere(normal.slice(spelling.length))),
  );
  return maxBy(starts, ({ label }) => label.length) ?? null;
}

/** The one choice whose text a plain sentence holds, as in "Plants take in carbon dioxide." */
function onlyMention(line: string, { choices }: Shown): Choice | null {
  const words = (text: string) =>
    ` ${normalize(text)
      .replace(/[,;:*"`]|\.(?!\d)/g, " ")
      .replace(/ +/g, " ")
      .trim()} `;
  const sentence = words(line);
  const mentioned = choices.filter(
    ({ label, answer }) => typeof answer === "string" && label.length > 1 && sentence.includes(words(label)),
  );
  const longest = maxBy(mentioned, ({ label }) => label.length);
  if (!longest || !mentioned.every(({ label }) => words(longest.label).includes(words(label)))) return null;
  const rest = sentence.replace(words(longest.label), " ");
  const namesALetter = /^\W*[A-Z][.):]/.test(line);
  return namesALetter || NEGATION.test(rest) || DECLINES.test(rest) || /\?|\bor\b/.test(rest) ? null : longest;
}
