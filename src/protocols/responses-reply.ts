import { callsOf, finishOf, listOf, tokensOf, tokenUsage, type WholeReply, type WireToken } from "./whole-reply.js";

interface OutputItem {
  type?: string;
  phase?: string | null;
  content?: { type?: string; text?: string; logprobs?: WireToken[] | null }[];
  name?: string;
  arguments?: string;
}

/** A reply of OpenAI's Responses. The last event of a stream holds one too. */
export interface WireResponse {
  model?: string;
  status?: string;
  incomplete_details?: { reason?: string } | null;
  output?: OutputItem[];
  usage?: {
    input_tokens?: number;
    output_tokens?: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
    output_tokens_details?: { reasoning_tokens?: number } | null;
  } | null;
}

/** llama-server calls a reply completed even when it was cut off, which only the request's token `limit` can show. */
export function readResponse(response: WireResponse, limit = Infinity): WholeReply {
  const { model, status, incomplete_details: cut, output, usage } = response;
  const ofType = (kind: string) => listOf(output).filter(({ type }) => type === kind);
  const parts = ofType("message")
    .filter(({ phase }) => phase !== "commentary")
    .flatMap(({ content }) => listOf(content));
  const texts = parts.filter(({ type }) => type === "output_text");
  const calls = ofType("function_call").map(({ name = "", arguments: values = "" }) => ({ name, arguments: values }));
  const isAtLimit = status === "completed" && (usage?.output_tokens ?? 0) >= limit;
  const reason = isAtLimit ? "max_output_tokens" : status === "incomplete" ? (cut?.reason ?? status) : status;
  const cache = usage?.input_tokens_details;
  const hasTokens = texts.length > 0 && texts.every(({ logprobs }) => logprobs?.length);
  return {
    text: texts.map(({ text }) => text ?? "").join(""),
    finish: parts.some(({ type }) => type === "refusal")
      ? "refusal"
      : finishOf(reason, parts.length + calls.length > 0),
    reason,
    ...(hasTokens && tokensOf(texts.flatMap(({ logprobs }) => logprobs ?? []))),
    ...callsOf(calls),
    usage:
      usage?.input_tokens === undefined
        ? undefined
        : tokenUsage(usage.input_tokens, usage.output_tokens, cache?.cached_tokens, cache?.cache_write_tokens),
    servedBy: model,
    // Commentary uses up the token limit as thinking does.
    reasoned:
      Boolean(usage?.output_tokens_details?.reasoning_tokens) ||
      listOf(output).some(({ type, phase }) => type === "reasoning" || phase === "commentary"),
  };
}
