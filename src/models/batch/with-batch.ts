import { abortable, allFinished } from "../../core/async.js";
import { codeOf, HowsureError, inputError, option } from "../../core/errors.js";
import { isObject, tryParseJson } from "../../core/json.js";
import { at } from "../../core/lists.js";
import type { GenerateRequest, Model, Reply } from "../../core/model.js";
import { factsOf, withFacts } from "../../core/model-facts.js";
import type { Call } from "../../protocols/call.js";
import { cacheKey, cacheName, isCacheable } from "../cache/key.js";
import type { Cache } from "../cache/store.js";
import { withCache } from "../cache/with-cache.js";
import { type Attempt, attemptOf } from "../remote/attempt.js";
import { Caller } from "../remote/caller.js";
import { kindOf } from "../remote/dialect.js";
import { Failure, failureOf } from "../remote/failure.js";
import { upstreams } from "../remote/openai-compatible.js";
import { WIRE_FORMATS } from "../remote/wire-formats.js";
import { BatchClient } from "./client.js";
import { type Batch, type BatchProgress, BatchQueue } from "./queue.js";
import type { Outcome } from "./services.js";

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
  let live: Promise<unknown> | undefined;
  let onBatched = () => {};
  const firstBatched = new Promise<void>((resolve) => {
    onBatched = resolve;
  });

  /** A request can fail inside a finished batch, and that is a failed call like any other. */
  const attemptFrom = ({ status, body: text }: Outcome, call: Call): Attempt => {
    const json = tryParseJson(text);
    try {
      if (status < 300 && isObject(json) && !json.error) return attemptOf(read(json, call), call);
      throw failureOf({ status, body: remote.endpoint.redact(text) }, JSON.stringify(call.messages));
    } catch (error) {
      throw error instanceof Failure ? caller.errorFor(error) : error;
    }
  };

  const replyTo = async (request: GenerateRequest, key: string, signal?: AbortSignal): Promise<Reply> => {
    let earlier = journal.find(key);
    const kind = kindOf(request);
    if (earlier) {
      dialect.recall(request, earlier.batch.lessons);
      understood.add(kind);
    }
    // A refused field would show only when the batch ends, so calls of each kind are live until one has succeeded.
    while (!understood.has(kind)) {
      if (!live) {
        const work = model.generate([request], { signal });
        live = work
          .then(() => understood.add(kind))
          .catch(() => undefined)
          .finally(() => {
            live = undefined;
          });
        return at(await work, 0);
      }
      await abortable(live, signal);
    }
    const attempt = async (call: Call) => {
      const resumed = earlier && queue.resume(earlier, signal);
      earlier = undefined;
      onBatched();
      return attemptFrom((await resumed) ?? (await queue.send(key, body(call, remote), signal)), call);
    };
    const reply = await dialect.send(request, attempt, signal);
    return { ...reply, usage: reply.usage && { ...reply.usage, batched: true } };
  };

  const batched: Model = {
    ...model,
    concurrency,
    generate: (requests, { signal, onResult } = {}) =>
      allFinished(
        requests.map(async (request, index) => {
          if (request.carried || !isCacheable(request))
            throw inputError("A batch takes neither an application's own call nor a file by its URL or id.");
          const key = cacheKey(cacheName(model), "generate", request);
          const reply = await replyTo(request, key, signal).catch((error) => {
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
