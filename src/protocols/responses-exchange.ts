import { PDF } from "../attachments/attach.js";
import type { Exchange, Part, Turn } from "../core/conversation.js";
import { display, type JsonSchema } from "../core/json.js";
import type { Tool } from "../core/model.js";
import {
  callPart,
  carrying,
  filePart,
  heldByProvider,
  OPENAI_FIELDS,
  type OpenAiToolChoice,
  openAiTools,
  otherTool,
  textPart,
  toolOf,
} from "./request-parts.js";
import { readResponse, type WireResponse } from "./responses-reply.js";
import { listOf } from "./whole-reply.js";

interface WirePart
  extends Partial<Record<"type" | "text" | "refusal" | "detail" | "filename", string>>,
    Partial<Record<"image_url" | "file_id" | "file_data" | "file_url", string | null>> {
  annotations?: unknown[];
}

/** An item of the input or of the output. */
interface Item extends Partial<Record<"type" | "id" | "role" | "name" | "arguments" | "call_id", string>> {
  content?: string | WirePart[];
  output?: string | WirePart[] | null;
  outputs?: unknown;
  results?: unknown;
}

/** What is read of a request to Responses. */
export interface ResponsesRequest {
  input?: string | Item[];
  instructions?: string | null;
  tools?: (Tool & { type?: string })[] | null;
  tool_choice?: OpenAiToolChoice | null;
  text?: { verbosity?: string | null; format?: { type?: string; schema?: JsonSchema; strict?: boolean | null } } | null;
  max_output_tokens?: number | null;
  previous_response_id?: string | null;
  conversation?: unknown;
  prompt?: unknown;
}

export interface ResponsesEvent {
  type?: string;
  item?: Item;
  response?: WireResponse;
}

/** The provider runs these itself, and goes on with its reply. */
const RUNS = /^(?:web_search|file_search|code_interpreter|mcp|tool_search)_(?:call|output)$/;
const UNSEEN = /^(?:reasoning|mcp_list_tools)$/;

export const isLastEvent = ({ type = "" }: ResponsesEvent) => /^response\.(?:completed|incomplete|failed)$/.test(type);

/** The last event holds the whole response, so no delta is read. */
export function streamedResponse(events: ResponsesEvent[]): WireResponse {
  const response = events.findLast(isLastEvent)?.response ?? {};
  const items = events.flatMap(({ type, item }) => (type === "response.output_item.done" && item ? item : []));
  // Some servers leave the output out of it, having sent each item already.
  return response.output?.length ? response : { ...response, output: items as WireResponse["output"] };
}

export function responsesExchange(request: ResponsesRequest, response: WireResponse): Exchange {
  const { input = [], instructions, text: settings, previous_response_id: previous } = request;
  // A variant would be appended to the conversation, and a stored prompt may bring tools that the provider runs.
  for (const field of ["conversation", "prompt"] as const) if (request[field]) throw heldByProvider(field);
  const items = typeof input === "string" ? [{ role: "user", content: input }] : input;
  const answersHeldCall = ({ type, call_id: id }: Item) =>
    type === "function_call_output" && !items.some((one: Item) => one.type === "function_call" && one.call_id === id);
  if (previous && items.some(answersHeldCall)) throw heldByProvider("previous_response_id");

  const output: Item[] = listOf(response.output);
  const other = output.find(
    ({ type = "" }) => !/^(?:message|function_call)$/.test(type) && !RUNS.test(type) && !UNSEEN.test(type),
  );
  if (other) throw otherTool(other.type);
  const { text, toolCalls = [], finish } = readResponse(response, request.max_output_tokens ?? Infinity);
  const offered = request.tools ?? [];
  const functions = offered.filter(({ type }) => type === "function").map((tool) => toolOf(tool, tool.parameters));
  const { format, verbosity } = settings ?? {};
  const names = { ...OPENAI_FIELDS, answer: [...OPENAI_FIELDS.answer, "text"], history: ["previous_response_id"] };
  return {
    turns: [...(instructions ? [{ role: "system", content: instructions }] : []), ...items].flatMap(turnOf),
    schema: format?.type?.startsWith("json") ? (format.schema ?? { type: "object" }) : undefined,
    strict: format?.strict ?? false,
    ...openAiTools(functions, request.tool_choice),
    hasOtherTools: functions.length < offered.length,
    providerRuns: output.filter(({ type = "" }) => RUNS.test(type)).map(resultOf),
    citesRuns: output.some(({ content }) => Array.isArray(content) && content.some((part) => part.annotations?.length)),
    continuesStored: Boolean(previous),
    carried: carrying({ ...request, text: verbosity ? { verbosity } : undefined }, names),
    reply: { role: "assistant", parts: [textPart(text), ...toolCalls.map(callPart)] },
    isComplete: finish === "stop",
  };
}

function resultOf({ output, outputs, results }: Item): string | undefined {
  const shown = output ?? outputs ?? results;
  return shown == null ? undefined : display(shown);
}

function turnOf(item: Item): Turn | [] {
  const { role, type = role ? "message" : "item_reference", id = "", content, output } = item;
  if (type === "message")
    return { role: role === "user" || role === "assistant" ? role : "system", parts: partsOf(content) };
  if (type === "function_call") return { role: "assistant", parts: [callPart(item)] };
  if (type === "function_call_output") return { role: "tool", parts: partsOf(output) };
  if (RUNS.test(type)) return { role: "tool", parts: partsOf(resultOf(item)) };
  if (UNSEEN.test(type) || (type === "item_reference" && id.startsWith("rs_"))) return [];
  throw type === "item_reference" || type === "compaction" ? heldByProvider(type) : otherTool(type);
}

function partsOf(content: Item["output"]): Part[] {
  if (typeof content === "string") return [textPart(content)];
  return listOf(content).map((part) => {
    const { type, text = part.refusal, detail, filename: name, file_id: fileId } = part;
    if (text !== undefined) return textPart(text);
    if (type === "input_image") return filePart({ url: part.image_url, fileId, detail, mediaType: "image/*" });
    return filePart({ url: part.file_url, data: part.file_data, fileId, name, detail, mediaType: PDF });
  });
}
