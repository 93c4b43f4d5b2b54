import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Bound, Job } from "./job.js";
import { firstRound, type Planner } from "./planner.js";

/**
 * A planner on a thread of its own, so that the page stays quick while the texts are compared and a ranking is fitted.
 * The thread prepares itself while the first round is labelled.
 */
export function backgroundPlanner(job: Job, bound: Bound): { plan: Planner; close(): Promise<unknown> } {
  const worker = new Worker(new URL("./background-worker.js", import.meta.url), { workerData: { job, bound } });
  const failure = new Promise<never>((_, reject) => worker.once("error", reject));
  failure.catch(() => undefined);
  return {
    async plan(lesson) {
      if (lesson.rounds === 0) return firstRound(job, bound, lesson);
      worker.postMessage(lesson);
      const [step] = await Promise.race([once(worker, "message"), failure]);
      // Nothing is planned after the freeze, and the thread holds much memory.
      if (step.type === "freeze") void worker.terminate();
      return step;
    },
    close: () => worker.terminate(),
  };
}
