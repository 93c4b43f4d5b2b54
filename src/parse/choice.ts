import { LETTERS } from "../core/limits.js";
import type { Choice, Variant } from "../core/question.js";
import { at, groupBy } from "../util/lists.js";
import { answerIn } from "./answer-line.js";
import { confidenceIn } from "./confidence.js";
import { DECLINES } from "./declines.js";
import { asLines, linesOf, withoutQuoted, wordsOf } from "./own-words.js";
import { NO, onlyOpens, YES } from "./yes-no.js";

/** The choices as the model saw them, and the text that it was asked about. */
export type Shown = Pick<Variant, "choices" | "lettered" | "question">;

/** Markdown, TeX and quotation marks. A sign is none of these: "-1" and ">5" keep theirs. */
const MARKUP =
  /\\(?:text(?:bf)?|math(?:bf|rm)|boxed)\b|\\[()[\]]|[*`"“”„«»「」{}]|(?<!\w)['‘_]+|['’_](?!\w)|^\$(?=.*\$)|\$(?=\.?$)/g;
const LETTER = /^(?:(?:option|choice) )?[([]?([a-z])(?:[)\].:]{0,2}|[)\].:]{1,2} (.*)| [-–—] (.*)| \((.*)\)\.?)$/i;
/** Where an answer may end and a remark on it begin. */
const REMARK = /[.!,;:]\**\s|[。，]| [-–—] | ?\(|(?<=\)\**) | (?=because\b|since\b|is correct\b)/g;
const OBJECTS =
  /^[^\p{L}\p{N}]*(?:or|and|but|not|unless|maybe|(?:is )?(?:wrong|incorrect)|is not|isn.t|can.?not)\b|\?$/iu;
/** The two lines that were asked for, with both labels in words that are not known here. */
const RELABELLED = /^[\p{L}\p{M} *]{1,30}[:：](.*)\n+[\p{L}\p{M} *]{1,30}[:：][ *]*(?:[\d.,]+ ?[%％]|0[.,]\d+)\**$/u;
const MOST_REMARKS = 12;
const LONGEST_REST = 2500;

/** The choice that a reply settles on, or null if it names none or several. */
export function extractChoice(reply: string, shown: Shown): Choice | null {
  const read = (span: string, all: string) => {
    const found = leadingChoice(span, shown);
    if (!found) return null;
    const { choice, head, remark } = found;
    const rest = all.slice(all.indexOf(span) + head.length).slice(0, LONGEST_REST);
    // A choice that stands alone is contested only by another that does, so the others may be explained after it.
    const others = remark
      ? rest.split(/\n|(?<=\p{L}{2}|[\d%])[.!;] /u).map((part) => leadingChoice(part, shown)?.choice)
      : linesOf(rest).map((line) => wholeLine(line, shown));
    const isContested = others.some((other) => other && other !== choice);
    const isOpening = onlyOpens(choice.label, withoutQuoted(rest));
    return isContested || isOpening || (remark && isDoubted(found, rest, shown)) ? null : choice;
  };
  return answerIn(reply, read, shown.question, true) ?? wholeLine(RELABELLED.exec(asLines(reply))?.[1] ?? "", shown);
}

/** The choice that a line names with nothing else: by its letter, its text or both. */
export function wholeLine(line: string, { choices, lettered }: Shown): Choice | null {
  const bare = line.trim().replace(/^[-*•] (?=\D)/, "");
  const [, letter = "?", ...texts] = LETTER.exec(bare.replace(MARKUP, "").trim()) ?? [];
  const byPlace = lettered ? choices[LETTERS.indexOf(letter.toUpperCase())] : undefined;
  const text = texts.join("");
  return byPlace && (!text || byText(text, choices) === byPlace) ? byPlace : byText(bare, choices);
}

/** The choice that a line starts with, the words that name it, and the remark that follows them. */
type Leading = { choice: Choice; head: string; remark: string };

function leadingChoice(line: string, shown: Shown): Leading | undefined {
  const starts = [...line.matchAll(REMARK)].slice(0, MOST_REMARKS).map(({ index }) => index);
  for (const end of [line.length, ...starts.reverse()]) {
    const choice = wholeLine(line.slice(0, end), shown);
    if (choice) return { choice, head: line.slice(0, end), remark: line.slice(end) };
  }
  return undefined;
}

/** Whether a remark could name another choice, or take this one back. */
function isDoubted({ choice, head, remark }: Leading, rest: string, { choices, lettered }: Shown): boolean {
  // In "Billing: Refunds", the remark may be the rest of a longer label.
  const mayGoOn = choices.some(({ label }) => wordsOf(label).slice(0, -1).startsWith(wordsOf(head)));
  if (mayGoOn && byText(head, choices)) return true;
  const [clause = ""] = remark.split(/(?<=\p{L}.*)[.!] /u, 1);
  // Before a colon, a label may be the first of several headings, so all that follows counts.
  const said = wordsOf(remark.startsWith(":") ? rest : clause).replace(wordsOf(choice.label), " ");
  const namesText = ({ label, answer }: Choice) =>
    typeof answer === "boolean" ? said === wordsOf(label) : /\S/.test(wordsOf(label)) && said.includes(wordsOf(label));
  const letters: string[] = lettered
    ? (clause.match(/(?<![\p{L}\p{N}°'’-])[A-Z](?![\p{L}\p{N}'’-])(?<![AI](?= \p{Ll}))/gu) ?? [])
    : [];
  const namesLetter = (other: Choice) => letters.includes(LETTERS[choices.indexOf(other)] ?? "");
  const isRival = (other: Choice) => other !== choice && (namesText(other) || namesLetter(other));
  // "Positive: no" and "positive: 5%" rule it out.
  const isRuledOut =
    (NO.includes(wordsOf(clause).trim()) && choice.answer !== false) || Number(confidenceIn(clause)) < 0.5;
  return isRuledOut || OBJECTS.test(remark) || DECLINES.test(clause) || choices.some(isRival);
}

/** A list of labels is read piece by piece, so the choices' spellings are worked out once and looked up. */
const indexes = new WeakMap<Choice[], Record<"exact" | "loose", Map<string, [string, Choice][]>>>();

function indexOf(choices: Choice[]) {
  const by = (textsOf: (choice: Choice) => string[]) =>
    groupBy(
      choices.flatMap((choice) => [...new Set(textsOf(choice))].map((text): [string, Choice] => [text, choice])),
      ([text]) => text,
    );
  const index = indexes.get(choices) ?? { exact: by(({ label }) => [label, `${label}.`]), loose: by(spellings) };
  indexes.set(choices, index);
  return index;
}

function byText(text: string, choices: Choice[]): Choice | null {
  const { exact, loose } = indexOf(choices);
  const key = keyOf(text);
  // Every character first: "Co" and "CO" can both be choices, and so can "A" and "A*".
  const matching = exact.get(text)?.slice(0, 1) ?? ((key && loose.get(key)) || []);
  return matching.length === 1 ? at(matching, 0)[1] : null;
}

function spellings({ label, description, answer }: Choice): string[] {
  const words = typeof answer === "boolean" ? (answer ? YES : NO) : typeof answer === "string" ? [answer] : [];
  return [label, description ? `${label}: ${description}` : "", ...words].map(keyOf);
}

/** Two spellings of a label may differ in case, markup, spacing around a sign, and a closing full stop. */
function keyOf(text: string): string {
  return text
    .normalize()
    .toLowerCase()
    .replace(MARKUP, "")
    .replace(/[\s_]+/g, " ")
    .replace(/[−–]/g, "-")
    .replace(/ ?([^\p{L}\p{N} ]) ?/gu, "$1")
    .trim()
    .replace(/[.!。！]$/, "")
    .replace(/^[([]([^()[\],]*)[)\]]$/, "$1");
}
