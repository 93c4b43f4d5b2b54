import type { Reply, ReplyToken, TokenUsage } from "../core/model.js";

/** A whole reply in no protocol's form. Its text holds neither thinking nor commentary. */
export interface WholeReply extends Pick<Reply, "text" | "tokens" | "toolCalls" | "servedBy"> {
  /** Absent if the server gave up or is not done, so that what it wrote is no reply. */
  finish?: Reply["finish"];
  /** The server's own word for how it ended. */
  reason?: string | null;
  /** Absent if the server counted nothing, so that the cost is unknown and not 0. */
  usage?: TokenUsage;
  /** Whether it shows that the model reasons first. */
  reasoned: boolean;
}

export interface WireToken {
  token: string;
  logprob: number;
  top_logprobs?: { token: string; logprob: number }[] | null;
}

export function tokensOf(wire: WireToken[] | null | undefined): Pick<Reply, "tokens"> {
  if (!Array.isArray(wire)) return {};
  const isWhole = (one: WireToken | null) => typeof one?.token === "string" && typeof one.logprob === "number";
  const chance = ({ token, logprob }: WireToken) => ({ text: token, logprob });
  const withAlternatives = (token: WireToken): ReplyToken => ({
    ...chance(token),
    alternatives: listOf(token.top_logprobs).filter(isWhole).map(chance),
  });
  return wire.every(isWhole) ? { tokens: wire.map(withAlternatives) } : {};
}

/** Any reason but these, such as "abort", means that the server gave up. */
export function finishOf(reason: string | null | undefined, hasContent: boolean): Reply["finish"] {
  if (!reason) return hasContent ? "stop" : undefined;
  if (/^(?:content.filter|refusal|safety)/i.test(reason)) return "refusal";
  if (/^(?:length|max_(?:output_)?tokens|model_context_window_exceeded)$/i.test(reason)) return "length";
  return /^(?:stop|eos|end_turn|complete|tool.(?:calls|use)|function_call)/i.test(reason) ? "stop" : undefined;
}

export function callsOf(toolCalls: NonNullable<Reply["toolCalls"]>): Pick<Reply, "toolCalls"> {
  return toolCalls.length > 0 ? { toolCalls } : {};
}

/** `input` includes the tokens that were read from the prompt cache or written to it. */
export function tokenUsage(
  input: number,
  output?: number | null,
  read?: number | null,
  written?: number | null,
): TokenUsage {
  return {
    inputTokens: input,
    reusedInputTokens: read ?? 0,
    ...(written ? { cacheWriteTokens: written } : {}),
    outputTokens: output ?? 0,
  };
}

/** A server may send anything where a list belongs. */
export function listOf<T>(list: T[] | null | undefined): T[] {
  return Array.isArray(list) ? list.filter(Boolean) : [];
}
