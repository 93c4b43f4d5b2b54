import { parentPort, workerData } from "node:worker_threads";
import { createPlanner } from "./planner.js";

const plan = createPlanner(workerData.job, workerData.bound);
parentPort?.on("message", async (lesson) => parentPort?.postMessage(await plan(lesson)));
