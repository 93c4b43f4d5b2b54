import { EventSourceParserStream } from "eventsource-parser/stream";
import { HowsureError } from "../core/errors.js";
import { isObject, tryParseJson } from "../core/json.js";
import type { Exchange, Rating } from "../methods/rate-reply.js";
import { toExchange, type WireReply } from "./exchange.js";
import type { ChatRequest } from "./requests.js";
import type { Upstream } from "./upstream.js";

interface ChatCall {
  request: ChatRequest;
  upstream: Upstream;
  rate(exchange: () => Exchange): Promise<Rating>;
  signal: AbortSignal;
}

const PASSED_HEADERS = /^(?:content-type|retry-after(?:-ms)?|x-request-id|x-should-retry|x-ratelimit-.*)$/;

/** The upstream's own reply, with its confidence added. */
export async function proxyChat({ request, upstream, rate, signal }: ChatCall): Promise<Response> {
  const response = await upstream.send({ ...request, howsure: undefined }, signal);
  const headers = new Headers([...response.headers].filter(([name]) => PASSED_HEADERS.test(name)));
  if (response.ok && response.body && headers.get("content-type")?.includes("text/event-stream")) {
    headers.set("cache-control", "no-cache");
    const events = withRating(response.body, upstream, (chunks) => rate(() => toExchange(request, chunks)));
    return new Response(toStream(events), { status: response.status, headers });
  }

  const text = await response.text().catch(() => {
    throw new HowsureError("call-failed", "The upstream's reply broke off.");
  });
  const completion = tryParseJson(text);
  if (!response.ok || !isObject(completion) || !completion.choices)
    return new Response(upstream.redact(text) || null, { status: response.status, headers });
  const rating = await rate(() => toExchange(request, [completion]));
  if ("error" in rating) headers.set("x-howsure-error", rating.code);
  else {
    headers.set("x-howsure-confidence", String(rating.confidence));
    if (rating.decision) headers.set("x-howsure-decision", rating.decision);
  }
  // Added to the upstream's own text, so that not a byte of that changes.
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
  const frame = (data: string, event?: string) =>
    `${event ? `event: ${event}\n` : ""}${data
      .split("\n")
      .map((line) => `data: ${line}`)
      .join("\n")}\n\n`;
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
      yield frame(isObject(chunk) && chunk.error ? upstream.redact(data) : data, event);
    }
    ended ||= chunks.some(({ choices }) => choices?.[0]?.finish_reason);
  } catch {
    // A dropped connection is reported below, like a stream that just stops.
  }
  if (!ended) {
    // The status has gone out already. Clients raise an error event, where a quiet end would pass for a whole reply.
    yield frame(JSON.stringify({ error: { message: "The upstream's reply broke off.", type: "upstream_error" } }));
    return;
  }
  // Clients look for the usage in the last chunk, so it is repeated.
  const { id, created, model, usage } = chunks.at(-1) ?? {};
  // With an empty choice, not none, since many clients read choices[0] of every chunk.
  const choices = [{ index: 0, delta: {}, finish_reason: null }];
  yield frame(
    JSON.stringify({
      id,
      object: "chat.completion.chunk",
      created,
      model,
      choices,
      usage,
      howsure: await rate(chunks),
    }),
  );
  yield frame("[DONE]");
}

function toStream(events: AsyncGenerator<string>): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await events.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
    cancel: async () => void (await events.return(undefined)),
  });
}
