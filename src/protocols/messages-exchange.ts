import type { Exchange } from "../core/conversation.js";
import type { JsonSchema } from "../util/json.js";
import { carrying, checkThread } from "./carried-fields.js";
import { readMessage } from "./messages-reply.js";
import {
  type Block,
  type Content,
  callOf,
  isRunResult,
  resultOf,
  sinceCompaction,
  turnsOf,
  type WireTurn,
} from "./messages-turns.js";
import { continuesStarted, otherTool, textPart, toolOf } from "./request-parts.js";
import { inCallOrder } from "./tool-results.js";
import { listOf } from "./whole-reply.js";

type Format = { schema?: JsonSchema } | null;

/** What is read of a request to Anthropic's Messages. */
export interface MessagesRequest {
  system?: Content | null;
  messages: WireTurn[];
  tools?:
    | { type?: string | null; name?: string; description?: string; input_schema?: unknown; strict?: boolean }[]
    | null;
  tool_choice?: { type?: string; name?: string } | null;
  output_config?: { effort?: string | null; format?: Format } | null;
  output_format?: Format;
  mcp_servers?: unknown[] | null;
  thread?: unknown;
}

export interface MessagesReply {
  content?: Block[];
  stop_reason?: string | null;
}

export interface MessagesEvent {
  type?: string;
  index?: number;
  content_block?: Block;
  delta?: { text?: string; partial_json?: string; citation?: { type?: string }; stop_reason?: string | null };
}

/** The message that a stream's events add up to. After an error it has no reason to stop, and so is not complete. */
export function streamedMessage(events: MessagesEvent[]): MessagesReply {
  const blocks = new Map<number | undefined, Block>();
  for (const { index, content_block: started, delta } of events) {
    if (started) blocks.set(index, { ...started });
    const block = blocks.get(index);
    if (!block || !delta) continue;
    if (delta.text) block.text = (block.text ?? "") + delta.text;
    // The block starts with an empty input, which the pieces replace.
    if (delta.partial_json) block.inputText = (block.inputText ?? "") + delta.partial_json;
    if (delta.citation) block.citations = [...listOf(block.citations), delta.citation];
  }
  const last = events.findLast(({ type, delta }) => type === "error" || delta?.stop_reason);
  return { content: [...blocks.values()], stop_reason: last?.delta?.stop_reason };
}

export function messagesExchange(request: MessagesRequest, reply: MessagesReply): Exchange {
  const { system, messages, tool_choice: choice, output_config: output } = request;
  checkThread(request.thread);
  if (messages.at(-1)?.role === "assistant") throw continuesStarted();
  const [offered, content] = [request.tools ?? [], listOf(reply.content)];
  const isFunction = ({ type }: { type?: string | null }) => !type || type === "custom";
  const calls = content.filter(({ type }) => type === "tool_use");
  const other = offered.find(
    (tool) => !isFunction(tool) && [choice, ...calls].some((one) => one?.name && one.name === tool.name),
  );
  if (other) throw otherTool(other.name);
  const { text, finish } = readMessage(reply);
  const format = output?.format ?? request.output_format;
  return {
    turns: inCallOrder(
      [...(system ? [{ role: "system", content: system }] : []), ...sinceCompaction(messages)].flatMap(turnsOf),
    ),
    schema: format?.schema,
    strict: true,
    tools: offered.filter(isFunction).map((tool) => toolOf(tool, tool.input_schema)),
    toolChoice: choice?.name
      ? { name: choice.name }
      : ((choice?.type === "any" ? "required" : choice?.type) as Exchange["toolChoice"]),
    hasOtherTools: !offered.every(isFunction) || listOf(request.mcp_servers).length > 0,
    providerRuns: content.filter(isRunResult).map(resultOf),
    citesRuns: content.some(({ citations }) => listOf(citations).some(({ type }) => type?.startsWith("web_search"))),
    ...carrying({ ...request, output_config: output?.effort ? { effort: output.effort } : undefined }),
    reply: { role: "assistant", parts: [textPart(text), ...calls.map(callOf)] },
    isComplete: finish === "stop",
  };
}
