import type { Exchange, Part, Turn } from "../core/conversation.js";
import type { JsonSchema } from "../core/json.js";

/** A part of a prompt, of a reply or of a stream, as a language model of the AI SDK sees it. */
export interface SdkPart {
  type: string;
  text?: string;
  toolName?: string;
  /** The provider ran the tool itself, so the answer is the text that follows. */
  providerExecuted?: boolean;
  providerMetadata?: object;
  input?: unknown;
  output?: { value?: unknown };
}

export interface SdkCall {
  prompt: { role: Turn["role"]; content: string | SdkPart[] }[];
  responseFormat?: { type: string; schema?: JsonSchema };
  tools?: { name: string; description?: string; inputSchema?: JsonSchema }[];
  abortSignal?: AbortSignal;
}

/** What a model says on its way to the answer, such as "Let me check that." */
export function isCommentary({ providerMetadata = {} }: SdkPart): boolean {
  return Object.values(providerMetadata).some((metadata) => metadata?.phase === "commentary");
}

/** A tool's arguments are an object in a prompt, and JSON text in a reply. */
function toParts(parts: SdkPart[], asText: (input: unknown) => string): Part[] {
  return parts.flatMap(({ type, text = "", toolName: name = "", input, output }): Part[] => {
    if (type === "tool-call") return [{ type, name, arguments: asText(input) }];
    if (type === "tool-result") return [{ type: "text", text: JSON.stringify(output?.value) ?? "" }];
    return type === "text" ? [{ type, text }] : type === "file" ? [{ type }] : [];
  });
}

export function sdkReply(content: SdkPart[]): Turn {
  const own = content.filter((part) => part.type !== "tool-result" && !part.providerExecuted && !isCommentary(part));
  return { role: "assistant", parts: toParts(own, String) };
}

export function sdkExchange(
  { prompt, responseFormat, tools = [] }: SdkCall,
  content: SdkPart[],
  finish = "",
): Exchange {
  return {
    turns: prompt.map(({ role, content: parts }) => ({
      role,
      parts: typeof parts === "string" ? [{ type: "text", text: parts }] : toParts(parts, JSON.stringify),
    })),
    schema: responseFormat?.type === "json" ? (responseFormat.schema ?? { type: "object" }) : undefined,
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
    reply: sdkReply(content),
    isComplete: ["stop", "tool-calls"].includes(finish) && !content.some(({ type }) => type === "error"),
  };
}
