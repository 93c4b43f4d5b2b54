import { afterThinking } from "../../calls/thinking.js";
import type { Reply } from "../../core/model.js";
import type { Call } from "../../protocols/call.js";
import type { WholeReply } from "../../protocols/whole-reply.js";
import { checkReadWhole } from "./cut-prompt.js";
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
export function attemptOf({ reason, reasoned, ...whole }: WholeReply, call: Call): Attempt {
  const { replyStart = "" } = call;
  if (!whole.finish) throw new Failure(`a reply that was not finished (${reason ?? "no reason given"})`);
  checkReadWhole(call, whole.usage?.inputTokens ?? 0);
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
