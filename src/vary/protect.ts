import { NEGATIONS, NUMBER_WORDS, STOP_WORDS } from "./english.js";

/** Spans whose loss or change could change the right answer. Lengths are bounded, to keep matching linear. */
const SPANS = [
  /```[\s\S]*?(?:```|$)|`[^`\n]{1,500}`/g,
  /^(?: {4}|\t).*/gm,
  /"[^"\n]{1,500}"|“[^”]{1,500}”|«[^»]{1,500}»|「[^」]{1,500}」|(?<![\p{L}\p{N}])['‘][^'’\n]{1,500}['’](?![\p{L}\p{N}])/gu,
  // TeX, but not the text between two prices.
  /\$(?![\d\s])[^$\n]{1,500}\$|\\\([^\n]{1,500}?\\\)/g,
  // Addresses, identifiers, paths, compounds and markup: a word with a symbol inside or around it.
  /(?<!\S)(?=\S{0,200}?(?:[\p{L}\p{N}][-.(][\p{L}\p{N}]|[_/\\@=<>{}[\]|^*+#&]))\S+/gu,
  // A number, and the word after it, which is usually its unit.
  /\p{N}[\p{N}.,]*(?:['’]s)?(?: ?(?:square |cubic )?[%°]?\p{L}{1,20}(?: per \p{L}{1,20})?)?/gu,
  // An operator with its operands.
  /(?<!\S)\S{1,50} [-+*/×÷=<>≤≥^−](?= (\S{1,50}))/gu,
  /(?<= [-+*/×÷=<>≤≥^−] )\S{1,50}/gu,
];

/** 1 for each character of the text that edits must leave alone. */
export function protectedMask(text: string): Uint8Array {
  const mask = new Uint8Array(text.length);
  const lock = (match: RegExpExecArray) => mask.fill(1, match.index, match.index + match[0].length);
  for (const pattern of SPANS) for (const match of text.matchAll(pattern)) lock(match);
  let followsNumber = false;
  for (const match of text.matchAll(/\p{L}+(?:['’]\p{L}+)?/gu)) {
    const word = match[0].toLowerCase();
    const isNumber = NUMBER_WORDS.has(word);
    const isNegation = NEGATIONS.has(word) || /n['’]t$/.test(word);
    if (isNumber || followsNumber || isNegation || isName(match[0], text, match.index)) lock(match);
    followsNumber = isNumber;
  }
  return mask;
}

/** At the start of a sentence a capital proves nothing, so there any word but a stop word may be a name. */
function isName(word: string, text: string, index: number): boolean {
  if (!/\p{Lu}/u.test(word)) return false;
  const startsSentence = index === 0 || /[.?!:\n]\s*$/.test(text.slice(Math.max(0, index - 4), index));
  return !(startsSentence && STOP_WORDS.has(word.toLowerCase()));
}

/** Whether a rewrite still has every number of the original. */
export function keepsNumbers(original: string, rewrite: string): boolean {
  const numbersIn = (text: string) => (text.match(/\d+(?:[.,]\d+)*/g) ?? []).map((n) => n.replace(/,(?=\d{3}\b)/g, ""));
  const kept = new Set(numbersIn(rewrite));
  return numbersIn(original).every((number) => kept.has(number));
}
