import { z } from "zod";
import { eventText } from "../../protocols/chat.js";
import { isLastEvent, responsesExchange, streamedResponse } from "../../protocols/responses-exchange.js";
import type { Format } from "./format.js";

export const RESPONSES: Format = {
  api: "responses",
  request: z.looseObject({ input: z.union([z.string(), z.array(z.looseObject({}))]).optional() }),
  replyKey: "output",
  whole: responsesExchange,
  streamed: (request, events) => responsesExchange(request, streamedResponse(events)),
  // OpenAI's client throws on an event that it doesn't know, and keeps a key that it finds in the last response.
  takesScore: (events) => isLastEvent(events.at(-1) ?? {}),
  withScore: (text, rating) =>
    text.replace(/"response"\s*:\s*\{(?=\s*")/, (start) => `${start}"howsure":${JSON.stringify(rating)},`),
  isEnd: (_, event) => isLastEvent(event ?? {}),
  hasFinished: () => false,
  errorEvent(message, events) {
    const error = { type: "server_error", code: "upstream_error", message, param: null };
    // The API's description has these fields at the top, and clients look for them under `error`.
    return eventText(JSON.stringify({ ...error, type: "error", sequence_number: events.length, error }), "error");
  },
};
