import { ReadableStream as WebStream } from "node:stream/web";
import type { Exchange } from "../core/conversation.js";
import type { Rating } from "../rater/rate-reply.js";
import { isObject, type JsonObject, tryParseJson } from "../util/json.js";
import { withRating } from "./event-stream.js";
import { type Format, withLastKey } from "./formats/format.js";
import { relayed } from "./relay.js";
import type { ClientRequest, Upstream } from "./upstream.js";

interface ProxyCall {
  format: Format;
  request: ClientRequest;
  upstream: Upstream;
  /** Whether the reply waits for its score. If not, `rate` resolves at once, to nothing. */
  waits: boolean;
  rate(exchange: () => Exchange, replyId?: string): Promise<Rating | undefined>;
  signal: AbortSignal;
  /** How long the upstream may be silent, before its reply or within it. */
  timeoutMs: number;
}

/** The upstream's own reply, with its confidence added. */
export async function proxy({
  format,
  request,
  upstream,
  waits,
  rate,
  signal,
  timeoutMs,
}: ProxyCall): Promise<Response> {
  const response = await relayed((stall) => upstream.send(format.api, request, stall), signal, timeoutMs);
  const { status, headers } = response.init;
  if (response.isStream) {
    const rateEvents = (events: JsonObject[]) => rate(() => format.streamed(request.body, events), idOf(events));
    const events = withRating(response.body, { format, redact: upstream.redact, waits, rate: rateEvents });
    const text = WebStream.from(events) as ReadableStream<string>;
    return new Response(text.pipeThrough(new TextEncoderStream()), { status, headers });
  }

  const text = await response.text();
  const reply = tryParseJson(text);
  if (!response.ok || !isObject(reply) || !reply[format.replyKey])
    return new Response(upstream.redact(text) || null, { status, headers });
  const shown = reply.error ? upstream.redact(text) : text;
  const rating = await rate(() => format.whole(request.body, reply), idOf([reply]));
  if (!rating) return new Response(shown, { status, headers });
  if ("error" in rating) headers.set("x-howsure-error", rating.code);
  else {
    headers.set("x-howsure-confidence", String(rating.confidence));
    if (rating.decision) headers.set("x-howsure-decision", rating.decision);
  }
  return new Response(withLastKey(shown, rating), { status, headers });
}

/** The id that the upstream gave its reply. In a stream of Responses or Messages, it is inside the first event. */
function idOf(events: JsonObject[]): string | undefined {
  return events
    .map(({ id, response, message }) => id || Object(response ?? message).id)
    .find((id) => typeof id === "string");
}
