import { expect, onTestFinished, test, vi } from "vitest";
import * as library from "../../../src/index.js";
import * as node from "../../../src/node.js";
import { copyOfCache, frozen } from "../frozen.js";
import { BATCH_APIS, scoreInBatch } from "../scenes/batch.js";

const HOUR = 3_600_000;

test.each(BATCH_APIS)("a batch that d7b3fcd sent through %s is picked up, and nothing is sent again", async (api) => {
  const { stoppedAt, results, outcomes } = frozen("d7b3fcd", `batch-${api}/provider.json`);
  // The cache forgets a batch after 29 days.
  vi.setSystemTime(stoppedAt + HOUR);
  onTestFinished(() => vi.useRealTimers());
  const steps = [];
  const rerun = await scoreInBatch({ library, node }, api, copyOfCache("d7b3fcd", `batch-${api}`), results, {
    onProgress: ({ step }) => steps.push(step),
  });
  expect({ ...rerun, steps }).toEqual({ posted: [], outcomes, steps: ["found", "ended"] });
});
