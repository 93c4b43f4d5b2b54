import { z } from "zod";
import { chunkEvent, eventText, type WireReply } from "../../protocols/chat.js";
import { chatExchange } from "../../protocols/chat-exchange.js";
import type { JsonObject } from "../../util/json.js";
import { type Format, turnsSchema, withLastKey } from "./format.js";

const toolSchema = z.looseObject({
  name: z.string(),
  description: z.string().optional(),
  parameters: z.record(z.string(), z.unknown()).optional(),
});

const finishes = ({ choices }: WireReply) => Array.isArray(choices) && choices.some((choice) => choice?.finish_reason);

export const CHAT: Format = {
  api: "chat",
  request: z.looseObject({
    messages: turnsSchema,
    tools: z.array(z.looseObject({ function: toolSchema.optional() })).nullish(),
    n: z.int().nullish(),
  }),
  replyKey: "choices",
  whole: (request, reply) => chatExchange(request as never, [reply]),
  streamed: (request, chunks) => chatExchange(request as never, chunks),
  // Some clients add up the usage of all chunks, and others read the last. So the score joins the chunk that has it.
  takesScore(chunks: WireReply[]) {
    const { usage, choices } = chunks.at(-1) ?? {};
    return Boolean(usage) && !choices?.[0]?.delta?.content && chunks.slice(-2).some(finishes);
  },
  withScore: withLastKey,
  scoreEvent(chunks: JsonObject[], howsure) {
    const { id, created, model } = chunks.at(-1) ?? {};
    // The chunk has an empty choice, since many clients read choices[0] of every chunk.
    return chunkEvent({ id, created, model, howsure }, {});
  },
  isEnd: (data) => data.trim() === "[DONE]",
  hasFinished: (chunks) => chunks.some(finishes),
  errorEvent: (message) => eventText(JSON.stringify({ error: { message, type: "upstream_error" } })),
};
