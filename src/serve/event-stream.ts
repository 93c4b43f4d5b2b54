import { createParser } from "eventsource-parser";
import type { Rating } from "../rater/rate-reply.js";
import { isObject, type JsonObject, tryParseJson } from "../util/json.js";
import type { Format } from "./formats/format.js";
import type { Upstream } from "./upstream.js";

/** One server-sent event, or one comment, as it was sent. */
interface Frame {
  text: string;
  data: string;
  event?: JsonObject;
}

const AFTER_BLANK_LINE = /(?<=\n\n|\n\r\n|\r\r)/;

async function* framesOf(body: AsyncIterable<Uint8Array>): AsyncGenerator<Frame> {
  const decoder = new TextDecoder();
  let open = "";
  for await (const bytes of body) {
    const arrived = decoder.decode(bytes, { stream: true });
    open += arrived;
    // A long event comes in many parts, and is searched only when one of them could end it.
    if (!/[\r\n]/.test(arrived)) continue;
    const texts = `${open} `.split(AFTER_BLANK_LINE);
    open = (texts.pop() ?? " ").slice(0, -1);
    yield* texts.map(frameOf);
  }
  // Some servers leave out the last blank line. Half of an event is not passed on.
  const last = frameOf(`${open}\n\n`);
  if (last.event || last.data === "[DONE]") yield last;
}

function frameOf(text: string): Frame {
  let data = "";
  createParser({
    onEvent(message) {
      data = message.data;
    },
  }).feed(`${text}\n`);
  const event = tryParseJson(data);
  return { text, data, event: isObject(event) ? event : undefined };
}

const isError = (event?: JsonObject) =>
  Boolean(event?.error) || event?.type === "error" || event?.type === "response.failed";

/** A stream that is not rated, event by event. */
export async function* redactedEvents(body: AsyncIterable<Uint8Array>, { redact, redactKeys }: Upstream) {
  for await (const { text, event } of framesOf(body)) yield isError(event) ? redact(text) : redactKeys(text);
}

/** Held back, since a key may begin in one part and end in the next. */
const LONGEST_KEY = 8192;

/** A reply that is not rated, part by part. */
export async function* redactedParts(body: AsyncIterable<Uint8Array>, { redactKeys }: Upstream) {
  const decoder = new TextDecoder();
  let open = "";
  for await (const bytes of body) {
    open = redactKeys(open.slice(-LONGEST_KEY) + decoder.decode(bytes, { stream: true }));
    yield open.slice(0, -LONGEST_KEY);
  }
  yield open.slice(-LONGEST_KEY) + decoder.decode();
}

interface Streaming {
  format: Format;
  redact(text: string): string;
  /** Whether the end of the stream waits for the score. */
  waits: boolean;
  rate(events: JsonObject[]): Promise<Rating | undefined>;
}

/** Passes each event on at once and as it came. Only the end is held back, to take the score. */
export async function* withRating(body: AsyncIterable<Uint8Array>, { format, redact, waits, rate }: Streaming) {
  const events: JsonObject[] = [];
  let held: string[] = [];
  let hasEnded = false;

  async function ending(end = ""): Promise<string> {
    hasEnded = true;
    const [rating, [first, ...rest]] = [await rate(events), held];
    const scored = rating && (first ? format.withScore(first, rating) : format.scoreEvent?.(events, rating));
    return [scored, ...rest, end].join("");
  }

  try {
    for await (const { data, event, ...frame } of framesOf(body)) {
      let text = isError(event) ? redact(frame.text) : frame.text;
      if (hasEnded) {
        yield text;
        continue;
      }
      if (event) events.push(event);
      const isEnd = format.isEnd(data, event);
      if (waits && event && format.takesScore(events)) {
        yield* held;
        [held, text] = [[text], ""];
      }
      if (isEnd) yield await ending(text);
      else if (held.length > 0) held.push(text);
      else yield text;
      // Nothing follows an end that is an event of its own, though the upstream may keep the connection.
      if (isEnd && !format.takesScore(event ? events : [])) return;
    }
  } catch {
    // A dropped connection is reported below, like a stream that just stops.
  }
  if (hasEnded) return;
  if (format.hasFinished(events)) yield await ending();
  // The status has gone out already. Clients raise an error event, where a quiet end would pass for a whole reply.
  else if (!events.some(isError)) yield format.errorEvent("The upstream's reply broke off.", events);
}
