import { estimateTokens } from "../../calls/wrap-model.js";
import { failedCall } from "../../core/errors.js";
import type { Message } from "../../core/model.js";
import { type Call, piecesOf } from "../../protocols/call.js";
import { sum } from "../../util/lists.js";
import { fingerprint } from "../../util/random.js";

// Ollama makes each part of a message a message, drops the oldest until the prompt fits, cuts what is left if that is
// still too long, and answers all the same. Every variant loses the same text, so they would agree.

const SMALLEST_CONTEXT = 250;
/** A token is at most a word, or about two characters of a script without spaces. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,2}|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;
const MARGIN = 0.75;

const fewestTokens = (text: string) => MARGIN * Math.min(estimateTokens(text), text.match(WORD)?.length ?? 0);

const cutPrompt = (counted: number) =>
  failedCall(
    `The server read only ${counted} tokens, and cut the prompt to fit its context. Raise its context size: in Ollama, that is num_ctx in a Modelfile, or OLLAMA_CONTEXT_LENGTH.`,
  );

/** Fails a call whose server counted far fewer tokens than were sent. */
export function checkReadWhole({ messages, directsCache }: Call, counted: number): void {
  const last = messages.at(-1);
  if (!last || counted >= MARGIN * sum(messages.map(({ content }) => estimateTokens(content)))) return;
  const fewest = sum(messages.map(({ content }) => fewestTokens(content)));
  if (counted >= fewest || fewest < SMALLEST_CONTEXT * MARGIN) return;
  // The last part is never dropped, so a count that is too low even for that comes from a server that counts in another way.
  const kept = directsCache ? (piecesOf(last).findLast((piece) => piece.trim()) ?? "") : last.content;
  if (counted > 0 && counted >= Math.min(SMALLEST_CONTEXT, fewestTokens(kept))) throw cutPrompt(counted);
}

const PADDING_TOKENS = 64;
const PADDING: Message = { role: "user", content: "and ".repeat(PADDING_TOKENS) };
/** Half of the smallest context that Ollama has had by default. */
const SURELY_FITS = 1024;
const TOKENS_PER_FILE = 4096;
const MOST_REMEMBERED = 256;

/** Letters take at least three to a token, and any other character may be a token of its own. */
function mostTokens({ messages, tools }: Call): number {
  const text = messages.map(({ content }) => content).join("") + (tools ? JSON.stringify(tools) : "");
  const others = new TextEncoder().encode(text.replace(/[a-z ]+/gi, "")).length;
  return text.length / 3 + others + TOKENS_PER_FILE * sum(messages.map((one) => one.attachments?.length ?? 0));
}

/**
 * A count can't show that a small part is missing. So a prompt that may not fit is sent once more, behind some padding.
 * The padding is the first thing to be dropped: if the count rises by all of it, nothing was.
 */
export function createFitCheck() {
  let largestRead = SURELY_FITS;
  /** By how prompts begin, the longest that fitted. The variants of one question mostly need only one check. */
  const fitted = new Map<string, number>();
  return async (call: Call, counted: number, count: (padded: Call) => Promise<number>): Promise<void> => {
    largestRead = Math.max(largestRead, counted);
    const size = mostTokens(call);
    if (size <= largestRead) return;
    const { messages } = call;
    const start = fingerprint(messages.map(({ content, attachments }) => [content.slice(0, 500), attachments]));
    if (size <= (fitted.get(start) ?? 0)) return;
    const first = messages.findIndex(({ role }) => role !== "system");
    const padded = { ...call, maxTokens: 1, messages: messages.toSpliced(first, 0, PADDING) };
    if ((await count(padded)) < counted + PADDING_TOKENS * MARGIN) throw cutPrompt(counted);
    fitted.set(start, size + PADDING_TOKENS / 2);
    if (fitted.size > MOST_REMEMBERED) fitted.delete(fitted.keys().next().value as string);
  };
}

/** Only its replies through Chat Completions name it, so its usual port counts too. */
export function isOllama(reply: object | undefined, address = ""): boolean {
  return Object(reply).system_fingerprint === "fp_ollama" || /:11434(?:\/|$)/.test(address);
}
