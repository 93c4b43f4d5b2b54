import { wholeId } from "../../calls/addresses.js";
import { factsOf, withFacts } from "../../calls/model-facts.js";
import { codeOf, HowsureError, inputError, option } from "../../core/errors.js";
import type { Ending } from "../../core/meter.js";
import { CACHE_MARKS, type GenerateRequest, type Model, type Reply } from "../../core/model.js";
import type { Call } from "../../protocols/call.js";
import { abortable, allFinished } from "../../util/async.js";
import { isObject, tryParseJson } from "../../util/json.js";
import { at } from "../../util/lists.js";
import { cacheKey, cacheName, isCacheable } from "../cache/key.js";
import type { Cache } from "../cache/store.js";
import { withCache } from "../cache/with-cache.js";
import { type Attempt, attemptOf } from "../remote/attempt.js";
import { mostOfCall } from "../remote/billing.js";
import { Caller, type Sending } from "../remote/caller.js";
import { kindOf } from "../remote/dialect.js";
import { Failure, failureOf } from "../remote/failure.js";
import { callFor } from "../remote/lessons.js";
import { upstreams } from "../remote/openai-compatible.js";
import { WIRE_FORMATS } from "../remote/wire-formats.js";
import { BatchClient } from "./client.js";
import { type Batch, type BatchProgress, BatchQueue, type Place } from "./queue.js";

export interface BatchOptions {
  /** Rows that wait at once, and so share a batch. By default, 10,000. */
  concurrency?: number;
  /** A batch leaves when no call has joined it for this long, and is first checked after as long. By default, 500. */
  pauseMs?: number;
  onProgress?: (progress: BatchProgress) => void;
}

/**
 * The same model, with its calls sent through OpenAI's or Anthropic's batch API and its replies cached. The cache also
 * records each batch, so that a run that was stopped finds it again.
 */
export function withBatch(model: Model, cache: Cache, options: BatchOptions = {}): Model {
  return withCache(inBatches(model, cache, options), cache);
}

/** The part of `withBatch` that belongs beneath the cache. */
export function inBatches(
  model: Model,
  cache: Cache,
  { concurrency = 10_000, pauseMs = 500, onProgress }: BatchOptions,
): Model {
  const remote = upstreams.get(model);
  if (!remote)
    throw inputError(
      `${option("batch")} needs a model that is called directly on a server with OpenAI's or Anthropic's batch API.`,
    );
  const { body, read } = WIRE_FORMATS[remote.api];
  const dialect = remote.dialectOf({});
  const journal = cache.journal<Batch>();
  const client = new BatchClient(model.id, remote, pauseMs);
  const queue = new BatchQueue({ client, journal, pauseMs, onProgress, lessons: () => dialect.lessons });
  const caller = new Caller(model.id, {});
  const understood = new Set<string>();
  let live: Promise<Error | undefined> | undefined;
  let onBatched = () => {};
  const firstBatched = new Promise<void>((resolve) => {
    onBatched = resolve;
  });

  /** One try, in a batch. A request can fail inside a finished batch, and that is a failed call like any other. */
  const attempt = async (call: Call, key: string, earlier: Place | undefined, { signal, meter }: Sending) => {
    const most = () => ({ ...mostOfCall(call, remote.model, { api: remote.api }), batched: true });
    const settle = await meter?.open({ most, isSent: earlier !== undefined }, signal);
    let ending: Ending | undefined;
    try {
      const outcome = await (earlier ? queue.resume(earlier, signal) : queue.send(key, body(call, remote), signal));
      ending = "free";
      if (!outcome) return undefined;
      const { status, body: text } = outcome;
      const json = tryParseJson(text);
      if (status < 300) ending = "lost";
      if (status >= 300 || !isObject(json) || json.error)
        throw failureOf({ status, body: remote.endpoint.redact(text) }, JSON.stringify(call.messages));
      const whole = read(json, call);
      ending = whole.usage ? { ...whole.usage, batched: true } : "uncounted";
      return attemptOf(whole, call);
    } catch (error) {
      // A request that never left, or that its batch ended without, is not charged for.
      const hasNoResult = error instanceof HowsureError && error.code === "call-failed";
      ending ??= !hasNoResult && (earlier || queue.hasSent(key)) ? "lost" : "free";
      throw error instanceof Failure ? caller.errorFor(error) : error;
    } finally {
      settle?.(ending ?? "lost");
    }
  };

  /** Long prompts have fields for the provider's cache, which short ones don't test. */
  const fieldsOf = (request: GenerateRequest) => {
    const isMarked = request.messages.some((message) => message[CACHE_MARKS]);
    return `${kindOf(request)} ${callFor(request, dialect.lessons).directsCache && (isMarked ? "marked" : "long")}`;
  };

  const replyTo = async (request: GenerateRequest, key: string, sending: Sending): Promise<Reply> => {
    const { signal } = sending;
    let earlier = journal.find(key);
    if (earlier) {
      dialect.recall(request, earlier.batch.lessons);
      understood.add(fieldsOf(request));
    }
    // A refused field would show only when the batch ends, so calls of each kind are live until one has succeeded.
    while (!understood.has(fieldsOf(request))) {
      if (!live) {
        const work = model.generate([request], sending);
        live = work
          .then(
            () => void understood.add(fieldsOf(request)),
            (error) => (codeOf(error) === "limit" && !signal?.aborted ? error : undefined),
          )
          .finally(() => {
            live = undefined;
          });
        return at(await work, 0);
      }
      const outOfMoney = await abortable(live, signal);
      if (outOfMoney) throw outOfMoney;
    }
    const inBatch = async (call: Call) => {
      const place = earlier;
      earlier = undefined;
      onBatched();
      const resumed = place && (await attempt(call, key, place, sending));
      return resumed ?? ((await attempt(call, key, undefined, sending)) as Attempt);
    };
    const reply = await dialect.send(request, inBatch, signal);
    return { ...reply, usage: reply.usage && { ...reply.usage, batched: true } };
  };

  const batched: Model = {
    ...model,
    concurrency,
    generate: (requests, { signal, meter, onResult } = {}) =>
      allFinished(
        requests.map(async (request, index) => {
          if (request.carried || !isCacheable(request))
            throw inputError("A batch takes neither an application's own call nor a file by its URL or id.");
          const key = cacheKey(cacheName(model, wholeId(model.id)), "generate", request);
          const reply = await replyTo(request, key, { signal, meter }).catch((error) => {
            // A call that failed by itself is sent anew next time. After any other stop, its result may still come.
            if (error instanceof HowsureError && (codeOf(error) === "call-failed" || error.cause instanceof Failure))
              journal.collected(key);
            throw error;
          });
          // The cache has the reply before the journal lets go of it.
          onResult?.(index, reply);
          journal.collected(key);
          return reply;
        }),
      ),
  };
  return withFacts(batched, { ...factsOf(model), firstBatched });
}
