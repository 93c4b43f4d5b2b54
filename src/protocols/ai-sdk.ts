import type { Part, Turn } from "../core/conversation.js";
import { callPart, textPart } from "./request-parts.js";

/** A part of a prompt, of a reply or of a stream, as a language model of the AI SDK sees it. */
export interface SdkPart {
  type: string;
  text?: string;
  toolName?: string;
  toolCallId?: string;
  /** The provider ran the tool itself, so the answer is the text that follows. */
  providerExecuted?: boolean;
  providerMetadata?: object;
  providerOptions?: Record<string, { imageDetail?: string; thoughtSignature?: string } | undefined>;
  /** A tool's arguments are an object in a prompt, and JSON text in a reply. */
  input?: unknown;
  /** What a tool returned: `output` in a prompt, and `result` in a reply. */
  output?: { type?: string; value?: unknown; reason?: string };
  result?: unknown;
  sourceType?: string;
  data?: unknown;
  url?: string;
  fileId?: string | Record<string, string>;
  /** What a provider's own part is, such as "openai.compaction". */
  kind?: string;
  mediaType?: string;
  filename?: string;
}

/** What a model says on its way to the answer, such as "Let me check that." */
export function isCommentary({ providerMetadata = {} }: SdkPart): boolean {
  return Object.values(providerMetadata).some((metadata) => metadata?.phase === "commentary");
}

export function sdkReply(content: SdkPart[]): Turn {
  const own = content.filter((part) => !part.providerExecuted && !isCommentary(part));
  const parts = own.flatMap(({ type, text = "", toolName: name, input }): Part | [] => {
    if (type === "tool-call") return callPart({ name, arguments: String(input) });
    return type === "text" ? textPart(text) : [];
  });
  return { role: "assistant", parts };
}
