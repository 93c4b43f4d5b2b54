import { expect, onTestFinished, test, vi } from "vitest";
import * as library from "../../../src/index.js";
import * as node from "../../../src/node.js";
import { copyOfCache, frozen, LATER_RELEASES } from "../frozen.js";
import { BATCH_APIS, scoreInBatch } from "../scenes/batch.js";

const HOUR = 3_600_000;

const BATCHES = LATER_RELEASES.flatMap((release) => BATCH_APIS.map((api) => [release, api]));

test.each(BATCHES)("a batch that %s sent through %s is picked up, and nothing is sent again", async (release, api) => {
  const { stoppedAt, results, outcomes } = frozen(release, `batch-${api}/provider.json`);
  // The cache forgets a batch after 29 days.
  vi.setSystemTime(stoppedAt + HOUR);
  onTestFinished(() => vi.useRealTimers());
  const steps = [];
  const rerun = await scoreInBatch({ library, node }, api, copyOfCache(release, `batch-${api}`), results, {
    onProgress: ({ step }) => steps.push(step),
  });
  expect({ ...rerun, steps }).toEqual({ posted: [], outcomes, steps: ["found", "ended"] });
});
