import type { Exchange, Part, Turn } from "../core/conversation.js";
import { isObject, type JsonObject, type JsonSchema } from "../core/json.js";
import { mapValues } from "../core/lists.js";
import { type SdkPart, sdkReply } from "./ai-sdk.js";
import {
  callPart,
  carrying,
  filePart,
  heldByProvider,
  OPENAI_FIELDS,
  otherTool,
  textPart,
  toolOf,
} from "./request-parts.js";

/** What is read of a call to a language model of the AI SDK. */
export interface SdkCall {
  prompt: { role: Turn["role"]; content: string | SdkPart[] }[];
  responseFormat?: { type: string; schema?: JsonSchema };
  tools?: { type?: string; name: string; description?: string; inputSchema?: JsonSchema; strict?: boolean }[];
  toolChoice?: { type: string; toolName?: string };
  providerOptions?: Record<string, JsonObject>;
  abortSignal?: AbortSignal;
}

export function sdkExchange(call: SdkCall, content: SdkPart[], finish = ""): Exchange {
  const { prompt, responseFormat, tools: offered = [], toolChoice: choice, providerOptions = {} } = call;
  const options = Object.values(providerOptions).filter(isObject);
  const optionOf = (name: string) => options.map((one) => one[name]).find((value) => value != null);
  if (optionOf("conversation")) throw heldByProvider("conversation");
  const continuesStored = Boolean(optionOf("previousResponseId"));
  // The stored turns then end in a call, which a variant's request would leave without its result.
  if (continuesStored && prompt.some(({ role }) => role === "tool")) throw heldByProvider("previousResponseId");
  const used = [choice, ...content.filter(({ type, providerExecuted }) => type === "tool-call" && !providerExecuted)];
  const functions = offered.filter(({ type = "function" }) => type === "function");
  const other = offered.find((tool) => !functions.includes(tool) && used.some((one) => one?.toolName === tool.name));
  if (other) throw otherTool(other.name);
  const instructions = optionOf("instructions");
  const system = typeof instructions === "string" ? [{ role: "system" as const, content: instructions }] : [];
  const citesRuns = content.some(({ type, sourceType }) => type === "source" && sourceType === "url");
  return {
    turns: [...system, ...prompt].map(({ role, content: parts }) => ({
      role,
      parts: typeof parts === "string" ? [textPart(parts)] : parts.flatMap(partsOf),
    })),
    schema: responseFormat?.type === "json" ? (responseFormat.schema ?? { type: "object" }) : undefined,
    strict: optionOf("strictJsonSchema") as boolean | undefined,
    tools: functions.map((tool) => toolOf(tool, tool.inputSchema)),
    toolChoice: choice?.toolName ? { name: choice.toolName } : (choice?.type as Exchange["toolChoice"]),
    hasOtherTools: functions.length < offered.length,
    // A search's result lists its pages, and not what the model read in them.
    providerRuns: citesRuns
      ? [undefined]
      : content.filter(({ type }) => type === "tool-result").map(({ result }) => JSON.stringify(result)),
    citesRuns,
    continuesStored,
    carried: carryingOptions(providerOptions),
    reply: sdkReply(content),
    isComplete: ["stop", "tool-calls"].includes(finish) && !content.some(({ type }) => type === "error"),
  };
}

function partsOf(part: SdkPart): Part[] {
  const { type, text = "", toolName: name, input, output } = part;
  if (type === "text") return [textPart(text)];
  if (type === "tool-call") return [callPart({ name, arguments: JSON.stringify(input) })];
  if (type === "tool-result")
    return output?.type === "content"
      ? (output.value as SdkPart[]).flatMap(partsOf)
      : [textPart(JSON.stringify(output?.value) ?? "")];
  return /^(?:file|image|media)/.test(type) ? [fileOf(part)] : [];
}

/** Version 6 of the SDK gives bytes, base64 or a URL, and version 7 wraps each in an object. */
function fileOf({ type, data: given, url, mediaType = "image/*", filename: name, providerOptions }: SdkPart): Part {
  const { data = given, url: inner = url } = given instanceof Uint8Array ? {} : Object(given);
  const detail = Object.values(providerOptions ?? {}).find((one) => one?.imageDetail)?.imageDetail;
  const address = data instanceof URL ? data : inner;
  // OpenAI's provider takes a string that starts like this for the id of an uploaded file.
  const isId = typeof data === "string" && /^(?:file|assistant)-/.test(data);
  const bytes = typeof data === "string" || data instanceof Uint8Array ? data : undefined;
  const source = address ? { url: String(address) } : isId ? { fileId: data } : { data: bytes };
  return filePart({ ...source, name, detail, mediaType: type === "file-url" ? "" : mediaType });
}

const camelCase = (name: string) => name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase());
const spellings = (names: string[]) => [...names, ...names.map(camelCase)];

const HANDLING = spellings([...OPENAI_FIELDS.handling, "inference_geo", "speed"]);
const WITH_TOOLS = spellings(["parallel_tool_calls", "disable_parallel_tool_use"]);
const HISTORY = ["previousResponseId"];
/** Options that have the provider run a tool, and those that a variant sets for itself. */
const NEVER =
  /search|ground|retrieval|mcp|plugin|container|^(?:allowed|max)Tool|logprobs|logit|prediction|^(?:include|instructions|background|cacheControl|promptCacheOptions|maxCompletionTokens|strictJsonSchema)$/i;

/** Each provider names its options its own way, so here all are carried but those that are known to do harm. */
function carryingOptions(providerOptions: Record<string, JsonObject>): Exchange["carried"] {
  return (call) => {
    const each = mapValues(providerOptions, (options) => {
      const isOther = (name: string) => !NEVER.test(name) && ![HANDLING, WITH_TOOLS, HISTORY].flat().includes(name);
      const answer = Object.keys(options ?? {}).filter(isOther);
      return carrying(options ?? {}, { handling: HANDLING, withTools: WITH_TOOLS, history: HISTORY, answer })(call);
    });
    const half = (name: "answer" | "handling") => {
      const found = Object.entries(each).flatMap(([provider, one]) => (one?.[name] ? [[provider, one[name]]] : []));
      return found.length > 0 ? Object.fromEntries(found) : undefined;
    };
    return { answer: half("answer"), handling: half("handling") };
  };
}
