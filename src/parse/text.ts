import { statedAnswer } from "./answer-line.js";
import { NO_VALUE } from "./declines.js";
import { linesOf, withoutQuoted } from "./own-words.js";

/** Code, a list, or a line that leads up to one. Its first line alone would agree with answers that differ. */
const BLOCK = /^\s*(?:[*_]+\s+)?(?:```|(?:[-*•]|1[.)]) |.*:[*_]*\n)/;

const LABELLED = /^[^\p{L}\p{N}\n]{0,8}answer:/imu;

export function extractText(text: string, input = ""): string | null {
  const stated = statedAnswer(
    text,
    (span, all) => (BLOCK.test(all) ? wholeText(all.replace(/^[*_]+(?=\s)/, "")) : cleanText(span)),
    input,
  );
  if (stated !== undefined) return stated;
  // An answer that is only quoted is not the model's own, and neither is the text around it.
  return LABELLED.test(text) && !LABELLED.test(withoutQuoted(text)) ? null : wholeText(text);
}

function wholeText(text: string): string | null {
  const [, code, closing] = /^[\s*_]*```\w*(?:\n|$)([\s\S]*?)(```|$)/.exec(text) ?? [];
  return code !== undefined && !closing ? null : cleanText(linesOf(code ?? text).join("\n"));
}

function cleanText(answer: string): string | null {
  const bare = answer
    .trim()
    // Only marks that are plainly Markdown go: those of __init__ and A* are part of the answer.
    .replace(/^(\*{1,3}|`+)(?=\S)([^*`]+)\1(?=\.?$)/, "$2")
    .replace(/^(_{1,2})(\p{Lu}[^_]*)\1(?=\.?$)/u, "$2")
    .replace(/^\*\*(?=\p{Lu}[^*]*$)|(?<=^[^*]{2,200})\*\*(?=\.?$)/u, "")
    .replace(/^\\text(?:bf)?\{([^{}]*)\}$/, "$1")
    .replace(/^["“]([^"“”]*)["”]\.?$/, "$1")
    .replace(/(?<!\.\p{L})\.$/u, "")
    .trim();
  return /[\p{L}\p{N}\p{S}]/u.test(bare) && !NO_VALUE.test(bare.slice(0, 80)) ? bare : null;
}
