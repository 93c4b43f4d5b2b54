import { queuePackages } from "../../jobs/queue/protocol.js";
import { work } from "../../jobs/queue/worker.js";
import type { ModelFlags } from "../model-flags.js";
import { openModels } from "../open-models.js";
import { say, stopSignal } from "../terminal.js";

export async function run(flags: ModelFlags & { queue: string }): Promise<void> {
  // A model may take minutes to download, so what is missing is said first.
  await queuePackages();
  const { bare: _, loadNow, ...models } = await openModels(flags);
  await loadNow();
  await work({
    ...models,
    url: flags.queue,
    signal: stopSignal(),
    onReady: (name) => say(`Waiting for rows for ${name}. Jobs for other models are refused.`),
  });
}
