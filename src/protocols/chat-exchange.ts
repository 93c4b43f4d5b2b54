import { type Exchange, type ToolCall, textOf } from "../core/conversation.js";
import { unsupported } from "../core/errors.js";
import { carrying } from "./carried-fields.js";
import { chatTurn, requestedSchema, type WireMessage, type WireReply, type WireRequest } from "./chat.js";
import { callPart, continuesStarted, openAiTools, otherTool, textPart, toolOf } from "./request-parts.js";
import { inCallOrder } from "./tool-results.js";
import { finishOf } from "./whole-reply.js";

/** A request with the first choice of its completion, which is given whole or as its chunks. */
export function chatExchange(request: WireRequest, replies: WireReply[]): Exchange {
  const choices = replies.flatMap((reply) => reply.choices ?? []).filter(({ index = 0 }) => index === 0);
  const pieces = choices.map(({ message, delta }) => message ?? delta ?? {});
  const text = pieces.map((piece) => textOf(chatTurn({ content: piece.content }))).join("");
  const finish = choices.findLast((choice) => choice.finish_reason)?.finish_reason ?? "";
  const hasFailed = pieces.some(({ refusal }) => refusal) || replies.some(({ error }) => error);
  const offered = request.tools ?? [];
  const functions = offered.flatMap(({ function: tool }) => (tool ? toolOf(tool, tool.parameters) : []));
  const hasSearched = pieces.some(({ annotations }) => annotations?.some(({ type }) => type === "url_citation"));
  const other = pieces.flatMap((piece) => piece.tool_calls ?? []).find(({ type }) => type && type !== "function");
  if (other) throw otherTool(`a ${other.type} tool`);
  if (finish === "function_call")
    throw unsupported("The reply calls one of `functions`. Offer them as `tools` to get a score.");
  if (request.continue_final_message) throw continuesStarted();
  return {
    turns: inCallOrder(request.messages.map(chatTurn)),
    schema: requestedSchema(request),
    strict: request.response_format?.json_schema?.strict ?? false,
    ...openAiTools(functions, request.tool_choice),
    hasOtherTools:
      functions.length < offered.length ||
      ["web_search_options", "plugins", "functions"].some((name) => name in request),
    ...(hasSearched && { providerRuns: [undefined], citesRuns: true }),
    ...carrying({ ...request, tool_choice: undefined }),
    reply: {
      role: "assistant",
      parts: [textPart(text), ...(choices[0]?.message ? wholeCalls(pieces) : joinCalls(pieces))],
    },
    isComplete: finishOf(finish, false) === "stop" && !hasFailed,
  };
}

function wholeCalls([message]: WireMessage[]): ToolCall[] {
  return (message?.tool_calls ?? []).map((call) => callPart(call.function ?? {}));
}

/** Some servers give all calls one index, or none, so a piece that brings another id or name starts a new call. */
function joinCalls(pieces: WireMessage[]): ToolCall[] {
  const calls: { index?: number | null; id?: string | null; call: ToolCall }[] = [];
  for (const { index, id, function: part } of pieces.flatMap((piece) => piece.tool_calls ?? [])) {
    const atIndex = calls.filter((one) => index == null || one.index === index);
    const open = atIndex.findLast((one) => id && one.id === id) ?? atIndex.at(-1);
    const isAnother = part?.name && open?.call.name && ((id && id !== open.id) || part.name !== open.call.name);
    if (!open || isAnother) calls.push({ index, id, call: callPart(part ?? {}) });
    else
      open.call = callPart({
        name: part?.name || open.call.name,
        arguments: open.call.arguments + (part?.arguments ?? ""),
      });
  }
  return calls.map(({ call }) => call);
}
