import type { Prompts } from "../prompts/versions.js";
import type { JsonSchema } from "./json.js";

export interface ToolCall {
  type: "tool-call";
  name: string;
  /** JSON text, as the model wrote it. */
  arguments: string;
}

export type Part = { type: "text"; text: string } | { type: "file" } | ToolCall;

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
  tools: { name: string; description?: string; parameters?: JsonSchema }[];
  reply: Turn;
  /** False if the reply was cut off, refused or broken. */
  isComplete: boolean;
}

export function textOf({ parts }: Turn): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

export function holdsFile({ parts }: Turn): boolean {
  return parts.some(({ type }) => type === "file");
}

/** The turn for a model that takes only text. Its tool calls are told in words. */
export function turnAsText({ parts }: Turn, { toolCalled }: Prompts): string {
  const lines = parts.map((part) =>
    part.type === "tool-call" ? toolCalled(part.name, part.arguments) : part.type === "text" && part.text,
  );
  return lines.filter(Boolean).join("\n");
}
