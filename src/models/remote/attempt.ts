import { failedCall } from "../../core/errors.js";
import { sum } from "../../core/lists.js";
import type { Message, Reply } from "../../core/model.js";
import { afterThinking } from "../../core/thinking.js";
import { estimateTokens } from "../../core/wrap-model.js";
import type { Call } from "../../protocols/call.js";
import type { WholeReply } from "../../protocols/whole-reply.js";
import { Failure } from "./failure.js";

/** What one try gave. */
export interface Attempt {
  reply: Reply;
  /** Whether the reply shows that the model reasons first. */
  reasoned: boolean;
  /** The client left the temperature out by itself. */
  lostTemperature?: boolean;
}

/** Accepts a reply only if the server read the whole prompt and finished its answer. */
export function attemptOf({ reason, reasoned, ...whole }: WholeReply, { replyStart = "", messages }: Call): Attempt {
  if (!whole.finish) throw new Failure(`a reply that was not finished (${reason ?? "no reason given"})`);
  checkReadWhole(messages, whole.usage?.inputTokens ?? 0);
  // llama-server repeats the start that it was given.
  const reply = {
    ...whole,
    text: whole.text.startsWith(replyStart) ? whole.text.slice(replyStart.length) : whole.text,
  };
  return { reply, reasoned: reasoned || showsReasoning(reply) };
}

/** Thinking in the text, or a whole token budget spent on nothing visible. */
function showsReasoning({ text, finish, tokens, toolCalls }: Reply): boolean {
  return afterThinking(text) !== text || (finish === "length" && text === "" && !tokens?.length && !toolCalls);
}

/** No server's context is smaller, so a lower count is a server that counts in another way. */
const SMALLEST_CONTEXT = 250;
/** A token is at most a word, or about two characters of a script without spaces. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,2}|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;
const MARGIN = 0.75;

/** Ollama cuts a prompt that doesn't fit and answers all the same. Every variant loses the same text, so they would agree. */
function checkReadWhole(messages: Message[], counted: number): void {
  const estimate = sum(messages.map(({ content }) => estimateTokens(content)));
  if (counted < SMALLEST_CONTEXT || counted >= estimate * MARGIN) return;
  const words = sum(messages.map(({ content }) => content.match(WORD)?.length ?? 0));
  if (counted >= words * MARGIN) return;
  throw failedCall(
    `The server read only ${counted} tokens of a prompt of about ${estimate}, so it cut the prompt. Raise its context size: in Ollama, that is num_ctx in a Modelfile, or OLLAMA_CONTEXT_LENGTH.`,
  );
}
