import { CACHE_MARKS, DEFAULT_TIMEOUT_MS, type GenerateRequest } from "../../core/model.js";
import { abortable, settledOrLate } from "../../util/async.js";
import { fingerprint } from "../../util/random.js";

/** A little under the five minutes for which Anthropic keeps a prefix after its last use. */
const KEPT_MS = 270_000;

/**
 * A provider's cache can be read only once a reply has begun, so calls that leave together would each pay for a write.
 * This holds a request back while the first one with the same marked prefix is in flight.
 */
export function createFirstAlone(timeoutMs = DEFAULT_TIMEOUT_MS) {
  /** In the order of their last use. */
  const prefixes = new Map<string, { written: Promise<void>; usedAt: number }>();
  return <T>(request: GenerateRequest, send: () => Promise<T>, signal?: AbortSignal): Promise<T> => {
    const keys = markedPrefixes(request);
    if (keys.length === 0) return send();
    const now = Date.now();
    for (const [key, { usedAt }] of prefixes) {
      if (now - usedAt < KEPT_MS) break;
      prefixes.delete(key);
    }
    const work = abortable(Promise.all(keys.map((key) => prefixes.get(key)?.written)), signal).then(send);
    const done = settledOrLate(work, timeoutMs);
    for (const key of keys) {
      const written = prefixes.get(key)?.written ?? done;
      prefixes.delete(key);
      prefixes.set(key, { written, usedAt: now });
    }
    return work;
  };
}

function markedPrefixes({ messages, tools, schema, carried }: GenerateRequest): string[] {
  return messages.flatMap((message, index) =>
    (message[CACHE_MARKS] ?? []).map((end) =>
      fingerprint(carried, tools, schema, messages.slice(0, index), message.attachments, message.content.slice(0, end)),
    ),
  );
}
