import type { Exchange, Part, ToolCall, Turn } from "../core/conversation.js";
import { textOf } from "../core/conversation.js";
import type { JsonSchema } from "../core/json.js";

interface WireCall {
  index?: number;
  function?: { name?: string; arguments?: string };
}

/** A whole message, or one piece of a streamed one. */
export interface WireMessage {
  role?: string;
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

/** What is read of a chat request. */
export interface WireRequest {
  messages: WireMessage[];
  tools?: { function?: Exchange["tools"][number] }[] | null;
  response_format?: { type: string; json_schema?: { schema?: JsonSchema } };
}

export function chatTurn({ role = "assistant", content, tool_calls: calls }: WireMessage): Turn {
  // Some servers send the content as a list of parts, and others as one string.
  const pieces = Array.isArray(content) ? content : [{ type: "text", text: content }];
  const text = pieces.map((part) => (part?.type === "text" && typeof part.text === "string" ? part.text : "")).join("");
  return {
    role:
      role === "system" || role === "developer" ? "system" : role === "user" || role === "assistant" ? role : "tool",
    parts: [
      { type: "text", text },
      ...pieces.flatMap((part): Part[] => (part?.type === "text" ? [] : [{ type: "file" }])),
      ...(calls ?? []).map(
        ({ function: call }): Part => ({ type: "tool-call", name: call?.name ?? "", arguments: call?.arguments ?? "" }),
      ),
    ],
  };
}

/** The shape of the reply, if the request asks for JSON. */
export function requestedSchema({ response_format: format }: WireRequest): JsonSchema | undefined {
  return format?.type?.startsWith("json") ? (format.json_schema?.schema ?? { type: "object" }) : undefined;
}

/** A request with the first choice of its completion, which is given whole or as its chunks. */
export function chatExchange(request: WireRequest, replies: WireReply[]): Exchange {
  const choices = replies.flatMap((reply) => reply.choices ?? []).filter(({ index = 0 }) => index === 0);
  const pieces = choices.map(({ message, delta }) => message ?? delta ?? {});
  const calls: ToolCall[] = [];
  for (const piece of pieces) {
    for (const [position, { index = position, function: part }] of (piece.tool_calls ?? []).entries()) {
      const { name = "", arguments: start = "" } = calls[index] ?? {};
      calls[index] = { type: "tool-call", name: part?.name || name, arguments: start + (part?.arguments ?? "") };
    }
  }
  const text = pieces.map((piece) => textOf(chatTurn(piece))).join("");
  const finish = choices.findLast((choice) => choice.finish_reason)?.finish_reason ?? "";
  const hasFailed = pieces.some(({ refusal }) => refusal) || replies.some(({ error }) => error);
  return {
    turns: request.messages.map(chatTurn),
    schema: requestedSchema(request),
    tools: (request.tools ?? []).flatMap((tool) => tool.function ?? []),
    reply: { role: "assistant", parts: [{ type: "text", text }, ...calls.filter(Boolean)] },
    isComplete: ["stop", "tool_calls"].includes(finish) && !hasFailed,
  };
}

/** One server-sent event. */
export function eventText(data: string, event?: string): string {
  return `${event ? `event: ${event}\n` : ""}${data
    .split("\n")
    .map((line) => `data: ${line}\n`)
    .join("")}\n`;
}

/** One chunk of a streamed completion, as an event. `fields` are those beside its choice, such as `id` and `usage`. */
export function chunkEvent(fields: object, delta: object, finish: string | null = null): string {
  const choices = [{ index: 0, delta, finish_reason: finish }];
  return eventText(JSON.stringify({ ...fields, object: "chat.completion.chunk", choices }));
}
