import { ReadableStream as WebStream } from "node:stream/web";
import { withDeadline } from "../core/async.js";
import type { Exchange } from "../core/conversation.js";
import { failedCall, HowsureError } from "../core/errors.js";
import { isObject, type JsonObject, tryParseJson } from "../core/json.js";
import { decoded, withinLimit } from "../models/remote/endpoint.js";
import type { Rating } from "../rater/rate-reply.js";
import { withRating } from "./event-stream.js";
import { type Format, withLastKey } from "./formats/format.js";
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

const PASSED_HEADERS =
  /^(?:content-type|retry-after(?:-ms)?|(?:x-)?request-id|x-should-retry|anthropic-workspace-id|(?:x|anthropic)-ratelimit-.*)$/;

/** The upstream's own reply, with its confidence added. */
export async function proxy(call: ProxyCall): Promise<Response> {
  const { format, request, upstream, waits, rate } = call;
  const { response, body } = await send(call);
  const { status } = response;
  const headers = new Headers([...response.headers].filter(([name]) => PASSED_HEADERS.test(name)));
  if (response.ok && response.body && headers.get("content-type")?.includes("text/event-stream")) {
    headers.set("cache-control", "no-cache");
    const rateEvents = (events: JsonObject[]) => rate(() => format.streamed(request.body, events), idOf(events));
    const events = withRating(body, { format, redact: upstream.redact, waits, rate: rateEvents });
    const text = WebStream.from(events) as ReadableStream<string>;
    return new Response(text.pipeThrough(new TextEncoderStream()), { status, headers });
  }

  const text = await decoded(body).catch((error) => {
    throw error instanceof HowsureError || error.name === "TimeoutError"
      ? error
      : failedCall("The upstream's reply broke off.");
  });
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

/** Sends the client's request on, and gives up whenever the upstream is silent for too long. */
async function send({ format, request, upstream, signal, timeoutMs }: ProxyCall) {
  const stall = new AbortController();
  signal.addEventListener("abort", () => stall.abort());
  const late = () => new DOMException(`The upstream sent nothing for ${timeoutMs / 1000} s.`, "TimeoutError");
  const inTime = <T>(work: Promise<T>) =>
    withDeadline({ ms: timeoutMs, late }, () => work).catch((error) => {
      stall.abort();
      throw error;
    });
  const response = await inTime(upstream.send(format.api, request, stall.signal));
  async function* body() {
    const chunks = withinLimit(response);
    for (let next = await inTime(chunks.next()); !next.done; next = await inTime(chunks.next())) yield next.value;
  }
  return { response, body: body() };
}

/** The id that the upstream gave its reply. In a stream of Responses or Messages, it is inside the first event. */
function idOf(events: JsonObject[]): string | undefined {
  return events
    .map(({ id, response, message }) => id || Object(response ?? message).id)
    .find((id) => typeof id === "string");
}
