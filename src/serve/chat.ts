import { ReadableStream as WebStream } from "node:stream/web";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { withDeadline } from "../core/async.js";
import type { Exchange } from "../core/conversation.js";
import { failedCall, HowsureError } from "../core/errors.js";
import { isObject, tryParseJson } from "../core/json.js";
import type { Rating } from "../methods/rate-reply.js";
import { decoded, withinLimit } from "../models/remote/endpoint.js";
import { chatExchange, chunkEvent, eventText, type WireReply } from "../protocols/chat.js";
import type { ChatRequest } from "./requests.js";
import type { Upstream } from "./upstream.js";

interface ChatCall {
  request: ChatRequest;
  upstream: Upstream;
  rate(exchange: () => Exchange): Promise<Rating>;
  signal: AbortSignal;
  /** How long the upstream may be silent, before its reply or within it. */
  timeoutMs: number;
}

const PASSED_HEADERS = /^(?:content-type|retry-after(?:-ms)?|x-request-id|x-should-retry|x-ratelimit-.*)$/;

/** The upstream's own reply, with its confidence added. */
export async function proxyChat({ request, upstream, rate, signal, timeoutMs }: ChatCall): Promise<Response> {
  const stall = new AbortController();
  signal.addEventListener("abort", () => stall.abort());
  const late = () => new DOMException(`The upstream sent nothing for ${timeoutMs / 1000} s.`, "TimeoutError");
  const inTime = <T>(work: Promise<T>) =>
    withDeadline({ ms: timeoutMs, late }, () => work).catch((error) => {
      stall.abort();
      throw error;
    });
  const response = await inTime(upstream.send({ ...request, howsure: undefined }, stall.signal));
  async function* body() {
    const chunks = withinLimit(response);
    for (let next = await inTime(chunks.next()); !next.done; next = await inTime(chunks.next())) yield next.value;
  }
  const headers = new Headers([...response.headers].filter(([name]) => PASSED_HEADERS.test(name)));
  if (response.ok && response.body && headers.get("content-type")?.includes("text/event-stream")) {
    headers.set("cache-control", "no-cache");
    const events = withRating(WebStream.from(body()) as ReadableStream<Uint8Array>, upstream, (chunks) =>
      rate(() => chatExchange(request, chunks)),
    );
    const text = WebStream.from(events) as ReadableStream<string>;
    return new Response(text.pipeThrough(new TextEncoderStream()), { status: response.status, headers });
  }

  const text = await decoded(body()).catch((error) => {
    throw error instanceof HowsureError || error.name === "TimeoutError"
      ? error
      : failedCall("The upstream's reply broke off.");
  });
  const completion = tryParseJson(text);
  if (!response.ok || !isObject(completion) || !completion.choices)
    return new Response(upstream.redact(text) || null, { status: response.status, headers });
  const rating = await rate(() => chatExchange(request, [completion]));
  if ("error" in rating) headers.set("x-howsure-error", rating.code);
  else {
    headers.set("x-howsure-confidence", String(rating.confidence));
    if (rating.decision) headers.set("x-howsure-decision", rating.decision);
  }
  // The rating is spliced into the upstream's own text, so that no byte of that text changes.
  return new Response(`${text.trimEnd().slice(0, -1)},"howsure":${JSON.stringify(rating)}}`, {
    status: response.status,
    headers,
  });
}

/** Passes each event on at once, and holds back only the end. */
async function* withRating(
  body: ReadableStream<Uint8Array>,
  upstream: Upstream,
  rate: (chunks: WireReply[]) => Promise<Rating>,
): AsyncGenerator<string> {
  const chunks: WireReply[] = [];
  let ended = false;
  try {
    for await (const { data, event } of body
      .pipeThrough(new TextDecoderStream() as TransformStream<Uint8Array, string>)
      .pipeThrough(new EventSourceParserStream())) {
      ended ||= data.trim() === "[DONE]";
      if (ended) break;
      const chunk = tryParseJson(data);
      if (isObject(chunk)) chunks.push(chunk);
      yield eventText(isObject(chunk) && chunk.error ? upstream.redact(data) : data, event);
    }
    ended ||= chunks.some(({ choices }) => choices?.[0]?.finish_reason);
  } catch {
    // A dropped connection is reported below, like a stream that just stops.
  }
  if (!ended) {
    // The status has gone out already. Clients raise an error event, where a quiet end would pass for a whole reply.
    yield eventText(JSON.stringify({ error: { message: "The upstream's reply broke off.", type: "upstream_error" } }));
    return;
  }
  // Clients look for the usage in the last chunk, so it is repeated.
  const { id, created, model, usage } = chunks.at(-1) ?? {};
  // The chunk has an empty choice, since many clients read choices[0] of every chunk.
  yield chunkEvent({ id, created, model, usage, howsure: await rate(chunks) }, {});
  yield eventText("[DONE]");
}
