import { LIMITS } from "../core/limits.js";
import type { Attachment, Billed, GenerateRequest, ScoreRequest } from "../core/model.js";
import { sum } from "../util/lists.js";

/** What a chat template adds to each message, and to the whole prompt. */
const TOKENS_PER_MESSAGE = 8;
const TOKENS_PER_PROMPT = 32;
/** Providers explain tools and schemas to the model in a hidden prompt of several hundred tokens. */
const HIDDEN_PROMPT = 1000;
/** Above what providers charge for their largest picture, and for a page's picture with its text. */
const TOKENS_PER_PICTURE = 12_000;
/** GPT-4o mini alone counts a picture as up to 2,833 tokens and 8 tiles of 5,667. */
const MINI_TOKENS_PER_PICTURE = 52_000;
/** The largest contexts. A file of unknown length may fill one. */
export const LARGEST_CONTEXT = 1_100_000;

type Sent = Pick<GenerateRequest, "messages" | "maxTokens" | "replyStart" | "tools" | "schema">;

const encoder = new TextEncoder();

/** The most that a request can use: a token for each byte, all written to the prompt cache, and the longest reply. */
export function mostUsage({ messages, maxTokens, replyStart = "", tools, schema }: Sent, model: string, n = 1): Billed {
  const described = [tools?.length && tools, schema].flatMap((part) => (part ? JSON.stringify(part) : []));
  const texts = [...messages.map(({ content }) => content), replyStart, ...described];
  const perPicture = model.includes("gpt-4o-mini") ? MINI_TOKENS_PER_PICTURE : TOKENS_PER_PICTURE;
  const pictures = sum(messages.flatMap(({ attachments = [] }) => attachments.map(picturesIn)));
  const prompt =
    sum(texts.map((text) => encoder.encode(text).length)) +
    Math.min(LARGEST_CONTEXT, pictures * perPicture) +
    messages.length * TOKENS_PER_MESSAGE +
    described.length * HIDDEN_PROMPT +
    TOKENS_PER_PROMPT;
  // A gateway may make `n` calls of one request, and charge for the prompt each time.
  return { inputTokens: prompt * n, cacheWriteTokens: prompt * n, outputTokens: maxTokens * n };
}

/** The same for scoring these continuations, each in a call of its own. */
export function mostScoringUsage({ messages, replyStart, continuations }: ScoreRequest, model: string): Billed {
  const longest = continuations.reduce((a, b) => (encoder.encode(b).length > encoder.encode(a).length ? b : a), "");
  return mostUsage({ messages, replyStart: replyStart + longest, maxTokens: 1 }, model, continuations.length);
}

function picturesIn({ mediaType, pages }: Attachment): number {
  return mediaType.startsWith("image") ? 1 : (pages ?? LIMITS.pages);
}
