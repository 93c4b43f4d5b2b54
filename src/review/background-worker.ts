import { getEnvironmentData, parentPort, workerData } from "node:worker_threads";
import { createBeliefs } from "./beliefs.js";
import { createPlanner, targetsFor } from "./targets/table.js";

// The command line has its own way to get the embedding model.
const embedder = getEnvironmentData("embedder") as { from: string; given: unknown[] } | undefined;
if (embedder) (await import(embedder.from)).prepareEmbedder(...embedder.given);

const plan = createPlanner(targetsFor(workerData.job, workerData.goal), createBeliefs(workerData.job));
parentPort?.on("message", async (lesson) => parentPort?.postMessage(await plan(lesson)));
