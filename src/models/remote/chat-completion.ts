import { textOf } from "../../core/conversation.js";
import type { GenerateRequest, Reply, ReplyToken, TokenUsage } from "../../core/model.js";
import { afterThinking } from "../../core/thinking.js";
import type { WireMessage } from "../../protocols/chat.js";
import { chatTurn } from "../../protocols/chat.js";
import type { Attempt, Dialect } from "./dialect.js";
import { Failure } from "./failure.js";

export interface WireToken {
  token: string;
  logprob: number;
  top_logprobs?: { token: string; logprob: number }[] | null;
}

export interface ChatCompletion {
  model?: string;
  choices?: {
    finish_reason?: string | null;
    message?: WireMessage & { reasoning?: unknown; reasoning_content?: unknown };
    logprobs?: { content?: WireToken[] | null } | null;
  }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number } | null;
    completion_tokens_details?: { reasoning_tokens?: number } | null;
  } | null;
}

export function chatRequest(request: GenerateRequest, dialect: Dialect): Record<string, unknown> {
  const { messages, replyStart, temperature, seed, logprobs, schema } = request;
  const optional = {
    temperature: { temperature },
    seed: { seed },
    // Self-hosted servers trim unlikely tokens by default, which inflates agreement.
    top_p: { top_p: 1 },
    top_k: { top_k: -1 },
    min_p: { min_p: 0 },
    logprobs: logprobs !== undefined && {
      logprobs: true,
      top_logprobs: dialect.alternatives(request),
    },
    response_format: schema && { response_format: { type: "json_schema", json_schema: { name: "answer", schema } } },
  };
  for (const field of dialect.refused) delete optional[field];
  return Object.assign(
    {
      messages: replyStart ? [...messages, { role: "assistant", content: replyStart }] : messages,
      [dialect.lengthField]: dialect.tokenLimit(request),
    },
    ...Object.values(optional),
  );
}

export function tokensOf(wire: WireToken[] | null | undefined): Pick<Reply, "tokens"> {
  if (!Array.isArray(wire)) return {};
  const isWhole = (one: WireToken | null) => typeof one?.token === "string" && typeof one.logprob === "number";
  const chance = ({ token, logprob }: WireToken) => ({ text: token, logprob });
  const withAlternatives = (token: WireToken): ReplyToken => ({
    ...chance(token),
    alternatives: (Array.isArray(token.top_logprobs) ? token.top_logprobs : []).filter(isWhole).map(chance),
  });
  return wire.every(isWhole) ? { tokens: wire.map(withAlternatives) } : {};
}

/** Undefined if the server counted nothing, so that the cost is unknown and not 0. */
export function usageOf({ usage }: ChatCompletion): TokenUsage | undefined {
  if (usage?.prompt_tokens === undefined) return undefined;
  const { prompt_tokens: inputTokens, completion_tokens: written = 0, total_tokens: total = 0 } = usage;
  // Gemini counts its thinking only in the total.
  const outputTokens = Math.max(written, total - inputTokens);
  return { inputTokens, reusedInputTokens: usage.prompt_tokens_details?.cached_tokens ?? 0, outputTokens };
}

/** Any reason but these, such as "abort", means that the server gave up, and what it wrote so far is no reply. */
export function finishOf(reason: string | null | undefined, text: string): NonNullable<Reply["finish"]> {
  if (/^(?:content.filter|refusal|safety)/i.test(reason ?? "")) return "refusal";
  if (/^(?:length|max_tokens)$/i.test(reason ?? "")) return "length";
  if (reason ? /^(?:stop|eos|end_turn|complete|tool.calls|function_call)/i.test(reason) : text !== "") return "stop";
  throw new Failure(`a reply that was not finished (${reason ?? "no reason given"})`);
}

/** The first choice carries the usage of them all. */
export function readCompletion(completion: ChatCompletion, { replyStart = "" }: GenerateRequest, index = 0): Attempt {
  const { message, finish_reason: reason, logprobs } = completion.choices?.[index] ?? {};
  const whole = textOf(chatTurn(message ?? {}));
  const finish = message?.refusal ? "refusal" : finishOf(reason, whole);
  if (!message && finish === "stop") throw new Failure("a reply without a message");
  // llama-server repeats the start that it was given.
  const text = whole.startsWith(replyStart) ? whole.slice(replyStart.length) : whole;
  const reply: Reply = {
    text,
    finish,
    ...tokensOf(logprobs?.content),
    usage: usageOf(index === 0 ? completion : { usage: { prompt_tokens: 0 } }),
    servedBy: completion.model,
  };
  const reasoned = Boolean(
    message?.reasoning || message?.reasoning_content || completion.usage?.completion_tokens_details?.reasoning_tokens,
  );
  const hidesTokens = (reply.usage?.outputTokens ?? 0) > (completion.usage?.completion_tokens ?? Infinity);
  return { reply, reasoned: reasoned || hidesTokens || showsReasoning(reply) };
}

/** Thinking in the text, or a whole token budget spent on nothing visible. */
export function showsReasoning({ text, finish, tokens }: Reply): boolean {
  return afterThinking(text) !== text || (finish === "length" && text === "" && !tokens?.length);
}
