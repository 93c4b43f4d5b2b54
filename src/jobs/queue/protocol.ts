import { Redis } from "ioredis";
import { type ErrorCode, inputError, messageOf, unavailable } from "../../core/errors.js";
import { type Model, type Models, withoutAddress } from "../../core/model.js";
import { fingerprint } from "../../core/random.js";
import type { Result } from "../../core/result.js";
import type { AskOptions } from "../../rater/options.js";

/** One row on the queue. It holds no key and no address. */
export interface RowJob {
  /** A job with files is of version 2, so that a worker that would ignore them refuses it. */
  version: 1 | 2;
  models: string;
  options: Omit<AskOptions, keyof Models | "signal" | "attach">;
  /** The files themselves, since a worker may be on another machine, and must open no path that a job names. */
  files?: { name?: string; base64: string }[];
}

export type RowReport = { result: Result } | { error: { code: ErrorCode; message: string } };

/** What a worker must run to take a job. Addresses are left out, since each worker may have its own server. */
export function describeModels({ model, panel = [], escalate, judge, rewriter }: Models): string {
  const name = ({ id }: Model) => withoutAddress(id);
  return [
    name(model),
    ...panel.map((one) => `panel ${name(one)}`),
    escalate && `escalate ${name(escalate)}`,
    judge && `judge ${name(judge)}`,
    rewriter && `rewriter ${name(rewriter)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Each model has its own queue, so that workers of several can share one server. */
export function queueName(models: string): string {
  return `howsure-${fingerprint(models)}`;
}

/** A connection that waits out a restart of the server. The first must succeed, so that a wrong address is an error. */
export async function connect(url: string): Promise<Redis> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw inputError("The queue's address must look like redis://HOST:PORT.");
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, 2000),
  });
  let cause: unknown;
  redis.on("error", (error) => {
    cause = error;
  });
  try {
    await redis.connect();
    await redis.ping();
    return redis;
  } catch (error) {
    redis.disconnect();
    throw unavailable(`Can't use the queue at ${new URL(url).host}: ${messageOf(cause ?? error)}`);
  }
}
