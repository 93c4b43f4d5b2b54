import { type Attachment, CACHE_MARKS, type Message } from "../core/model.js";
import type { JsonObject } from "../util/json.js";
import { mapValues } from "../util/lists.js";
import { type Call, carriedBy, contentOf, merged } from "./call.js";

/** What a call's form depends on. */
export interface SdkTarget {
  provider: string;
  specificationVersion?: string;
  providerOptions?: object;
}

const BREAKPOINT = { promptCacheBreakpoint: { mode: "explicit" } };
/** Each provider reads its own key and ignores the rest. */
const MARK = {
  providerOptions: { openai: BREAKPOINT, azure: BREAKPOINT, anthropic: { cacheControl: { type: "ephemeral" } } },
};

/** A call as the options of a language model's `doGenerate`. */
export function sdkCallOptions(call: Call, target: SdkTarget) {
  const { messages, temperature, seed, schema, tools, toolChoice } = call;
  return {
    prompt: messages.map((message) => sdkMessage(message, call, target)),
    maxOutputTokens: call.maxTokens,
    temperature,
    seed,
    responseFormat: schema && { type: "json", schema },
    ...(Boolean(tools?.length) && {
      tools: tools?.map(({ parameters = { type: "object", properties: {} }, ...tool }) => ({
        type: "function",
        ...tool,
        inputSchema: parameters,
      })),
      toolChoice:
        typeof toolChoice === "object" ? { type: "tool", toolName: toolChoice.name } : { type: toolChoice ?? "auto" },
    }),
    providerOptions: providerOptionsOf(call, target),
    reasoning: levelIn(carriedBy(call)),
    headers: call.carried?.headers,
  };
}

/** Version 7's `reasoning` is carried beside the providers' options, and differs from those in being a word. */
function levelIn({ reasoning }: JsonObject): string | undefined {
  return typeof reasoning === "string" ? reasoning : undefined;
}

function sdkMessage(message: Message, { directsCache }: Call, target: SdkTarget) {
  const { role } = message;
  // A system message has no parts, so its mark goes on the whole.
  if (role === "system") return { role, content: message.content, ...(directsCache && message[CACHE_MARKS] && MARK) };
  const text = (text: string) => ({ type: "text", text });
  const content = contentOf(message, { text, file: (one) => filePart(one, target), mark: directsCache && MARK });
  return { role, content: typeof content === "string" ? [text(content)] : content };
}

function filePart(attachment: Attachment, target: SdkTarget): object {
  const { mediaType, name: filename, detail: imageDetail } = attachment;
  const providerOptions = imageDetail && { openai: { imageDetail }, azure: { imageDetail } };
  return { type: "file", mediaType, filename, data: dataOf(attachment, target), providerOptions };
}

/** Version 7 of the AI SDK tags a file's data with its kind, and version 6 doesn't. */
function dataOf(attachment: Attachment, { provider, specificationVersion }: SdkTarget): unknown {
  const isTagged = specificationVersion === "v4";
  if ("url" in attachment) return isTagged ? { type: "url", url: new URL(attachment.url) } : new URL(attachment.url);
  if ("sha256" in attachment) return isTagged ? { type: "data", data: attachment.base64() } : attachment.base64();
  return isTagged ? { type: "reference", reference: { [familyOf(provider)]: attachment.fileId } } : attachment.fileId;
}

export function familyOf(provider: string): string {
  return provider.split(".")[0] ?? "";
}

function providerOptionsOf(call: Call, { provider, providerOptions }: SdkTarget): JsonObject {
  const { logprobs, schema, strict, directsCache } = call;
  const carried = carriedBy(call);
  const given = merged(providerOptions, levelIn(carried) ? { ...carried, reasoning: undefined } : carried);
  const family = familyOf(provider);
  const isResponses = provider.endsWith(".responses");
  if (family !== "openai" && family !== "azure" && !isResponses) {
    // The compatible provider passes unknown keys into the request. The rest ignore them.
    const wish = merged(
      logprobs !== undefined && { logprobs: true, top_logprobs: logprobs },
      schema && { strictJsonSchema: strict },
    );
    return merged(given, Object.keys(wish).length > 0 && { [family]: wish });
  }
  const wish = {
    logprobs,
    strictJsonSchema: schema && strict,
    promptCacheOptions: directsCache ? { mode: "explicit" } : undefined,
  };
  // Azure's Responses model reads `openai` only if there is no `azure`, so adding that key would hide the user's options.
  const read = { openai: given.openai, ...(given.azure !== undefined && { azure: given.azure }) };
  return merged(
    given,
    mapValues(read, (own) => merged((isResponses || call.forbidsStoring) && { store: false }, Object(own), wish)),
  );
}
