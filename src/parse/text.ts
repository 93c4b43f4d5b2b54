import { linesOf, NO_VALUE, statedAnswer } from "./answer-line.js";

/** Code, a list, or a line that leads up to one. Its first line alone would agree with answers that differ. */
const BLOCK = /^\s*(?:[*_]+\s+)?(?:```|(?:[-*•]|1[.)]) |.*:[*_]*\n)/;

export function extractText(text: string): string | null {
  const boxed = /\\boxed\{(.*)\}/.exec(text)?.[1];
  const stated = boxed
    ? cleanText(boxed)
    : statedAnswer(text, (line, all) => (BLOCK.test(all) ? wholeText(all) : cleanText(line)));
  return stated === undefined ? wholeText(text) : stated;
}

function wholeText(text: string): string | null {
  const [, code, closing] = /^[\s*_]*```\w*(?:\n|$)([\s\S]*?)(```|$)/.exec(text) ?? [];
  return code !== undefined && !closing ? null : cleanText(linesOf(code ?? text).join("\n"));
}

function cleanText(answer: string): string | null {
  const bare = answer
    .trim()
    .replace(/^[*_`]+|[*_`]+(?=\.?$)/g, "")
    .replace(/^["“]([^"“”]*)["”]\.?$/, "$1")
    .replace(/(?<!\.\p{L})\.$/u, "")
    .trim();
  return /[\p{L}\p{N}\p{S}]/u.test(bare) && !NO_VALUE.test(bare.slice(0, 80)) ? bare : null;
}
