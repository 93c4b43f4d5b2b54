import { callsFor, sendCharging, wrapModel } from "../calls/wrap-model.js";
import { limitError, option } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { at, sum } from "../util/lists.js";

/** One budget for any number of models. Put it inside a cache, so that only real calls count. */
export function callBudget(maxCalls: number): (model: Model) => Model {
  let left = maxCalls;
  return (model) =>
    wrapModel(model, async (batch) => {
      const calls = batch.requests.map((request) => callsFor(model, request));
      let unanswered = sum(calls);
      if (unanswered > left)
        throw limitError(
          `The next question would pass the budget of ${maxCalls} calls. Raise ${option("maxCalls")} to go on.`,
        );
      left -= unanswered;
      try {
        return await sendCharging(batch, (index, result) => {
          unanswered -= at(calls, index) + (result?.wastedCalls ?? 0);
        });
      } finally {
        left += unanswered;
      }
    });
}
