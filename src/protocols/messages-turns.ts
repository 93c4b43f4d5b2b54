import { PDF } from "../attachments/attach.js";
import type { Part, ToolCall, Turn } from "../core/conversation.js";
import { callPart, earlierCall, filePart, textPart, unreadPart } from "./request-parts.js";
import { resultParts } from "./tool-results.js";
import { listOf } from "./whole-reply.js";

export type Content = string | Block[];

export interface Block
  extends Partial<Record<"type" | "text" | "name" | "title" | "context" | "tool_name" | "id" | "tool_use_id", string>> {
  is_error?: boolean;
  input?: unknown;
  /** The input as a stream spelled it. */
  inputText?: string;
  content?: Content;
  citations?: { type?: string }[] | null;
  source?: Partial<Record<"type" | "media_type" | "data" | "url" | "file_id", string>> & { content?: Content };
}

export interface WireTurn {
  role: string;
  content?: Content;
}

/** The model reads nothing that stands before a summary of the conversation, so the summary takes its place. */
export function sinceCompaction(messages: WireTurn[]): WireTurn[] {
  const isSummary = ({ type, content }: Block) => type === "compaction" && Boolean(content);
  const last = messages.findLastIndex(({ content }) => blocksOf(content).some(isSummary));
  const { role, content } = messages[last] ?? {};
  if (!role) return messages;
  const blocks = blocksOf(content);
  const place = blocks.findLastIndex(isSummary);
  const summary = { role: "user", content: blocks[place]?.content };
  return [summary, { role, content: blocks.slice(place + 1) }, ...messages.slice(last + 1)];
}

/** These tell the model nothing. A compaction that is left by now is one that failed. */
const UNSEEN = /thinking$|^(?:compaction|fallback|mcp_tool_listing)$/;

export const isRunResult = ({ type }: Block) => Boolean(type?.endsWith("_tool_result"));

/** What a web search found comes back encrypted. */
export function resultOf({ type, content }: Block): string | undefined {
  return type === "web_search_tool_result" ? undefined : JSON.stringify(content);
}

export function callOf({ name, input = {}, inputText = JSON.stringify(input) }: Block): ToolCall {
  return callPart({ name, arguments: inputText });
}

/** Tools' results come in a message of the user's, and are turns of their own here. */
export function turnsOf({ role, content }: WireTurn): Turn[] {
  const blocks = blocksOf(content);
  const results = blocks.filter(({ type }) => type === "tool_result");
  const rest = blocks.filter((block) => !results.includes(block));
  const hasCall = rest.some(({ type }) => type === "tool_use");
  const parts = rest.flatMap((block) =>
    hasCall && block.type?.endsWith("thinking") ? ({ type: "thinking", signed: block } as Part) : partsOf(block),
  );
  const own: Turn = { role: role === "user" || role === "assistant" ? role : "system", parts };
  return [
    ...results.map((result): Turn => ({ role: "tool", parts: resultParts(result.tool_use_id, partsOf(result)) })),
    ...(rest.length > 0 ? [own] : []),
  ];
}

function blocksOf(content: Content | undefined): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : listOf(content);
}

function partsOf(block: Block): Part[] {
  const { type = "", text = "", source = {}, title, context } = block;
  if (type === "text") return [textPart(text)];
  if (UNSEEN.test(type)) return [];
  if (type === "tool_reference") return [textPart(`${block.tool_name}`)];
  if (type.endsWith("tool_use")) return [earlierCall(callOf(block), block.id)];
  if (isRunResult(block)) return [textPart(resultOf(block) ?? "")];
  const about = [title, context, block.is_error && "Error:"].flatMap((line) => (line ? textPart(line) : []));
  if (type === "tool_result" || type === "search_result")
    return [...about, ...blocksOf(block.content).flatMap(partsOf)];
  if (source.type === "text" || source.type === "content")
    return [...about, ...blocksOf(source.data ?? source.content).flatMap(partsOf)];
  if (!block.source) throw unreadPart(type);
  const mediaType = source.media_type ?? (type === "image" ? "image/*" : PDF);
  return [...about, filePart({ data: source.data, url: source.url, fileId: source.file_id, mediaType })];
}
