import { z } from "zod";
import type { Exchange } from "../../core/conversation.js";
import type { Api } from "../../core/model.js";
import type { Rating } from "../../rater/rate-reply.js";
import type { JsonObject } from "../../util/json.js";

/** All that the proxy needs to know of one wire format. */
export interface Format {
  api: Api;
  /** Only what the proxy reads of a request. The rest is the upstream's to check. */
  request: z.ZodObject;
  /** The key that every whole reply has. */
  replyKey: string;
  whole(request: JsonObject, reply: JsonObject): Exchange;
  streamed(request: JsonObject, events: JsonObject[]): Exchange;

  /** Whether the newest of these events is the one to add the score to. */
  takesScore(events: JsonObject[]): boolean;
  /** The text of the event that takes the score, with it added. */
  withScore(text: string, rating: Rating): string;
  /** An event for the score alone, where none of the upstream's takes it. */
  scoreEvent?(events: JsonObject[], rating: Rating): string;
  /** Whether the reply has ended with an event that has this data. */
  isEnd(data: string, event?: JsonObject): boolean;
  /** Whether these events are a whole reply, even if the stream then stops without its end. */
  hasFinished(events: JsonObject[]): boolean;
  /** The event that makes clients raise an error. */
  errorEvent(message: string, events: JsonObject[]): string;
}

export const turnsSchema = z.array(z.looseObject({ role: z.string(), content: z.unknown().optional() })).min(1);

/** The score is spliced in before the last brace, so that no byte of the upstream's own text changes. */
export function withLastKey(text: string, rating: Rating): string {
  const end = text.lastIndexOf("}");
  return `${text.slice(0, end)},"howsure":${JSON.stringify(rating)}${text.slice(end)}`;
}
