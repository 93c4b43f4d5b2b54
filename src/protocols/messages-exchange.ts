import { PDF } from "../attachments/attach.js";
import type { Exchange, Part, Turn } from "../core/conversation.js";
import { unsupported } from "../core/errors.js";
import type { JsonSchema } from "../core/json.js";
import { readMessage } from "./messages-reply.js";
import { callPart, carrying, filePart, heldByProvider, otherTool, textPart, toolOf } from "./request-parts.js";
import { listOf } from "./whole-reply.js";

type Content = string | Block[];

interface Block extends Partial<Record<"type" | "text" | "name" | "title" | "context", string>> {
  is_error?: boolean;
  input?: unknown;
  /** The input as a stream spelled it. */
  inputText?: string;
  content?: Content;
  citations?: { type?: string }[] | null;
  source?: Partial<Record<"type" | "media_type" | "data" | "url" | "file_id", string>> & { content?: Content };
}

type Format = { schema?: JsonSchema } | null;

/** What is read of a request to Anthropic's Messages. */
export interface MessagesRequest {
  system?: Content | null;
  messages: { role: string; content?: Content }[];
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

const FIELDS = {
  handling: ["metadata", "service_tier", "inference_geo", "speed", "provider"],
  answer: ["thinking", "output_config", "chat_template_kwargs"],
  // It may also forbid parallel calls.
  withTools: ["tool_choice"],
};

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
  if (request.thread) throw heldByProvider("thread");
  if (messages.at(-1)?.role === "assistant")
    throw unsupported("The reply continues a message that the request began, so it is no whole answer to rate.");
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
    turns: [...(system ? [{ role: "system", content: system }] : []), ...messages].flatMap(turnsOf),
    schema: format?.schema,
    strict: true,
    tools: offered.filter(isFunction).map((tool) => toolOf(tool, tool.input_schema)),
    toolChoice: choice?.name
      ? { name: choice.name }
      : ((choice?.type === "any" ? "required" : choice?.type) as Exchange["toolChoice"]),
    hasOtherTools: !offered.every(isFunction) || listOf(request.mcp_servers).length > 0,
    providerRuns: content.filter(isRunResult).map(resultOf),
    citesRuns: content.some(({ citations }) => listOf(citations).some(({ type }) => type?.startsWith("web_search"))),
    carried: carrying({ ...request, output_config: output?.effort ? { effort: output.effort } : undefined }, FIELDS),
    reply: { role: "assistant", parts: [textPart(text), ...calls.map(callOf)] },
    isComplete: finish === "stop",
  };
}

const isRunResult = ({ type }: Block) => Boolean(type?.endsWith("_tool_result"));

/** What a web search found comes back encrypted. */
function resultOf({ type, content }: Block): string | undefined {
  return type === "web_search_tool_result" ? undefined : JSON.stringify(content);
}

function callOf({ name, input = {}, inputText = JSON.stringify(input) }: Block): Part {
  return callPart({ name, arguments: inputText });
}

/** Tools' results come in a message of the user's, and are turns of their own here. */
function turnsOf({ role, content }: MessagesRequest["messages"][number]): Turn[] {
  const blocks = blocksOf(content);
  const results = blocks.filter(({ type }) => type === "tool_result");
  const rest = blocks.filter((block) => !results.includes(block));
  const own: Turn = { role: role === "user" || role === "assistant" ? role : "system", parts: rest.flatMap(partsOf) };
  return [
    ...results.map((result): Turn => ({ role: "tool", parts: partsOf(result) })),
    ...(rest.length > 0 ? [own] : []),
  ];
}

function blocksOf(content: Content | undefined): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : listOf(content);
}

function partsOf(block: Block): Part[] {
  const { type = "", text = "", source = {}, title, context } = block;
  if (type === "text") return [textPart(text)];
  if (type.endsWith("thinking")) return [];
  if (type.endsWith("tool_use")) return [callOf(block)];
  if (isRunResult(block)) return [textPart(resultOf(block) ?? "")];
  const about = [title, context, block.is_error && "Error:"].flatMap((line) => (line ? textPart(line) : []));
  if (type === "tool_result" || type === "search_result")
    return [...about, ...blocksOf(block.content).flatMap(partsOf)];
  if (source.type === "text" || source.type === "content")
    return [...about, ...blocksOf(source.data ?? source.content).flatMap(partsOf)];
  const mediaType = source.media_type ?? (type === "image" ? "image/*" : PDF);
  return [...about, filePart({ data: source.data, url: source.url, fileId: source.file_id, mediaType })];
}
