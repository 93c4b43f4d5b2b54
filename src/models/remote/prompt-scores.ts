import { cannotScore } from "../../calls/session.js";
import type { ScoreRequest, Scores } from "../../core/model.js";
import { addUsage, noUsage } from "../../core/result.js";
import { type ChatCompletion, usageOf } from "../../protocols/chat-reply.js";
import { chatMessage } from "../../protocols/chat-request.js";
import { at, commonPrefixLength, sum } from "../../util/lists.js";

/** vLLM's addition to a completion: for each token of the prompt but the first, its id and log-probability. */
interface ScoredCompletion extends ChatCompletion {
  prompt_logprobs?: (Record<string, { logprob: number }> | null)[] | null;
}

/** The continuation goes in as the assistant's turn. With `end`, the template closes that turn and its marker is scored. */
export function scoringRequest(
  { messages, replyStart, end }: ScoreRequest,
  continuation: string,
): Record<string, unknown> {
  return {
    messages: [
      ...messages.map((message) => chatMessage(message)),
      { role: "assistant", content: replyStart + continuation },
    ],
    add_generation_prompt: false,
    continue_final_message: !end,
    prompt_logprobs: 0,
    max_tokens: 1,
  };
}

export const PROMPT_TOKENS = "a prompt's tokens (vLLM's prompt_logprobs)";

/** Sums each prompt from the first token on which the prompts differ. What they share can't change the reading. */
export function readScores(completions: ScoredCompletion[], name: string): Scores {
  const prompts = completions.map(({ prompt_logprobs: positions }) => {
    const entries = positions?.slice(1).map((position) => Object.entries(position ?? {}));
    // With more than one token at a position there is no telling which one the prompt has.
    if (!entries?.length || entries.some(({ length }) => length !== 1)) throw cannotScore(name, PROMPT_TOKENS);
    return entries.map((entry) => at(entry, 0));
  });
  const ids = prompts.map((tokens) => tokens.map(([id]) => id));
  const shared = Math.min(...ids.map((one) => commonPrefixLength(one, at(ids, 0))));
  const total = noUsage();
  for (const completion of completions) addUsage(total, usageOf(completion) ?? {});
  const { inputTokens, reusedInputTokens, outputTokens } = total;
  return {
    logLikelihoods: prompts.map((tokens) => sum(tokens.slice(shared).map(([, { logprob }]) => logprob))),
    usage: { inputTokens, reusedInputTokens, outputTokens },
    servedBy: completions[0]?.model,
  };
}
