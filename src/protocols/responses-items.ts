import { PDF } from "../attachments/attach.js";
import type { Part, ToolCall, Turn } from "../core/conversation.js";
import type { Tool } from "../core/model.js";
import { display } from "../util/json.js";
import { groupBy, uniqueBy } from "../util/lists.js";
import { heldByProvider } from "./carried-fields.js";
import { callPart, earlierCall, filePart, otherTool, textPart, toolOf, unreadPart } from "./request-parts.js";
import { resultParts } from "./tool-results.js";
import { listOf } from "./whole-reply.js";

interface WirePart
  extends Partial<Record<"type" | "text" | "refusal" | "detail" | "filename", string>>,
    Partial<Record<"image_url" | "file_id" | "file_data" | "file_url", string | null>> {
  annotations?: unknown[];
}

/** An item of the input or of the output. */
export interface Item
  extends Partial<
    Record<"type" | "id" | "role" | "name" | "arguments" | "call_id" | "namespace" | "current_time", string>
  > {
  content?: string | WirePart[];
  output?: string | WirePart[] | null;
  outputs?: unknown;
  results?: unknown;
  /** Tools that were added or found on the way. */
  tools?: WireTool[] | null;
}

export type WireTool = Tool & { type?: string; tools?: WireTool[] };

/** The provider runs these itself, and goes on with its reply. */
export const RUNS = /^(?:web_search|file_search|code_interpreter|mcp)_(?:call|output)$/;
/** These are no part of the conversation's text. The tools and settings among them are read apart. */
export const UNSEEN =
  /^(?:reasoning|reasoning_deadline|mcp_list_tools|configuration_update|additional_tools|tool_search_(?:call|output))$/;

/** The functions among the tools, and a reader of calls to them. A namespace joins a name only where two would clash. */
export function functionsIn(tools: WireTool[]): { functions: Tool[]; callOf(item: Item): ToolCall } {
  const flat = tools.flatMap((tool): { tool: WireTool; space?: WireTool }[] =>
    tool.type === "namespace" ? listOf(tool.tools).map((inner) => ({ tool: inner, space: tool })) : [{ tool }],
  );
  const own = flat.filter(({ tool }) => tool.type === "function");
  const all = uniqueBy(own, ({ tool, space }) => `${space?.name} ${tool.name}`);
  const byName = groupBy(all, ({ tool }) => tool.name);
  const nameOf = (name = "", space?: string) =>
    space && Number(byName.get(name)?.length) > 1 ? `${space}__${name}` : name;
  return {
    functions: all.map(({ tool, space }) => {
      const description = space ? [space.description, tool.description].filter(Boolean).join("\n") : tool.description;
      return toolOf({ ...tool, name: nameOf(tool.name, space?.name), description }, tool.parameters);
    }),
    callOf: (item) => callPart({ ...item, name: nameOf(item.name, item.namespace) }),
  };
}

export function resultOf({ output, outputs, results }: Item): string | undefined {
  const shown = output ?? outputs ?? results;
  return shown == null ? undefined : display(shown);
}

export function turnOf(item: Item, callOf: (item: Item) => ToolCall): Turn | [] {
  const { role, type = role ? "message" : "item_reference", id = "", content, output } = item;
  if (type === "message")
    return { role: role === "user" || role === "assistant" ? role : "system", parts: partsOf(content) };
  if (type === "function_call") return { role: "assistant", parts: [earlierCall(callOf(item), item.call_id)] };
  if (type === "function_call_output") return { role: "tool", parts: resultParts(item.call_id, partsOf(output)) };
  if (type === "current_time_reminder") return { role: "tool", parts: partsOf(item.current_time) };
  if (RUNS.test(type)) return { role: "tool", parts: partsOf(resultOf(item)) };
  if (UNSEEN.test(type) || (type === "item_reference" && id.startsWith("rs_"))) return [];
  if (type === "item_reference" || type === "compaction") throw heldByProvider(type);
  throw /_call/.test(type) ? otherTool(type) : unreadPart(type);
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
