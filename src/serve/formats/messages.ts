import { z } from "zod";
import { eventText } from "../../protocols/chat.js";
import { type MessagesEvent, messagesExchange, streamedMessage } from "../../protocols/messages-exchange.js";
import { type Format, turnsSchema, withLastKey } from "./format.js";

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  504: "timeout_error",
};

export function anthropicError(status: number, code: string, message: string): object {
  const type = ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "api_error");
  return { type: "error", error: { type, message, code }, request_id: null };
}

const stops = ({ type, delta }: MessagesEvent) => type === "message_delta" && Boolean(delta?.stop_reason);

export const MESSAGES: Format = {
  api: "messages",
  request: z.looseObject({ messages: turnsSchema }),
  replyKey: "content",
  whole: (request, reply) => messagesExchange(request as never, reply),
  streamed: (request, events) => messagesExchange(request as never, streamedMessage(events)),
  // The AI SDK fails on an event that it doesn't know, and no client minds another key in this one.
  takesScore: (events) => stops(events.at(-1) ?? {}),
  withScore: withLastKey,
  isEnd: (_, event) => event?.type === "message_stop",
  hasFinished: (events) => events.some(stops),
  errorEvent: (message) => eventText(JSON.stringify(anthropicError(502, "upstream_error", message)), "error"),
};
