import { wholeId } from "../../calls/addresses.js";
import { factsOf } from "../../calls/model-facts.js";
import { type Batch, wrapModel } from "../../calls/wrap-model.js";
import { advice, inputError, limitError, messageOf } from "../../core/errors.js";
import { isBlank, type Model, type Receipt } from "../../core/model.js";
import { abortable } from "../../util/async.js";
import { at } from "../../util/lists.js";
import { cacheKey, cacheName, isCacheable } from "./key.js";
import type { Cache } from "./store.js";

interface CacheOptions {
  /** Nothing is stored. */
  readOnly?: boolean;
  /** @internal Another run is making some of the same calls. */
  onWait?(): void;
}

/** The same model, answering from the cache where it can. */
export function withCache(model: Model, cache: Cache, options: CacheOptions = {}): Model {
  if (typeof model === "function")
    throw inputError("The cache tells models apart by id, and a function has none. Pass an object with an id.");
  return caching(model, cache, options, new Map());
}

function caching(model: Model, cache: Cache, settings: CacheOptions, inFlight: Map<string, Promise<unknown>>): Model {
  const { readOnly = false, onWait } = settings;
  let lastServedBy: string | undefined;

  function flagged<T extends Receipt>(result: T, was: string | undefined, now: string | undefined): T {
    if (!was || !now || was === now) return result;
    const message = `${model.id} was ${was} and is now ${now}. Replies cached before are the old model's: ${advice("cache.clear()", '"howsure cache --clear"')} removes them.`;
    return { ...result, warnings: [...(result.warnings ?? []), { code: "model-changed", message }] };
  }

  function lookUp<T extends Receipt>(key: string): T | undefined {
    const stored = cache.get<T>(key);
    if (!stored || isBlank(stored)) return undefined;
    return flagged({ ...stored, cached: true }, stored.servedBy, cache.servedBy(model.id));
  }

  function store<T extends Receipt>(key: string, result: T): T {
    // A user's model may return anything, and what the pipeline is about to reject must not be kept.
    if (readOnly || !isWhole(result) || isBlank(result)) return result;
    try {
      cache.set(key, model.id, result);
      if (!result.servedBy || result.servedBy === lastServedBy) return result;
      lastServedBy = result.servedBy;
      const was = cache.servedBy(model.id);
      if (result.servedBy !== was) cache.setServedBy(model.id, result.servedBy);
      return flagged(result, was, result.servedBy);
    } catch (error) {
      throw unwritable(error);
    }
  }

  const unwritable = (error: unknown) =>
    limitError(
      `Can't write to the cache ${cache.path} (${messageOf(error)}), so paid replies would be lost. Free some space${advice("", ", or use --no-cache")}.`,
    );

  // A cached model beneath makes its own claims, and would wait for these.
  const makesClaims = !readOnly && !model.beneathCache;
  function claim(keys: string[]): boolean {
    try {
      return !makesClaims || cache.claims().take(keys);
    } catch (error) {
      throw unwritable(error);
    }
  }
  const release = (keys: string[]) => makesClaims && keys.length > 0 && cache.claims().release(keys);

  const facts = factsOf(model);
  if (cache.lacksLogprobs(cacheName(model))) facts.logprobs ??= false;
  if (!readOnly) facts.onNoLogprobs = () => cache.setLacksLogprobs(cacheName(model));

  const cached = wrapModel(model, async <T extends Receipt>({ kind, requests, options, send }: Batch<T>) => {
    if (!requests.every(isCacheable)) return send(requests, options);
    const keys = requests.map((request) => cacheKey(cacheName(model, wholeId(model.id)), kind, request));
    // A repeated row waits for the first one's calls instead of paying for them again.
    const pending = () => keys.flatMap((key) => inFlight.get(key) ?? []);
    const results = new Map<string, T | undefined>();
    const lookUpMissing = () => {
      for (const key of keys) results.set(key, results.get(key) ?? lookUp<T>(key));
      return [...results.keys()].filter((key) => !results.get(key));
    };
    let claimed: string[];
    for (;;) {
      while (pending().length > 0) await abortable(Promise.allSettled(pending()), options.signal);
      claimed = lookUpMissing();
      if (claimed.length === 0 || claim(claimed)) break;
      onWait?.();
      await cache.claims().released(claimed, options.signal);
    }
    // Another run may have finished some of them just before the claim.
    const misses = (claimed.length > 0 ? lookUpMissing() : []).map((key) => ({ key, index: keys.indexOf(key) }));
    const keep = (position: number, result: T) => {
      const { key } = at(misses, position);
      if (!results.get(key)) results.set(key, store(key, result));
    };
    if (misses.length > 0) {
      const work = (async () => {
        const fresh = await send(
          misses.map(({ index }) => at(requests, index)),
          { ...options, onResult: keep },
        );
        for (const [position, result] of fresh.slice(0, misses.length).entries()) keep(position, result);
      })().finally(() => {
        for (const { key } of misses) inFlight.delete(key);
        release(claimed);
      });
      for (const { key } of misses) inFlight.set(key, work);
      await work;
    } else release(claimed);
    return keys.map(
      (key, index) => (keys.indexOf(key) === index ? results.get(key) : { ...results.get(key), cached: true }) as T,
    );
  });
  return Object.assign(cached, {
    beneathCache: (wrap: (inner: Model) => Model) => caching(wrap(model), cache, settings, inFlight),
  });
}

function isWhole(result: object | undefined): boolean {
  const { text, logLikelihoods } = Object(result);
  return (
    typeof text === "string" ||
    (Array.isArray(logLikelihoods) && !logLikelihoods.some((value) => value !== null && !Number.isFinite(value)))
  );
}
