import { SMALL_NUMBERS } from "../parse/number.js";
import { parseNumber } from "../parse/numerals.js";
import { textKey } from "./allowances.js";

const LEAD_IN =
  /^(?:(?:i think|i believe) )?(?:(?:the answer|it|that|this|he|she|they)(?: is| was| are| were|['’]s|['’]re) )?(?:the (?=\S)|an? (?=[\p{L}\d]))?/iu;
const MINOR_WORDS = new Set(["the", "a", "an", "of", "and", "in", "on", "to", "is", "was", "for"]);
const isTelling = (word: string) => !MINOR_WORDS.has(word) && !/^\p{P}$/u.test(word);

/** Equal for answers that differ only in what allowances.ts lists, or in an opening such as "It is". */
export function spellingKey(answer: string): string {
  const bare = answer
    .trim()
    .replace(/\s+/g, " ")
    .replace(/^\$([^$]+)\$$/, "$1")
    .replace(/(?<!\w)[-−](\p{Sc})/gu, "$1-");
  const key = textKey(bare.replace(LEAD_IN, ""));
  return SMALL_NUMBERS.includes(key) ? String(SMALL_NUMBERS.indexOf(key)) : key;
}

/** "Paris", from "The capital of France is Paris": one side of the verb only says the question again. */
export function withoutEcho(answer: string, question: string): string {
  const [, subject, complement] = /^(.{1,300}?) (?:is|are|was|were) (.{1,300})$/.exec(answer.trim()) ?? [];
  // Where the question offers alternatives, its own words are the answer.
  if (!subject || !complement || /\bor\b/.test(question)) return answer;
  const wordsOf = (text: string) => new Set(spellingKey(text).split(" ").filter(isTelling));
  const asked = wordsOf(question.replace(/\b(?:what|which|who|where|when|how)\b/gi, ""));
  const echoes = (part: string) =>
    wordsOf(part).size * 2 > asked.size && [...wordsOf(part)].every((word) => asked.has(word));
  return echoes(subject) === echoes(complement) ? answer : echoes(subject) ? complement : subject;
}

/**
 * Answers that each hold a number that the other lacks are never the same, whatever a judge says. Nor are those that
 * differ only in the case of a unit, or in which way a comparison points.
 */
export function numbersDiffer(a: string, b: string): boolean {
  const blurred = (key: string) => key.toLowerCase().replace(/[<>≤≥]/g, "<");
  if (a !== b && blurred(a) === blurred(b)) return true;
  const numbersIn = (key: string) =>
    (key.replace(/(?<=\d) \/ (?=\d)/g, "/").match(/-?\d+(?:[.,/]\d+)*/g) ?? []).map((text) =>
      /^0\d|\d{16}/.test(text) ? text : (parseNumber(text) ?? text),
    );
  const [first, second] = [numbersIn(a), numbersIn(b)];
  return first.some((number) => !second.includes(number)) && second.some((number) => !first.includes(number));
}

export function shareAWord(a: string, b: string): boolean {
  const words = new Set(a.split(" "));
  return b.split(" ").some((word) => words.has(word) && isTelling(word));
}
