import type { Worker } from "node:worker_threads";
import { LIMITS } from "../core/limits.js";
import { createSerialQueue } from "../util/async.js";
import type { PdfContent, PdfTask } from "./pdf-worker.js";

const inTurn = createSerialQueue();
let worker: Worker | undefined;

/** Undefined in a bundle that has left the package's files behind. Node.js's modules are reached so that bundles hold none. */
function startWorker(): Worker | undefined {
  try {
    const { resolve } = process.getBuiltinModule("node:module").createRequire(import.meta.url);
    const path = resolve("howsure/package.json").replace(/package\.json$/, "dist/attachments/pdf-worker.js");
    const options = { execArgv: [], env: {}, resourceLimits: { maxOldGenerationSizeMb: 512 } };
    return new (process.getBuiltinModule("node:worker_threads").Worker)(path, options).on("error", () => undefined);
  } catch {
    return undefined;
  }
}

/** A PDF's number of pages and its text, or what is wrong with it. Undefined where there is no reader. */
export function readPdf(task: () => PdfTask): Promise<PdfContent | undefined> {
  return inTurn(async () => {
    const message = task();
    worker ??= startWorker();
    if (!worker) return undefined;
    const { once } = process.getBuiltinModule("node:events");
    worker.ref();
    worker.postMessage(message);
    try {
      return (await once(worker, "message", { signal: AbortSignal.timeout(LIMITS.pdfSeconds * 1000) }))[0];
    } catch (error) {
      await worker.terminate();
      worker = undefined;
      const cause =
        Object(error).name === "AbortError" ? `within ${LIMITS.pdfSeconds} s` : `(${Object(error).message})`;
      return { problem: `can't be read as a PDF ${cause}` };
    } finally {
      // An idle reader must not keep the process alive.
      worker?.unref();
    }
  });
}
