// All that may differ between two values, or between a value and its source. Every other character counts.
//   1. Spacing, unless it parts two numbers.
//   2. Typography: kinds of quotes and dashes, ligatures, full-width forms, a script's own digits, and & for "and".
//   3. The case of ordinary words, which units and the letters of a formula are not.
//   4. The punctuation of a sentence, where it is no part of a number, a formula or an address.
//   5. How one amount or one date is written (field-values.ts).
// A source and a graded key may also differ in the accents of Latin letters. docs/answers.md shows this list to users.
import type { Span } from "../core/result.js";
import { plainCharacters } from "./characters.js";
import { CURRENCY, isUnit } from "./units.js";

/** A word, a number or a sign that counts. */
export interface Part extends Span {
  text: string;
  keepsCase: boolean;
}

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const NUMBER = String.raw`(?:(?<![\p{L}\d%)-])-)?(?:\d+(?:[.,]\d+)*|(?<![\p{L}\d.])\.\d+)`;
const TOKEN = new RegExp(
  String.raw`${UNSPACED}\p{M}{0,8}|(?:(?!${UNSPACED})[\p{L}\p{M}])+|${NUMBER}|[⁰¹²³⁴-⁻]+|[^\s\p{Cf}]`,
  "gu",
);
const ADDRESS = /(?<!\S)(?=\S*(?:\w@\w|:\/\/|www\.))\S*[\p{L}\d]/gu;
const [IS_WORD, IS_NUMBER] = [/^\p{L}/u, /^-?\.?\d/];
const IS_CURRENCY = new RegExp(`^(?:${CURRENCY})$`, "u");

/** Each mark of a sentence, with what must hold of the text before and after it for it to be no more than that. */
const PUNCTUATION: [mark: RegExp, isProse: (before: string, after: string) => boolean][] = [
  [/[,;、。`¿¡]/, () => true],
  [/[.…]/, (before, after) => !(/\d$/.test(before) && after.startsWith(".."))],
  [/:/, (before, after) => /\p{L}{2} ?$/u.test(before) || !/^\S/.test(after)],
  [/[!?]/, (before, after) => /\p{L}{2}[!?]* ?$/u.test(before) && !after.startsWith("=")],
  // After a number or a lone letter, these are feet, inches and primes.
  [/['"]/, (before, after) => !/\d'?$/.test(before) && (!/(?<!\p{L})\p{L}'?$/u.test(before) || IS_WORD.test(after))],
  // Two stars at the edge of a word are Markdown's bold, and between two operands they are a power.
  [
    /\*/,
    (before, after) =>
      /(?:^|[\s(])\*\*[\p{L}\d]|[^\s*]\*\*(?:$|[\s.,:;)])/u.test(`${before.slice(-2)}*${after.slice(0, 2)}`),
  ],
  // A hyphen joins words, or a word and a number. Elsewhere it may be a minus.
  [
    /-/,
    (before, after) => /\p{L}{2}\.?\s*-\s*\p{L}{2}|\p{L}{2}-[\p{L}\d]|[\p{L}\d]-\p{L}{2}/u.test(around(before, after)),
  ],
];

function around(before: string, after: string): string {
  return `${before.slice(before.lastIndexOf("-") + 1)}-${after.split("-")[0]}`;
}

/** What is left of a text once the allowances are made, with the place of each part. */
export function partsIn(written: string): Part[] {
  const text = plainCharacters(written);
  const inAddress = new Uint8Array(text.length);
  for (const { index, 0: all } of text.matchAll(ADDRESS)) inAddress.fill(1, index, index + all.length);
  const parts: Part[] = [];
  let quote: string | undefined;
  for (const { 0: token, index: start } of text.matchAll(TOKEN)) {
    const end = start + token.length;
    const [before, after] = [text.slice(Math.max(0, start - 6), start), text.slice(end, end + 6)];
    const closesQuote = token === quote && !IS_WORD.test(after);
    if (closesQuote) quote = undefined;
    else if (/['"]/.test(token) && !/\S$/.test(before)) quote = token;
    const isProse = token.length === 1 && PUNCTUATION.find(([mark]) => mark.test(token))?.[1](before, after);
    if (closesQuote || (isProse && !(inAddress[start] && /[\w/]$/.test(before)))) continue;
    const keepsCase = IS_WORD.test(token) && (isUnit(token, before, text) || isVariable(token, before, after));
    for (const piece of plainToken(token).split(" ")) parts.push({ text: piece, start, end, keepsCase });
  }
  return withoutProseBrackets(parts);
}

function plainToken(token: string): string {
  if (token === "&") return "and";
  if (IS_NUMBER.test(token)) return token.replace(/^(-?)\./, "$10.").replace(/(?<!^-?0),(?=\d{3}(?!\d))/g, "");
  const plain = token.replace(/(\p{M}{8})\p{M}+/gu, "$1").normalize("NFKC");
  return /^[⁰¹²³⁴-⁻]/.test(token) ? `^ ${plain.replace("−", "-")}` : plain.replace("⁄", " / ");
}

/** A TeX command, or a Greek symbol, or a lone letter at an operator. */
function isVariable(word: string, before: string, after: string): boolean {
  if (before.endsWith("\\")) return true;
  const atOperator = /[\w)] ?[=<>+*^_] ?$/.test(before) || /^(?: ?[=<>+*^_] ?[\w(-]|\(\w\))/.test(after);
  const isGreekSymbol = /^\p{sc=Greek}[a-z]?$/u.test(word) && !/\p{sc=Greek}{2}/u.test(before + after);
  return isGreekSymbol || (word.length === 1 && atOperator);
}

/** Round brackets around words are punctuation. Around an amount they may be a minus, and in a formula they group. */
function withoutProseBrackets(parts: Part[]): Part[] {
  const dropped = new Set<number>();
  let open: number | undefined;
  const holdsWords = (from: number, to: number) => {
    const inner = parts.slice(from + 1, to).map(({ text }) => text);
    const [first = ""] = inner;
    return IS_WORD.test(first) && !IS_CURRENCY.test(first) && inner.every((text) => /^[\p{L}\d]/u.test(text));
  };
  for (const [index, { text }] of parts.entries()) {
    if (text === ")" && open !== undefined && holdsWords(open, index)) dropped.add(open).add(index);
    if (text === "(" || text === ")") open = text === "(" ? index : undefined;
  }
  if (open !== undefined && holdsWords(open, parts.length)) dropped.add(open);
  return parts.filter((_, index) => !dropped.has(index));
}

/** Through upper case, so that ß is ss. */
export function withoutCase(text: string): string {
  return text.toUpperCase().toLowerCase();
}

export function withoutAccents(text: string): string {
  return text.replace(/[\p{sc=Latin}]\p{M}*/gu, (letter) => letter.slice(0, 2).normalize("NFD").replace(/\p{M}/gu, ""));
}

/** Equal for two texts that differ only in what is allowed. A text that is all punctuation equals only itself. */
export function textKey(text: string): string {
  const key = partsIn(text).map((part) => (part.keepsCase ? part.text : withoutCase(part.text)));
  return key.join(" ") || text.trim();
}
