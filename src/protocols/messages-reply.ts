import type { TokenUsage } from "../core/model.js";
import { callsOf, finishOf, listOf, tokenUsage, type WholeReply } from "./whole-reply.js";

/** A reply of Anthropic's Messages. */
export interface WireAnthropicMessage {
  model?: string;
  stop_reason?: string | null;
  content?: { type?: string; text?: string; name?: string; input?: unknown }[];
  usage?: {
    input_tokens?: number;
    output_tokens?: number;
    cache_read_input_tokens?: number | null;
    cache_creation_input_tokens?: number | null;
    output_tokens_details?: { thinking_tokens?: number } | null;
  } | null;
}

export function readMessage({ model, stop_reason: reason, content, usage }: WireAnthropicMessage): WholeReply {
  const ofType = (...kinds: string[]) => listOf(content).filter(({ type = "" }) => kinds.includes(type));
  return {
    text: ofType("text")
      .map(({ text }) => text ?? "")
      .join(""),
    finish: finishOf(reason, false),
    reason,
    ...callsOf(ofType("tool_use").map(({ name = "", input = {} }) => ({ name, arguments: JSON.stringify(input) }))),
    usage: usageOf(usage),
    servedBy: model,
    reasoned:
      ofType("thinking", "redacted_thinking").length > 0 || Boolean(usage?.output_tokens_details?.thinking_tokens),
  };
}

function usageOf(usage: WireAnthropicMessage["usage"]): TokenUsage | undefined {
  if (usage?.input_tokens === undefined) return undefined;
  const [read, written] = [usage.cache_read_input_tokens ?? 0, usage.cache_creation_input_tokens ?? 0];
  // Unlike OpenAI's count of the input, this one leaves out what went through the cache.
  return tokenUsage(usage.input_tokens + read + written, usage.output_tokens, read, written);
}
