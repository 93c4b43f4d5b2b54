import { createHash } from "node:crypto";
import { toAttachments } from "../../attachments/attach.js";
import { withoutRoles } from "../../calls/roles.js";
import { HowsureError, inputError } from "../../core/errors.js";
import { questionIn, withRow } from "../../questions/row.js";
import type { RaterOptions } from "../../rater/options.js";
import type { Rater } from "../../rater/rater.js";
import { abortable } from "../../util/async.js";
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
  tryWriting,
} from "./protocol.js";

interface RemoteAsker {
  /** Has a worker ask the question. */
  rate: Rater["rate"];
  /** `finished` removes the run's rows from the server. Otherwise they stay, for the same command to pick up. */
  close(finished: boolean): Promise<void>;
}

interface ProducerOptions {
  url: string;
  /** Tells this run's jobs from another's. */
  run: string;
  onNoWorkers(models: string): void;
}

/** Rows on the queue at once. */
export const QUEUE_WIDTH = 1000;
/** Each of these rows holds its files, here and on the server. */
export const QUEUE_WIDTH_WITH_FILES = 64;
const SWEEP_MS = 3000;
const KEEP = { age: 7 * 24 * 3600 };

interface Waiting {
  job: RowJob;
  report: Promise<RowReport>;
  settle(report: RowReport): void;
}

/**
 * A row's job is named by its content, so adding it twice is harmless, and a rerun finds it done. Events bring the
 * results quickly; a sweep catches what they missed, and adds again whatever a restarted server lost.
 */
export async function openQueue(
  settings: RaterOptions,
  { url, run, onNoWorkers }: ProducerOptions,
): Promise<RemoteAsker> {
  const { Queue, QueueEvents } = await queuePackages();
  const connection = await connect(url);
  const wanted = describeModels(settings);
  const queue = new Queue<RowJob, RowReport>(queueName(wanted), {
    connection,
    defaultJobOptions: { removeOnComplete: KEEP, removeOnFail: KEEP },
  });
  const events = new QueueEvents<RowReport>(queueName(wanted), { connection });
  const waiting = new Map<string, Waiting>();
  const used = new Set<string>();
  // Both connections retry by themselves, and the sweep makes up for what was lost meanwhile.
  queue.on("error", () => undefined);
  events.on("error", () => undefined);
  events.on("completed", ({ jobId, returnvalue }) => waiting.get(jobId)?.settle(returnvalue));
  await events.waitUntilReady();

  async function check(id: string, { job, settle }: Waiting, isFirstLook: boolean): Promise<void> {
    const found = await queue.getJob(id);
    if (found && !found.finishedOn) return;
    const report =
      found &&
      (found.returnvalue ?? {
        error: { code: "call-failed", message: `No worker finished this row: ${found.failedReason}` },
      });
    // A failure left by an earlier run is tried again.
    if (report && !(isFirstLook && "error" in report)) return settle(report);
    await found?.remove();
    await queue.add("row", job, { jobId: id });
  }

  /** A server that refuses commands would leave every row waiting for ever. */
  function stopIfRefused(error: unknown): void {
    if (!isRefusal(error)) return;
    const { code, message } = queueError(url, error);
    for (const { settle } of waiting.values()) settle({ error: { code, message } });
  }

  let hasWarned = false;
  let closed = false;
  async function sweep(): Promise<void> {
    const looks = [tryWriting(connection), ...[...waiting].map(([id, entry]) => check(id, entry, false))];
    await Promise.all(looks.map((look) => look.catch(stopIfRefused)));
    if (!hasWarned && waiting.size > 0 && (await queue.getWorkersCount().catch(() => 1)) === 0) {
      hasWarned = true;
      onNoWorkers(wanted);
    }
    if (!closed) timer = setTimeout(sweep, SWEEP_MS);
  }
  let timer = setTimeout(sweep, SWEEP_MS);

  function submit(job: RowJob): Promise<RowReport> {
    const id = `row-${createHash("sha256")
      .update(JSON.stringify([run, job]))
      .digest("base64url")}`;
    const existing = waiting.get(id);
    if (existing) return existing.report;
    let settle = (_: RowReport) => {};
    const report = new Promise<RowReport>((resolve) => {
      settle = resolve;
    }).finally(() => waiting.delete(id));
    const entry = { job, report, settle };
    waiting.set(id, entry);
    used.add(id);
    check(id, entry, true).catch(stopIfRefused);
    return report;
  }

  return {
    async rate(row, { signal } = {}) {
      const question = withRow(questionIn(settings), row);
      const { attach, ...options } = { ...withoutRoles(settings), ...question };
      const files = toAttachments(attach).map((one) => {
        if (!("base64" in one)) throw inputError("A queue takes only files whose bytes are at hand.");
        return { name: one.name, base64: one.base64() };
      });
      const job: RowJob = { version: JOB_VERSION, models: wanted, options, files };
      const report = await abortable(submit(job), signal);
      if ("record" in report) return { ...report.record, question };
      const { code, message, usage } = report.error;
      throw Object.assign(new HowsureError(code, message), { usage });
    },
    async close(finished) {
      closed = true;
      clearTimeout(timer);
      // After a failure that hits every row, the rest would only cost money.
      const doomed = finished ? [...used] : [...waiting.keys()];
      while (doomed.length > 0 && connection.status === "ready")
        await Promise.allSettled(doomed.splice(0, QUEUE_WIDTH).map((id) => queue.remove(id)));
      await Promise.allSettled([events.close(), queue.close()]);
      connection.disconnect();
    },
  };
}
