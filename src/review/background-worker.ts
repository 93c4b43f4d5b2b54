import { parentPort, workerData } from "node:worker_threads";
import { openPlanner } from "./planner.js";

const plan = await openPlanner(workerData.job, workerData.bound);
parentPort?.on("message", async (lesson) => parentPort?.postMessage(await plan(lesson)));
