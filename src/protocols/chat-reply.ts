import { textOf } from "../core/conversation.js";
import type { TokenUsage } from "../core/model.js";
import { display } from "../util/json.js";
import { chatTurn, type WireMessage } from "./chat.js";
import { callsOf, finishOf, listOf, tokensOf, tokenUsage, type WholeReply, type WireToken } from "./whole-reply.js";

type Chances = Record<string, number>;

/** OpenAI's shape is `content`, and Together's is the rest. */
interface WireLogprobs {
  content?: WireToken[] | null;
  tokens?: string[];
  token_logprobs?: number[];
  top_logprobs?: Chances | Chances[] | null;
}

export interface ChatCompletion {
  model?: string;
  choices?: {
    finish_reason?: string | null;
    message?: WireMessage & { reasoning?: unknown; reasoning_content?: unknown };
    logprobs?: WireLogprobs | null;
  }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
    completion_tokens_details?: { reasoning_tokens?: number } | null;
  } | null;
}

export function usageOf({ usage }: ChatCompletion): TokenUsage | undefined {
  if (usage?.prompt_tokens === undefined) return undefined;
  const {
    prompt_tokens: input,
    completion_tokens: written = 0,
    total_tokens: total = 0,
    prompt_tokens_details: cache,
  } = usage;
  // Gemini counts its thinking only in the total.
  return tokenUsage(input, Math.max(written, total - input), cache?.cached_tokens, cache?.cache_write_tokens);
}

/** One choice of a completion. The first carries the usage of them all. */
export function readCompletion(completion: ChatCompletion, index = 0): WholeReply {
  const { message, finish_reason: reason, logprobs } = completion.choices?.[index] ?? {};
  const text = textOf(chatTurn({ content: message?.content }));
  const calls = listOf(message?.tool_calls).map(({ function: call }) => ({
    name: call?.name ?? "",
    arguments: display(call?.arguments ?? ""),
  }));
  const finish = message?.refusal ? "refusal" : finishOf(reason, text !== "" || calls.length > 0);
  const usage = index === 0 ? usageOf(completion) : tokenUsage(0);
  const hidesTokens = (usage?.outputTokens ?? 0) > (completion.usage?.completion_tokens ?? Infinity);
  const thinking =
    message?.reasoning || message?.reasoning_content || completion.usage?.completion_tokens_details?.reasoning_tokens;
  return {
    text,
    ...(!message && finish === "stop" ? { reason: "it has no message" } : { finish, reason }),
    ...tokensOf(wireTokens(logprobs)),
    ...callsOf(calls),
    usage,
    servedBy: completion.model,
    reasoned: Boolean(thinking) || hidesTokens,
  };
}

export function wireTokens(logprobs: WireLogprobs | null | undefined): WireToken[] | null | undefined {
  const { content, tokens, token_logprobs: chosen, top_logprobs: top } = logprobs ?? {};
  if (content?.length || !Array.isArray(tokens)) return content;
  // A single map says nothing of its place, so it counts only for the first token whose own value it holds.
  const place = tokens.findIndex((token, index) => Object(top)[token] === chosen?.[index]);
  return tokens.map((token, index) => {
    const chances = Array.isArray(top) ? top[index] : index === place ? top : undefined;
    const alternatives = Object.entries(chances ?? {}).map(([text, logprob]) => ({ token: text, logprob }));
    return { token, logprob: chosen?.[index] as number, top_logprobs: alternatives };
  });
}
