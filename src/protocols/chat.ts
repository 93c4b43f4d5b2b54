import { PDF } from "../attachments/attach.js";
import type { Part, Turn } from "../core/conversation.js";
import type { Tool } from "../core/model.js";
import type { JsonObject, JsonSchema } from "../util/json.js";
import { callPart, earlierCall, filePart, type OpenAiToolChoice } from "./request-parts.js";
import { resultParts } from "./tool-results.js";

export interface WireCall {
  index?: number | null;
  id?: string | null;
  type?: string;
  extra_content?: JsonObject | null;
  function?: { name?: string; arguments?: string };
}

/** A whole message, or one piece of a streamed one. */
export interface WireMessage {
  role?: string;
  content?: unknown;
  refusal?: string | null;
  tool_calls?: WireCall[] | null;
  tool_call_id?: string;
  annotations?: { type?: string }[] | null;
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
  tools?: { function?: Tool }[] | null;
  tool_choice?: OpenAiToolChoice | null;
  continue_final_message?: boolean;
  response_format?: { type: string; json_schema?: { schema?: JsonSchema; strict?: boolean | null } };
}

interface WirePart {
  image_url?: string | { url?: string; detail?: string };
  file?: { file_data?: string; file_id?: string; filename?: string };
}

function fileIn({ image_url: image, file }: WirePart): Part {
  if (image) return filePart({ ...(typeof image === "string" ? { url: image } : image), mediaType: "image/*" });
  return filePart({ data: file?.file_data, fileId: file?.file_id, name: file?.filename, mediaType: PDF });
}

/** Where Gemini, DeepSeek and OpenRouter put the thinking that must come back with a call. */
const THINKING = /^(?:extra_content|reasoning_content|reasoning_details)$/;

export function chatTurn({
  role = "assistant",
  content,
  tool_calls: calls,
  tool_call_id: callId,
  ...rest
}: WireMessage): Turn {
  const thinking = calls?.length ? Object.entries(rest).filter(([name]) => THINKING.test(name)) : [];
  // Some servers send the content as a list of parts, and others as one string.
  const pieces = Array.isArray(content) ? content : [{ type: "text", text: content }];
  const text = pieces.map((part) => (part?.type === "text" && typeof part.text === "string" ? part.text : "")).join("");
  return {
    role:
      role === "system" || role === "developer" ? "system" : role === "user" || role === "assistant" ? role : "tool",
    parts: resultParts(callId, [
      ...(thinking.length > 0 ? [{ type: "thinking", signed: Object.fromEntries(thinking) } as Part] : []),
      { type: "text", text },
      ...pieces.flatMap((part): Part[] => (part?.type === "text" ? [] : [fileIn(part ?? {})])),
      ...(calls ?? []).map(({ function: call, id, extra_content: extra }) =>
        earlierCall(callPart(call ?? {}), id, extra),
      ),
    ]),
  };
}

/** The shape of the reply, if the request asks for JSON. */
export function requestedSchema({ response_format: format }: WireRequest): JsonSchema | undefined {
  return format?.type?.startsWith("json") ? (format.json_schema?.schema ?? { type: "object" }) : undefined;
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
