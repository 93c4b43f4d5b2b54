import { parentPort, workerData } from "node:worker_threads";
import { createBeliefs } from "./beliefs.js";
import { createPlanner, targetsFor } from "./targets/table.js";

const plan = createPlanner(targetsFor(workerData.job, workerData.goal), createBeliefs(workerData.job));
parentPort?.on("message", async (lesson) => parentPort?.postMessage(await plan(lesson)));
