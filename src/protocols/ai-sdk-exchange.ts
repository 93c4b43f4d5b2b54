import type { Exchange, Part, Turn } from "../core/conversation.js";
import { isObject, type JsonObject, type JsonSchema } from "../util/json.js";
import { type SdkPart, sdkReply } from "./ai-sdk.js";
import { familyOf } from "./ai-sdk-request.js";
import { carryingOptions, checkThread, heldByProvider } from "./carried-fields.js";
import { callPart, earlierCall, filePart, otherTool, textPart, toolOf, unreadPart } from "./request-parts.js";
import { inCallOrder, resultParts } from "./tool-results.js";
import { finishOf } from "./whole-reply.js";

/** What is read of a call to a language model of the AI SDK. */
export interface SdkCall {
  prompt: { role: Turn["role"]; content: string | SdkPart[] }[];
  responseFormat?: { type: string; schema?: JsonSchema };
  tools?: { type?: string; name: string; description?: string; inputSchema?: JsonSchema; strict?: boolean }[];
  toolChoice?: { type: string; toolName?: string };
  providerOptions?: Record<string, JsonObject>;
  reasoning?: string;
  headers?: Record<string, string | undefined>;
  abortSignal?: AbortSignal;
}

export interface SdkReply {
  provider: string;
  content: SdkPart[];
  finishReason?: { unified: string; raw?: string };
}

/** With one of these, a server would answer each variant with the application's own reply. */
const FOR_ONE_CALL = /idempotency/i;

export function sdkExchange(call: SdkCall, { provider, content, finishReason }: SdkReply): Exchange {
  const { prompt, responseFormat, tools: offered = [], toolChoice: choice, providerOptions = {} } = call;
  const options = Object.values(providerOptions).filter(isObject);
  const optionOf = (name: string) => options.map((one) => one[name]).find((value) => value != null);
  if (optionOf("conversation")) throw heldByProvider("conversation");
  checkThread(optionOf("thread"));
  // The stored turns then end in a call, which a variant's request would leave without its result.
  if (optionOf("previousResponseId") && prompt.some(({ role }) => role === "tool"))
    throw heldByProvider("previousResponseId");
  const used = [choice, ...content.filter(({ type, providerExecuted }) => type === "tool-call" && !providerExecuted)];
  const functions = offered.filter(({ type = "function" }) => type === "function");
  const other = offered.find((tool) => !functions.includes(tool) && used.some((one) => one?.toolName === tool.name));
  if (other) throw otherTool(other.name);
  const instructions = optionOf("instructions");
  const system = typeof instructions === "string" ? [{ role: "system" as const, content: instructions }] : [];
  const citesRuns = content.some(({ type, sourceType }) => type === "source" && sourceType === "url");
  const finish = finishReason?.unified === "other" ? finishReason.raw : finishReason?.unified;
  const headers = Object.entries(call.headers ?? {}).filter(([name, value]) => value && !FOR_ONE_CALL.test(name));
  const turns = [...system, ...prompt].map(({ role, content: parts }) => ({
    role,
    parts: typeof parts === "string" ? [textPart(parts)] : parts.flatMap((part) => partsOf(part, familyOf(provider))),
  }));
  return {
    turns: inCallOrder(turns),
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
    ...carryingOptions(providerOptions, call.reasoning),
    headers: Object.fromEntries(headers) as Exchange["headers"],
    reply: sdkReply(content),
    isComplete: finishOf(finish, false) === "stop" && !content.some(({ type }) => type === "error"),
  };
}

function partsOf(part: SdkPart, family: string): Part[] {
  const { type, text = "", toolName: name, toolCallId: id, input, output } = part;
  if (type === "text") return [textPart(text)];
  if (type === "tool-call") {
    const signature = Object.values(part.providerOptions ?? {}).find((one) => one?.thoughtSignature)?.thoughtSignature;
    const extra = signature ? { google: { thought_signature: signature } } : undefined;
    return [earlierCall(callPart({ name, arguments: JSON.stringify(input) }), id, extra)];
  }
  if (type === "tool-result")
    return resultParts(
      id,
      output?.type === "content"
        ? (output.value as SdkPart[]).flatMap((inner) => partsOf(inner, family))
        : [textPart(JSON.stringify(output?.reason ?? output?.value) ?? "")],
    );
  if (type === "custom" && part.kind) throw unreadPart(part.kind);
  return /^(?:file|image|media)/.test(type) ? [fileOf(part, family)] : [];
}

/** Version 6 of the SDK gives bytes, base64 or a URL, and version 7 wraps each in an object. */
function fileOf(part: SdkPart, family: string): Part {
  const { type, data: given, url, mediaType = "image/*", filename: name, providerOptions } = part;
  const {
    data = given,
    url: inner = url,
    reference = part.fileId,
    text,
  } = given instanceof Uint8Array ? {} : Object(given);
  if (typeof text === "string") return textPart(text);
  const detail = Object.values(providerOptions ?? {}).find((one) => one?.imageDetail)?.imageDetail;
  const address = data instanceof URL ? data : inner;
  // OpenAI's provider takes a string that starts like this for the id of an uploaded file.
  const isId = typeof data === "string" && /^(?:file|assistant)-/.test(data);
  const bytes = typeof data === "string" || data instanceof Uint8Array ? data : undefined;
  const source = address
    ? { url: String(address) }
    : isId
      ? { fileId: data }
      : { data: bytes, fileId: idIn(reference, family) };
  return filePart({ ...source, name, detail, mediaType: /^file-(?:url|id)$/.test(type) ? "" : mediaType });
}

/** An uploaded file has an id with each provider that holds it. */
function idIn(reference: SdkPart["fileId"], family: string): string | undefined {
  return typeof reference === "object" ? reference[family] : reference;
}
