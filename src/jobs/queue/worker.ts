import type { Job } from "bullmq";
import { attachBytes } from "../../attachments/attach.js";
import { type Models, mapRoles } from "../../calls/roles.js";
import { codeOf, messageOf } from "../../core/errors.js";
import { DEFAULT_CONCURRENCY } from "../../core/model.js";
import { Account } from "../../models/account.js";
import { withSpending } from "../../models/spending.js";
import { createRater } from "../../rater/rater.js";
import {
  connect,
  describeModels,
  isRefusal,
  JOB_VERSION,
  queueError,
  queueName,
  queuePackages,
  type RowJob,
  type RowReport,
} from "./protocol.js";

interface WorkerOptions extends Models {
  url: string;
  /** Stops it once its rows in hand are done. */
  signal: AbortSignal;
  onReady(models: string): void;
}

/** A killed worker's rows go to another after this long. */
const LOCK_MS = 10_000;

/** Scores rows from the queue until it is stopped. It rejects when its own model can't work, and leaves the rows to others. */
export async function work({ url, signal, onReady, ...models }: WorkerOptions): Promise<void> {
  const { DelayedError, Worker } = await queuePackages();
  const connection = await connect(url);
  const mine = describeModels(models);
  let fatal: unknown;
  let stop = () => {};
  const stopped = new Promise<void>((resolve) => {
    stop = resolve;
  });
  signal.addEventListener("abort", stop);

  async function scoreRow(job: Job<RowJob>, token?: string): Promise<RowReport> {
    const { version, models: wanted, options, files } = job.data;
    const refusal = `A worker for ${mine} refused a job of format ${version} for ${wanted}.`;
    if (version !== JOB_VERSION || wanted !== mine) return { error: { code: "unsupported", message: refusal } };
    // What this row spends, in case it fails.
    const account = new Account();
    try {
      const asked = { ...options, attach: files?.map(({ base64, name }) => attachBytes(base64, name)) };
      // Every role is set here, so that no job can name a model.
      const rater = createRater({ ...asked, ...mapRoles(await withSpending(models, account)) }, ["similar"]);
      const { result, setup, readings } = await rater.rate(asked);
      // The prompts and replies stay here. Only their problems are needed, to notice a run that is mostly cut off.
      const blank = { question: "", choices: [], messages: [], reply: null, reading: [] };
      const evidence = result.evidence.map(({ problem }) => ({ ...blank, problem }));
      return { record: { result: { ...result, evidence, steps: [] }, setup, readings } };
    } catch (error) {
      const code = codeOf(error);
      if (code !== "model-unavailable" && code !== "limit")
        return { error: { code, message: messageOf(error), usage: account.spent() } };
      fatal ??= error;
      stop();
      await job.moveToDelayed(Date.now() + 1000, token);
      throw new DelayedError();
    }
  }

  const concurrency = models.model.concurrency ?? DEFAULT_CONCURRENCY;
  const worker = new Worker(queueName(mine), scoreRow, {
    connection,
    concurrency,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 2,
    maxStalledCount: 10,
    runRetryDelay: 1000,
  });
  // A lost connection is retried, and its rows are handed out again.
  worker.on("error", (error) => {
    if (!isRefusal(error)) return;
    fatal ??= queueError(url, error);
    stop();
  });
  await worker.waitUntilReady();
  onReady(mine);
  if (!signal.aborted) await stopped;
  await worker.close(connection.status !== "ready");
  connection.disconnect();
  if (fatal) throw fatal;
}
