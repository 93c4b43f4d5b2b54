import { isObject, keepLongIntegers, tryParseJson } from "../core/json.js";
import type { Method } from "../core/method.js";
import type { Reply } from "../core/model.js";
import type { Answer, Question, Variant } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { afterThinking } from "../core/thinking.js";
import { DECLINES, linesOf, NO_VALUE, statedAnswer } from "./answer-line.js";
import { extractChoice } from "./extract-choice.js";
import { extractNumber } from "./extract-number.js";

type Vote = Pick<Evidence, "reading" | "problem">;

/** A reply as a reading with all its weight on one answer, or on none. */
export function readVote(
  reply: Reply,
  question: Question,
  variant: Variant,
  { reasoning }: Pick<Method, "reasoning">,
): Vote {
  if (reply.finish === "refusal") return { reading: [], problem: "refusal" };
  const visible = afterThinking(reply.text);
  const isCutOff = visible === null || reply.finish === "length";
  // Reasoning that was cut off might have ended anywhere. A short reply may just have gone on to explain itself.
  const usable = isCutOff ? (reasoning || question.schema ? "" : finishedPart(visible ?? "", variant)) : visible;
  const answer = extractAnswer(usable, question, variant);
  if (answer !== undefined) return { reading: [{ answer, probability: 1 }] };
  return { reading: [], problem: isCutOff ? "cut-off" : "unreadable" };
}

/** The start of a short reply that was cut off, where it is plainly the whole answer and the rest explains it. */
function finishedPart(text: string, { choices }: Variant): string {
  const pattern =
    choices.length > 0 ? /^\s*(?:.*\n|\W*(?:Answer\W*)?(?:[A-Z][.)]|Yes[.,]|No[.,]) )/ : /^\W*answer\W*:.*\w.*\n/i;
  return pattern.exec(text)?.[0] ?? "";
}

/** Undefined for no answer, since null is the choice that rejects every candidate. */
function extractAnswer(text: string, question: Question, variant: Variant): Answer | null | undefined {
  if (variant.choices.length > 0) return extractChoice(text, variant)?.answer;
  if (question.type === "number") return extractNumber(text) ?? undefined;
  return (question.schema ? extractJson(text) : extractText(text)) ?? undefined;
}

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

/** The object or list in a reply, which may stand in a code fence or between sentences. */
export function extractJson(text: string): Answer | null {
  const fenced = [...text.matchAll(/```(?:json)?\s*([\s\S]*?)```/gi)].at(-1)?.[1];
  const start = text.search(/[{[]/);
  const end = text.lastIndexOf(text[start] === "{" ? "}" : "]");
  // "I can't help with that, see [1]" holds a list, and is a refusal.
  const inProse = DECLINES.test(text.slice(0, start)) ? [] : [fenced ?? "", text.slice(start, end + 1)];
  for (const candidate of [text, ...inProse]) {
    const value = tryParseJson(keepLongIntegers(candidate));
    if (isObject(value) || Array.isArray(value)) return value;
  }
  return null;
}
