import type { Exchange } from "../core/conversation.js";
import type { JsonSchema } from "../util/json.js";
import { merged } from "./call.js";
import { carrying, heldByProvider } from "./carried-fields.js";
import { type OpenAiToolChoice, openAiTools, otherTool, textPart } from "./request-parts.js";
import { functionsIn, type Item, RUNS, resultOf, turnOf, UNSEEN, type WireTool } from "./responses-items.js";
import { readResponse, type WireResponse } from "./responses-reply.js";
import { inCallOrder } from "./tool-results.js";
import { listOf } from "./whole-reply.js";

/** What is read of a request to Responses. */
export interface ResponsesRequest {
  input?: string | Item[];
  instructions?: string | null;
  tools?: WireTool[] | null;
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

/** A compaction in the output is for later requests. This one's input is still whole. */
const READ_OUTPUT = /^(?:message|function_call|compaction|current_time_reminder)$/;

export const isLastEvent = ({ type = "" }: ResponsesEvent) => /^response\.(?:completed|incomplete|failed)$/.test(type);

/** The last event holds the whole response, so no delta is read. */
export function streamedResponse(events: ResponsesEvent[]): WireResponse {
  const response = events.findLast(isLastEvent)?.response ?? {};
  const items = events.flatMap(({ type, item }) => (type === "response.output_item.done" && item ? item : []));
  // Some servers leave the output out of it, having sent each item already.
  return response.output?.length ? response : { ...response, output: items as WireResponse["output"] };
}

/** The request with the settings that its conversation has changed since. */
function updated(request: ResponsesRequest, items: Item[]): ResponsesRequest {
  const updates = items.filter(({ type }) => type === "configuration_update").map(Object);
  return merged(
    request,
    ...updates.map(({ reasoning, text }) => ({ reasoning: reasoning ?? undefined, text: text ?? undefined })),
  );
}

const isOwn = ({ type, tools }: WireTool): boolean =>
  type === "namespace" ? listOf(tools).every(isOwn) : type === "function";

export function responsesExchange(sent: ResponsesRequest, response: WireResponse): Exchange {
  const { input = [], instructions, previous_response_id: previous } = sent;
  const items: Item[] = typeof input === "string" ? [{ role: "user", content: input }] : input;
  const request = updated(sent, items);
  // A variant would be appended to the conversation, and a stored prompt may bring tools that the provider runs.
  for (const field of ["conversation", "prompt"] as const) if (request[field]) throw heldByProvider(field);
  const answersHeldCall = ({ type, call_id: id }: Item) =>
    type === "function_call_output" && !items.some((one: Item) => one.type === "function_call" && one.call_id === id);
  if (previous && items.some(answersHeldCall)) throw heldByProvider("previous_response_id");

  const output: Item[] = listOf(response.output);
  const other = output.find(({ type = "" }) => ![READ_OUTPUT, RUNS, UNSEEN].some((kind) => kind.test(type)));
  if (other) throw otherTool(other.type);
  const { text, finish } = readResponse(response, request.max_output_tokens ?? Infinity);
  const added = [...items, ...output].filter(
    ({ type }) => type === "additional_tools" || type === "tool_search_output",
  );
  const offered = [request, ...added].flatMap(({ tools }) => listOf(tools));
  const { functions, callOf } = functionsIn(offered);
  const system = instructions ? [{ role: "system", content: instructions }] : [];
  const { format, verbosity } = request.text ?? {};
  return {
    turns: inCallOrder([...system, ...items].flatMap((item) => turnOf(item, callOf))),
    schema: format?.type?.startsWith("json") ? (format.schema ?? { type: "object" }) : undefined,
    strict: format?.strict ?? false,
    ...openAiTools(functions, request.tool_choice),
    hasOtherTools: !offered.every(isOwn),
    providerRuns: output.filter(({ type = "" }) => RUNS.test(type)).map(resultOf),
    citesRuns: output.some(({ content }) => Array.isArray(content) && content.some((part) => part.annotations?.length)),
    ...carrying({ ...request, tool_choice: undefined, text: verbosity ? { verbosity } : undefined }),
    reply: {
      role: "assistant",
      parts: [textPart(text), ...output.filter(({ type }) => type === "function_call").map(callOf)],
    },
    isComplete: finish === "stop",
  };
}
