import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import type { Job } from "./job.js";
import { type Goal, type Planner, plannerFor, targetsFor } from "./targets/table.js";

/**
 * A planner on a thread of its own, so that the page stays quick while the texts are compared and the learner is fitted.
 * The thread prepares itself while the first round is labelled.
 */
export function backgroundPlanner(job: Job, goal: Goal): { plan: Planner; close(): Promise<unknown> } {
  const here = plannerFor(job, targetsFor(job, goal));
  let thread: { worker: Worker; failure: Promise<never> } | undefined;
  function start() {
    // Each round leaves much garbage, and where memory is plenty, V8 lets a heap grow fourfold before it collects that.
    setFlagsFromString("--heap-growing-percent=10");
    const worker = new Worker(new URL("./background-worker.js", import.meta.url), { workerData: { job, goal } });
    const failure = new Promise<never>((_, reject) => worker.once("error", reject));
    failure.catch(() => undefined);
    return { worker, failure };
  }
  async function close(): Promise<void> {
    const { worker } = thread ?? {};
    thread = undefined;
    await worker?.terminate();
  }
  return {
    async plan(lesson) {
      if (lesson.step) return lesson.step;
      thread ??= start();
      if (lesson.rounds === 0 && lesson.taught.size === 0) return here(lesson);
      thread.worker.postMessage(lesson);
      const [step] = await Promise.race([once(thread.worker, "message"), thread.failure]).catch(async (error) => {
        await close();
        throw error;
      });
      // A target plans nothing after its freeze, and the thread holds much memory.
      if (step.order) void close();
      return step;
    },
    close,
  };
}
