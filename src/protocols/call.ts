import { type Attachment, CACHE_MARKS, type GenerateRequest, type Message } from "../core/model.js";
import { isObject, type JsonObject, type JsonSchema } from "../util/json.js";

/** A request, cut down to what its model accepts. Each wire format has a function that writes one out. */
export interface Call extends Omit<GenerateRequest, "temperature"> {
  temperature?: number;
  /** Chat has two names for the token limit. */
  lengthField: "max_tokens" | "max_completion_tokens";
  /** Together takes the number of alternatives in `logprobs` itself. */
  logprobsAsCount: boolean;
  /** The settings that stop a self-hosted server from trimming unlikely tokens, which would inflate agreement. */
  untrimmed: { top_p?: number; top_k?: number; min_p?: number };
  /** Whether to tell the provider what to keep in its prompt cache, and to keep nothing else. */
  directsCache: boolean;
  /** Whether to tell Chat Completions not to keep the call. Otherwise a setting of the account decides. */
  forbidsStoring: boolean;
}

/** The model's own settings. */
export interface Target {
  model: string;
  reasoningEffort?: string;
}

export const OPENAI_MARK = { prompt_cache_breakpoint: { mode: "explicit" } };
export const ANTHROPIC_MARK = { cache_control: { type: "ephemeral" } };
/** Without it, OpenAI also writes the whole prompt to its cache, at a surcharge, though no other request will match. */
export const ONLY_MARKED = { prompt_cache_options: { mode: "explicit" } };

/** How one wire format writes the parts of a message. Without `mark`, the text stays in one piece. */
export interface PartWriter {
  text(text: string): object;
  file(attachment: Attachment): object;
  mark?: object | false;
}

/** A message's content: plain text where that will do, and otherwise parts, split at the cache marks. */
export function contentOf(message: Message, { text, file, mark }: PartWriter): string | object[] {
  const { content, attachments = [] } = message;
  const marks = (mark && message[CACHE_MARKS]) || [];
  if (attachments.length === 0 && marks.length === 0) return content;
  const parts = attachments.map(file);
  for (const [index, piece] of (mark ? piecesOf(message) : [content]).entries()) {
    // Anthropic refuses a part that is blank.
    if (piece.trim()) parts.push(text(piece));
    if (index < marks.length && parts.length > 0) parts.push({ ...parts.pop(), ...mark });
  }
  return parts;
}

/** A message's text, split at its cache marks. */
export function piecesOf({ content, [CACHE_MARKS]: marks = [] }: Message): string[] {
  return [...marks, content.length].map((end, index) => content.slice(marks[index - 1] ?? 0, end));
}

/** The messages, with the reply's given start as a last turn of the assistant. */
export function turnsOf({ messages, replyStart }: Call): Message[] {
  return replyStart ? [...messages, { role: "assistant", content: replyStart }] : messages;
}

export function isImage({ mediaType }: Attachment): boolean {
  return mediaType.startsWith("image");
}

export function urlOf(attachment: Exclude<Attachment, { fileId: string }>): string {
  return "url" in attachment ? attachment.url : `data:${attachment.mediaType};base64,${attachment.base64()}`;
}

/** OpenAI requires a name, and tells the kind of file by its ending. */
export function fileName({ name = "document", mediaType }: Attachment): string {
  return mediaType !== "application/pdf" || /\.pdf$/i.test(name) ? name : `${name}.pdf`;
}

/** Lays each set of fields over those before it. Objects are merged, so that a format can join a carried setting. */
export function merged(...layers: (object | false | undefined)[]): JsonObject {
  const fields = new Map<string, unknown>();
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer || {}))) {
    const under = fields.get(name);
    if (value !== undefined) fields.set(name, isObject(under) && isObject(value) ? merged(under, value) : value);
  }
  return Object.fromEntries(fields) as JsonObject;
}

/** The application's own fields. */
export function carriedBy({ carried }: Pick<Call, "carried">): JsonObject {
  return merged(carried?.handling, carried?.answer);
}

/** The tokens that these fields allow for thinking, by any provider's name for that. */
export function thinkingBudget(...fields: unknown[]): number {
  const budgets = JSON.stringify(fields).matchAll(/"(?:budget_?tokens|thinking_?budget|max_tokens)":(\d+)/gi);
  return Math.max(0, ...[...budgets].map(([, tokens]) => Number(tokens)));
}

const SUBSCHEMAS = ["items", "prefixItems", "anyOf"];
const NAMED_SUBSCHEMAS = ["properties", "$defs", "definitions"];
const NEVER_STRICT = ["allOf", "oneOf", "not", "if", "patternProperties", "dependentRequired", "dependentSchemas"];

/** Providers enforce a schema only if it is an object, and each object in it is closed and requires all its keys. */
export function canBeStrict(schema: JsonSchema): boolean {
  return schema.type === "object" && !schema.anyOf && isClosed(schema);
}

function isClosed(schema: unknown): boolean {
  if (!isObject(schema) || NEVER_STRICT.some((keyword) => keyword in schema)) return false;
  const { type, properties, required, additionalProperties, items } = schema;
  const types = [type].flat();
  if (!(type || schema.anyOf || schema.$ref) || (types.includes("array") && !items)) return false;
  const requiresAll = Object.keys(properties ?? {}).every((name) => Array.isArray(required) && required.includes(name));
  if (types.includes("object") && !(additionalProperties === false && requiresAll)) return false;
  return [
    ...SUBSCHEMAS.flatMap((keyword) => schema[keyword] ?? []),
    ...NAMED_SUBSCHEMAS.flatMap((keyword) => Object.values(schema[keyword] ?? {})),
  ].every(isClosed);
}
