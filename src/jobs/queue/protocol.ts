import type { Redis } from "ioredis";
import { modelsIn, type Role, type Roles } from "../../calls/roles.js";
import { type ErrorCode, type HowsureError, inputError, messageOf, unavailable } from "../../core/errors.js";
import { withoutAddress } from "../../core/model.js";
import type { Usage } from "../../core/result.js";
import type { AskOptions } from "../../rater/options.js";
import type { Rated } from "../../records/record.js";
import { fingerprint } from "../../util/random.js";

export const JOB_VERSION = 3;

/** One row on the queue. It holds no key and no address. */
export interface RowJob {
  version: typeof JOB_VERSION;
  models: string;
  options: Omit<AskOptions, Role | "signal" | "attach">;
  /** The files themselves, since a worker may be on another machine, and must open no path that a job names. */
  files: { name?: string; base64: string }[];
}

export type RowReport =
  { record: Omit<Rated, "question"> } | { error: { code: ErrorCode; message: string; usage?: Usage } };

/** What a worker must run to take a job. Addresses are left out, since each worker may have its own server. */
export function describeModels(roles: Partial<Roles>): string {
  const named = modelsIn(roles).map(
    ({ model, role }) => `${role === "model" ? "" : `${role} `}${withoutAddress(model.id)}`,
  );
  return named.join(", ");
}

/** Each model has its own queue, so that workers of several can share one server. */
export function queueName(models: string): string {
  return `howsure-${fingerprint(models)}`;
}

/** Few users need a queue, so its packages are no dependencies. */
export async function queuePackages(): Promise<typeof import("bullmq") & { Redis: typeof Redis }> {
  try {
    return { ...(await import("bullmq")), Redis: (await import("ioredis")).Redis };
  } catch (error) {
    if (Object(error).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw unavailable(
      'The queue needs two more packages. Run "npm install bullmq@6 ioredis@6", with -g if howsure was installed with it.',
    );
  }
}

/** A connection that waits out a restart of the server. The first must succeed, so that a wrong address is an error. */
export async function connect(url: string): Promise<Redis> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw inputError("The queue's address must look like redis://HOST:PORT.");
  const { Redis } = await queuePackages();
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
    if (/^cluster_enabled:1/m.test(await redis.info("cluster")))
      throw new Error("it is a cluster, and the queue needs a single server");
    await tryWriting(redis);
    return redis;
  } catch (error) {
    redis.disconnect();
    throw queueError(url, cause ?? error);
  }
}

/** A server that is full or read-only still answers a ping. */
export function tryWriting(redis: Redis): Promise<unknown> {
  return redis.set("bull:howsure-probe", "", "PX", 1000);
}

/** Whether the server refused a command for a reason that lasts, such as being out of memory. */
export function isRefusal(error: unknown): boolean {
  return (
    Object(error).name === "ReplyError" && !/^(?:LOADING|BUSY|TRYAGAIN|NOSCRIPT|UNBLOCKED)\b/.test(messageOf(error))
  );
}

export function queueError(url: string, cause: unknown): HowsureError {
  const fix = /\bOOM\b/.test(messageOf(cause)) ? " It is out of memory: raise its maxmemory, then run this again." : "";
  return unavailable(
    `Can't use the queue at ${new URL(url).host}: ${messageOf(cause).replace(/\.?(?: script:.*)?$/s, ".")}${fix}`,
  );
}
