import { LETTERS } from "../core/limits.js";
import type { Choice, Variant } from "../core/question.js";
import { at, groupBy } from "../util/lists.js";
import { answerIn } from "./answer-line.js";
import { DECLINES } from "./declines.js";
import { asLines, linesOf, wordsOf } from "./own-words.js";

/** The choices as the model saw them, and the text that it was asked about. */
export type Shown = Pick<Variant, "choices" | "lettered" | "question">;

const YES = "true ja oui sí sì si sim да так tak evet 是 是的 对 はい 예 네 نعم हाँ".split(" ");
const NO = "false nein nee nej non não нет ні nie hayır 否 不是 不 いいえ 아니요 لا नहीं".split(" ");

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

/** The choice that a reply settles on, or null if it names none or several. */
export function extractChoice(reply: string, shown: Shown): Choice | null {
  const read = (span: string, all: string) => {
    const choice = leadingChoice(span, shown);
    // A list of answers may go on in the next line.
    const next = wholeLine(linesOf(all.slice(0, 2500))[1] ?? "", shown);
    return next && next !== choice ? null : choice;
  };
  return answerIn(reply, read, shown.question) ?? wholeLine(RELABELLED.exec(asLines(reply))?.[1] ?? "", shown);
}

/** The choice that a line names with nothing else: by its letter, its text or both. */
export function wholeLine(line: string, { choices, lettered }: Shown): Choice | null {
  const bare = line.trim().replace(/^[-*•] (?=\D)/, "");
  const [, letter = "?", ...texts] = LETTER.exec(bare.replace(MARKUP, "").trim()) ?? [];
  const byPlace = lettered ? choices[LETTERS.indexOf(letter.toUpperCase())] : undefined;
  const text = texts.join("");
  return byPlace && (!text || byText(text, choices) === byPlace) ? byPlace : byText(bare, choices);
}

/** The choice that a line starts with. A remark may follow, unless it could name another choice or take this one back. */
function leadingChoice(line: string, shown: Shown): Choice | null {
  const starts = [...line.matchAll(REMARK)].slice(0, MOST_REMARKS).map(({ index }) => index);
  for (const end of [line.length, ...starts.reverse()]) {
    const [head, remark] = [line.slice(0, end), line.slice(end)];
    const choice = wholeLine(head, shown);
    if (!choice) continue;
    if (!remark) return choice;
    // In "Billing: Refunds", the remark may be the rest of a longer label.
    const mayGoOn = shown.choices.some(({ label }) => wordsOf(label).slice(0, -1).startsWith(wordsOf(head)));
    return (mayGoOn && byText(head, shown.choices)) || isDoubted(choice, remark, shown) ? null : choice;
  }
  return null;
}

function isDoubted(choice: Choice, remark: string, { choices, lettered }: Shown): boolean {
  const [clause = ""] = remark.split(/(?<=\p{L}.*)[.!] /u, 1);
  const said = wordsOf(clause).replace(wordsOf(choice.label), " ");
  const namesText = ({ label, answer }: Choice) =>
    typeof answer === "boolean" ? said === wordsOf(label) : /\S/.test(wordsOf(label)) && said.includes(wordsOf(label));
  const letters: string[] = lettered
    ? (clause.match(/(?<![\p{L}\p{N}°'’-])[A-Z](?![\p{L}\p{N}'’-])(?<![AI](?= \p{Ll}))/gu) ?? [])
    : [];
  const namesLetter = (other: Choice) => letters.includes(LETTERS[choices.indexOf(other)] ?? "");
  const isRival = (other: Choice) => other !== choice && (namesText(other) || namesLetter(other));
  return OBJECTS.test(remark) || DECLINES.test(clause) || choices.some(isRival);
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
