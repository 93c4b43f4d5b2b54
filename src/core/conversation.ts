import type { Prompts } from "../prompts/versions.js";
import type { JsonObject, JsonSchema } from "../util/json.js";
import type { Attachment, GenerateRequest, Tool } from "./model.js";

export interface ToolCall {
  type: "tool-call";
  name: string;
  /** JSON text, as the model wrote it. */
  arguments: string;
  /** Only an earlier call has these: the id that its result names, and the provider's signature. */
  id?: string;
  signed?: JsonObject;
}

export type Part = (
  | { type: "text"; text: string }
  /** It has no attachment if it is of a kind that no variant can carry, such as sound. */
  | { type: "file"; attachment?: Attachment }
  /** The thinking that led to a call, in the provider's own form, which it wants back unchanged. */
  | { type: "thinking"; signed: JsonObject }
  | ToolCall
) & { /** The id of the call that this is a result of. */ resultOf?: string };

/** A message in no protocol's form. The client, the proxy and the middleware all read theirs into this. */
export interface Turn {
  role: "system" | "user" | "assistant" | "tool";
  parts: Part[];
}

/** An application's own request and the reply that it got. */
export interface Exchange {
  turns: Turn[];
  /** Set when the request asked for JSON. */
  schema?: JsonSchema;
  /** Whether it asked for that schema to be enforced. */
  strict?: boolean;
  /** The functions that it offered. */
  tools: Tool[];
  toolChoice?: GenerateRequest["toolChoice"];
  /** It also offered tools that the provider runs or defines. */
  hasOtherTools?: boolean;
  /** What each tool that the provider ran returned, or undefined where the reply doesn't show that. */
  providerRuns?: (string | undefined)[];
  /** The reply cites what those found. */
  citesRuns?: boolean;
  /** The fields in `carried` that may add to the prompt, such as documents or turns that the provider holds. */
  onlyForItsModel?: string[];
  /** The request's headers that its variants need too. They may hold keys. */
  headers?: Record<string, string>;
  /** The request's own settings, for a call of this kind. An aside is a call that is not about the conversation. */
  carried?(call: { hasTools: boolean; isAside: boolean }): GenerateRequest["carried"];
  reply: Turn;
  /** False if the reply was cut off, refused or broken. */
  isComplete: boolean;
}

export function textOf({ parts }: Turn): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

export function filesOf({ parts }: Turn): (Attachment | undefined)[] {
  return parts.filter((part) => part.type === "file").map(({ attachment }) => attachment);
}

/** The turn for a model that takes only text. Its tool calls are told in words. */
export function turnAsText({ parts }: Turn, { toolCalled }: Prompts): string {
  const lines = parts.map((part) =>
    part.type === "tool-call" ? toolCalled(part.name, part.arguments) : part.type === "text" && part.text,
  );
  return lines.filter(Boolean).join("\n");
}
