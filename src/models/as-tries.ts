import { type Batch, reportEach, sendCharging } from "../calls/wrap-model.js";
import type { Ending, Meter, Settle } from "../core/meter.js";
import type { Model, Receipt } from "../core/model.js";
import { mostScoringUsage, mostUsage } from "./most-usage.js";

/**
 * Sends a batch to a model that says nothing of its tries, such as a user's own, and counts each request as one.
 * With `oneByOne`, each waits for its own money, since there may never be enough for all at once.
 */
export async function sendAsTries<T extends Receipt>(
  batch: Batch<T>,
  model: Model,
  meter: Meter,
  oneByOne: boolean,
): Promise<T[]> {
  const { requests, options } = batch;
  const { signal, onResult } = options;
  if (oneByOne) {
    const alone = (request: (typeof requests)[number]) =>
      sendAsTries({ ...batch, requests: [request], options: { signal } }, model, meter, false);
    return reportEach(
      requests.map(async (request) => (await alone(request))[0] as T),
      options,
    );
  }
  const unsettled = new Map<number, Settle>();
  const end = (index: number, ending: Ending) => {
    unsettled.get(index)?.(ending);
    unsettled.delete(index);
  };
  try {
    for (const [index, request] of requests.entries()) {
      const most = () =>
        "continuations" in request ? mostScoringUsage(request, model.id) : mostUsage(request, model.id);
      unsettled.set(index, await meter.open({ most }, signal));
    }
    return await sendCharging({ ...batch, options: { signal, onResult } }, (index, result) =>
      end(index, result?.usage ?? "uncounted"),
    );
  } finally {
    for (const index of unsettled.keys()) end(index, "lost");
  }
}
