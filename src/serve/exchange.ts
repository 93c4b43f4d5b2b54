import type { Exchange } from "../methods/rate-reply.js";
import { textOf } from "../models/remote/chat-completion.js";
import { type ChatRequest, requestedSchema } from "./requests.js";

interface WireCall {
  index?: number;
  function?: { name?: string; arguments?: string };
}

/** A whole message, or one piece of a streamed one. */
interface WireMessage {
  content?: unknown;
  refusal?: string | null;
  tool_calls?: WireCall[] | null;
}

export interface WireReply {
  id?: string;
  created?: number;
  model?: string;
  usage?: unknown;
  error?: unknown;
  choices?: { index?: number; finish_reason?: string | null; message?: WireMessage; delta?: WireMessage }[];
}

/** The first choice of a completion, given whole or as its chunks. */
export function toExchange(request: ChatRequest, replies: WireReply[]): Exchange {
  const choices = replies.flatMap((reply) => reply.choices ?? []).filter(({ index = 0 }) => index === 0);
  const pieces = choices.map(({ message, delta }) => message ?? delta ?? {});
  const toolCalls: Exchange["toolCalls"] = [];
  for (const [position, { index = position, function: part }] of pieces.flatMap((piece) => [
    ...(piece.tool_calls ?? []).entries(),
  ])) {
    toolCalls[index] = {
      name: part?.name || (toolCalls[index]?.name ?? ""),
      arguments: (toolCalls[index]?.arguments ?? "") + (part?.arguments ?? ""),
    };
  }
  const finish = choices.findLast((choice) => choice.finish_reason)?.finish_reason ?? "";
  return {
    turns: request.messages.map(toTurn),
    schema: requestedSchema(request),
    tools: (request.tools ?? []).flatMap((tool) => tool.function ?? []),
    text: pieces.map(({ content }) => textOf(content)).join(""),
    toolCalls: toolCalls.filter(Boolean),
    isComplete:
      ["stop", "tool_calls"].includes(finish) &&
      !pieces.some(({ refusal }) => refusal) &&
      !replies.some(({ error }) => error),
  };
}

export function toTurn({
  role,
  content,
  tool_calls: calls,
}: WireMessage & { role: string }): Exchange["turns"][number] {
  const called = (calls ?? []).map((call) => `Called ${call.function?.name} with ${call.function?.arguments}`);
  const isText = !Array.isArray(content) || content.every((part) => part?.type === "text");
  return {
    role:
      role === "system" || role === "developer" ? "system" : role === "user" || role === "assistant" ? role : "tool",
    text: isText ? [textOf(content), ...called].filter(Boolean).join("\n") : null,
  };
}
