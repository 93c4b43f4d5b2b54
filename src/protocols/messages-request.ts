import { type Attachment, type Tool, WHOLE_LIMIT } from "../core/model.js";
import { isObject, type Json, type JsonObject, type JsonSchema } from "../util/json.js";
import { mapValues } from "../util/lists.js";
import {
  ANTHROPIC_MARK,
  type Call,
  carriedBy,
  contentOf,
  isImage,
  merged,
  type Target,
  thinkingBudget,
  turnsOf,
} from "./call.js";
import { messagesToolTurn } from "./tool-turns.js";

const HIGHEST_TEMPERATURE = 1;

/** A call as the body of a request to Anthropic's Messages, which has no seed and no log-probabilities. */
export function messagesBody(call: Call, { model, reasoningEffort }: Target): JsonObject {
  const { temperature, schema, strict, tools, toolChoice, untrimmed } = call;
  const text = (text: string) => ({ type: "text", text });
  const writer = { text, file: fileBlock, mark: call.directsCache && ANTHROPIC_MARK };
  const turns = turnsOf(call)
    .filter(({ content, attachments }) => content.trim() || attachments?.length)
    .map((message) => ({
      role: message.role,
      content: message.tool ? messagesToolTurn(message.tool) : contentOf(message, writer),
    }));
  const system = turns.filter(({ role }) => role === "system").map(({ content }) => content);
  const carried = carriedBy(call);
  return merged(
    {
      model,
      // The limit must be above the budget for thinking, which counts towards it.
      max_tokens: call.maxTokens + (call[WHOLE_LIMIT] ? 0 : thinkingBudget(carried.thinking)),
      system:
        system.length > 1
          ? system.flatMap((content) => (typeof content === "string" ? text(content) : content))
          : system[0],
      messages: turns.filter(({ role }) => role !== "system"),
      temperature: temperature && Math.min(temperature, HIGHEST_TEMPERATURE),
      top_p: untrimmed.top_p,
      // This API has no negative numbers, and servers read 0 as no limit.
      top_k: untrimmed.top_k && 0,
    },
    reasoningEffort !== undefined && { output_config: { effort: reasoningEffort } },
    Boolean(tools?.length) && { tools: tools?.map(toolOf), tool_choice: toolChoice && choiceOf(toolChoice) },
    carried,
    // A schema here is always enforced, so any other is left to the prompt.
    schema && strict && { output_config: { format: { type: "json_schema", schema: enforceable(schema) } } },
  );
}

function toolOf({ parameters = { type: "object", properties: {} }, ...tool }: Tool): object {
  return { ...tool, input_schema: parameters };
}

function choiceOf(choice: NonNullable<Call["toolChoice"]>): object {
  return typeof choice === "object" ? { type: "tool", ...choice } : { type: choice === "required" ? "any" : choice };
}

function fileBlock(attachment: Attachment): object {
  const type = isImage(attachment) ? "image" : "document";
  if ("fileId" in attachment) return { type, source: { type: "file", file_id: attachment.fileId } };
  if ("url" in attachment) return { type, source: { type: "url", url: attachment.url } };
  return { type, source: { type: "base64", media_type: attachment.mediaType, data: attachment.base64() } };
}

/** The keywords that Anthropic's own clients send as they are. */
const ENFORCED = /^(?:type|enum|const|required|additionalProperties|title|description|default|\$ref|\$schema|\$id)$/;
const FORMATS = /^(?:date-time|time|date|duration|email|hostname|uri|ipv4|ipv6|uuid)$/;

/**
 * Anthropic refuses a whole schema for one keyword that it can't enforce, such as `minimum`. So those are told in the
 * description, and the rest is enforced. Replies are checked against the whole schema anyway.
 */
export function enforceable(schema: JsonSchema): JsonSchema {
  const kept: [string, unknown][] = [];
  const told: string[] = [];
  for (const [keyword, value] of Object.entries(schema)) {
    if (/^(?:items|anyOf|allOf)$/.test(keyword)) kept.push([keyword, inner(value)]);
    else if (/^(?:properties|\$defs|definitions)$/.test(keyword)) kept.push([keyword, mapValues(Object(value), inner)]);
    else if (isEnforced(keyword, value)) kept.push([keyword, value]);
    else told.push(`${keyword}: ${JSON.stringify(value)}`);
  }
  if (told.length > 0) kept.push(["description", `${schema.description ?? ""} (${told.join(", ")})`.trim()]);
  return Object.fromEntries(kept) as JsonSchema;
}

function inner(value: unknown): unknown {
  return Array.isArray(value) ? value.map(inner) : isObject(value as Json) ? enforceable(value as JsonSchema) : value;
}

function isEnforced(keyword: string, value: unknown): boolean {
  if (keyword === "format") return FORMATS.test(String(value));
  return keyword === "minItems" ? Number(value) <= 1 : ENFORCED.test(keyword);
}
