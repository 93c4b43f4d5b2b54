import { limitError, option } from "../core/errors.js";
import { sum } from "../core/lists.js";
import type { Model } from "../core/model.js";
import { callsFor, wrapModel } from "./wrap.js";

/** One budget for any number of models. Put it inside a cache, so that only real calls count. */
export function callBudget(maxCalls: number): (model: Model) => Model {
  let left = maxCalls;
  return (model) =>
    wrapModel(model, async ({ requests, options, send }) => {
      const calls = sum(requests.map((request) => callsFor(model, request)));
      if (calls > left)
        throw limitError(
          `The next question would pass the budget of ${maxCalls} calls. Raise ${option("maxCalls")} to go on.`,
        );
      left -= calls;
      return send(requests, options);
    });
}
