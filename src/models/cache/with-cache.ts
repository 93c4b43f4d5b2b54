import { createHash } from "node:crypto";
import { abortable, allFinished } from "../../core/async.js";
import { HowsureError, messageOf } from "../../core/errors.js";
import { canonicalJson } from "../../core/json.js";
import { at, uniqueBy } from "../../core/lists.js";
import type { Model, Receipt } from "../../core/model.js";
import { type Batch, wrapModel } from "../wrap.js";
import type { Cache } from "./store.js";

/** The same model, answering from the cache where it can. With `readOnly`, nothing is stored. */
export function withCache(model: Model, cache: Cache, { readOnly = false } = {}): Model {
  const inFlight = new Map<string, Promise<unknown>>();
  let lastServedBy: string | undefined;

  function flagged<T extends Receipt>(result: T, was: string | undefined, now: string | undefined): T {
    if (!was || !now || was === now) return result;
    const message = `${model.id} was ${was} and is now ${now}. Replies cached before are the old model's: "howsure cache --clear" removes them.`;
    return { ...result, warnings: [...(result.warnings ?? []), { code: "model-changed", message }] };
  }

  function lookUp<T extends Receipt>(key: string): T | undefined {
    const stored = cache.get<T>(key);
    return stored && flagged({ ...stored, cached: true }, stored.servedBy, cache.servedBy(model.id));
  }

  async function store<T extends Receipt>(key: string, result: T): Promise<T> {
    // A user's model may return anything, and what the pipeline is about to reject must not be kept.
    if (readOnly || !isWhole(result)) return result;
    try {
      await cache.set(key, model.id, result);
      if (!result.servedBy || result.servedBy === lastServedBy) return result;
      lastServedBy = result.servedBy;
      const was = cache.servedBy(model.id);
      if (result.servedBy !== was) cache.setServedBy(model.id, result.servedBy);
      return flagged(result, was, result.servedBy);
    } catch (error) {
      throw new HowsureError(
        "limit",
        `Can't write to the cache (${messageOf(error)}), so paid replies would be lost. Free some space, or use --no-cache.`,
      );
    }
  }

  /** Sends the misses, and stores each result as it arrives. It ends only once they are all on disk. */
  async function fetchAndStore<T extends Receipt>(keys: string[], { requests, options, send }: Batch<T>): Promise<T[]> {
    const stored = new Map<number, Promise<T>>();
    const keep = (index: number, result: T) => {
      if (stored.has(index)) return;
      const storing = store(at(keys, index), result);
      // A failure is thrown below, once the calls in flight are over.
      storing.catch(() => undefined);
      stored.set(index, storing);
    };
    try {
      const fresh = await send(requests, { signal: options.signal, onResult: keep });
      for (const [index, result] of fresh.slice(0, keys.length).entries()) keep(index, result);
    } finally {
      await allFinished([...stored.values()]);
    }
    return Promise.all(keys.map((_, index) => stored.get(index) as Promise<T>));
  }

  return wrapModel(model, async <T extends Receipt>(batch: Batch<T>) => {
    const { kind, requests, options } = batch;
    const keys = requests.map((request) => cacheKey(model.id, kind, request));
    // A repeated row waits for the first one's calls instead of paying for them again.
    const pending = () => keys.flatMap((key) => inFlight.get(key) ?? []);
    while (pending().length > 0) await abortable(Promise.allSettled(pending()), options.signal);

    const results = new Map(keys.map((key) => [key, lookUp<T>(key)]));
    const misses = uniqueBy(
      keys.map((key, index) => ({ key, index })).filter(({ key }) => !results.get(key)),
      ({ key }) => key,
    );
    if (misses.length > 0) {
      const missed = misses.map(({ key }) => key);
      const work = fetchAndStore(missed, {
        ...batch,
        requests: misses.map(({ index }) => at(requests, index)),
      }).finally(() => {
        for (const key of missed) inFlight.delete(key);
      });
      for (const key of missed) inFlight.set(key, work);
      for (const [index, result] of (await work).entries()) results.set(at(missed, index), result);
    }
    return keys.map(
      (key, index) => (keys.indexOf(key) === index ? results.get(key) : { ...results.get(key), cached: true }) as T,
    );
  });
}

/** Part of the cache's format: changing it orphans what users have stored. */
function cacheKey(model: string, kind: string, request: object): string {
  // The order of a schema's keys is the order in which the model writes the fields, so it counts.
  const whole = "schema" in request ? { ...request, schema: JSON.stringify(request.schema) } : request;
  return createHash("sha256")
    .update(canonicalJson([model, kind, whole]))
    .digest("base64url");
}

function isWhole(result: object | undefined): boolean {
  const { text, logLikelihoods } = Object(result);
  return (
    typeof text === "string" ||
    (Array.isArray(logLikelihoods) && !logLikelihoods.some((value) => value !== null && !Number.isFinite(value)))
  );
}
