import { attachBytes } from "../attachments/attach.js";
import type { Exchange, Part, ToolCall } from "../core/conversation.js";
import { type HowsureError, unsupported } from "../core/errors.js";
import type { Tool } from "../core/model.js";
import { isObject, type JsonObject, type JsonSchema } from "../util/json.js";
import { defined } from "../util/lists.js";

// What the readers of applications' requests have in common, whatever the wire format.

/** Where a file is: in a web or data URL, in bytes or base64, or with the provider. */
interface WireFile {
  url?: string | null;
  data?: string | Uint8Array | null;
  fileId?: string | null;
  mediaType: string;
  name?: string | null;
  detail?: string | null;
}

/** An image or a PDF of a request. A web address is only passed on. */
export function filePart({ url, data, fileId, name, detail, mediaType: declared }: WireFile): Part {
  const source = url ?? data;
  const [head, inUrl] = (typeof source === "string" && /^data:([^;,]*)[^,]*;base64,/.exec(source)) || [];
  const mediaType = inUrl || declared;
  const bytes = head ? (source as string).slice(head.length) : data;
  if (!/^image\b|^application\/pdf$/.test(mediaType)) return { type: "file" };
  const about = defined({ name: name ?? undefined, detail: detail ?? undefined });
  if (bytes) return { type: "file", attachment: Object.assign(attachBytes(bytes, about.name, mediaType), about) };
  const place = url ? { url } : fileId ? { fileId } : undefined;
  return { type: "file", attachment: place && { ...about, mediaType, ...place } };
}

export const textPart = (text: string): Part => ({ type: "text", text });

export function callPart({ name, arguments: values }: { name?: string; arguments?: string }): ToolCall {
  return { type: "tool-call", name: name ?? "", arguments: values ?? "" };
}

/** A call of the conversation so far. `extra` is what Gemini signs it with, in the form of Chat. */
export function earlierCall(call: ToolCall, id?: string | null, extra?: JsonObject | null): ToolCall {
  return { ...call, ...(id != null && { id }), ...(extra && { signed: { extra_content: extra } }) };
}

/** Only the fields that every wire format has. */
export function toolOf(
  wire: { name?: string; description?: string | null; strict?: boolean | null },
  schema: unknown,
): Tool {
  const parameters = isObject(schema) ? (schema as JsonSchema) : undefined;
  return defined({
    name: wire.name ?? "",
    description: wire.description ?? undefined,
    parameters,
    strict: wire.strict ?? undefined,
  });
}

interface Named {
  type?: string;
  name?: string;
  function?: { name?: string };
}

/** Chat nests what Responses has side by side. */
export type OpenAiToolChoice =
  string | (Named & { mode?: string; tools?: Named[]; allowed_tools?: { mode?: string; tools?: Named[] } });

/** The functions that the reply could call, and how it was told to choose among them. */
export function openAiTools(all: Tool[], choice?: OpenAiToolChoice | null): Pick<Exchange, "tools" | "toolChoice"> {
  const nameOf = (tool: Named) => tool.function?.name ?? tool.name ?? "";
  if (!choice || typeof choice === "string")
    return { tools: all, toolChoice: (choice ?? undefined) as Exchange["toolChoice"] };
  if (choice.type === "function") return { tools: all, toolChoice: { name: nameOf(choice) } };
  if (choice.type !== "allowed_tools") throw otherTool(choice.type);
  const { mode, tools = [] } = choice.allowed_tools ?? choice;
  return openAiTools(
    all.filter(({ name }) => tools.map(nameOf).includes(name)),
    mode,
  );
}

export function otherTool(kind: string | undefined): HowsureError {
  return unsupported(
    `The reply uses ${kind}, which is no function of the application's own. No variant is offered that, so there is nothing fair to compare.`,
  );
}

export function continuesStarted(): HowsureError {
  return unsupported("The reply continues a message that the request began, so it is no whole answer to rate.");
}

export function unreadPart(kind: string | undefined): HowsureError {
  return unsupported(`The conversation holds a part of the type ${kind}, which no variant can be shown.`);
}
