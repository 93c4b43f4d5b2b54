import { abortable } from "./async.js";
import { inputError, limitError, option } from "./errors.js";
import { at, sum } from "./lists.js";
import type { Model, ModelFunction, Pricing } from "./model.js";
import type { Price } from "./price.js";
import { costOf, pricingAt } from "./price.js";
import type { JudgeFunction } from "./session.js";
import { toModel } from "./to-model.js";
import { callsFor, estimateInput, estimateTokens, sendCharging, wrapModel } from "./wrap-model.js";
export interface SpendingOptions {
  /** The price of `model`, and of any other model whose own is unknown. */
  price?: Price;
  /** Stop before spending more than this many US dollars. Cached replies are free. */
  maxCost?: number;
}

type AnyModel = Model | ModelFunction;

interface WithModels extends SpendingOptions {
  model: AnyModel;
  panel?: readonly AnyModel[];
  escalate?: AnyModel;
  judge?: Model | JudgeFunction;
  rewriter?: AnyModel;
}

/** The same options, with `price` and `maxCost` built into their models. All of those share the one budget. */
export async function withSpending<T extends WithModels>(given: T, budget = costBudget(given.maxCost)): Promise<T> {
  const { price, maxCost, model, panel, escalate, judge, rewriter } = given;
  if (price === undefined && maxCost === undefined) return given;
  const usersPricing = price === undefined ? undefined : pricingAt(price);
  async function metered(any: AnyModel): Promise<Model> {
    const one = toModel(any);
    const pricing = (any === model && (await usersPricing?.())) || (await one.pricing?.()) || (await usersPricing?.());
    if (!pricing) {
      if (maxCost === undefined) return one;
      throw inputError(`The price of ${one.id} is unknown, so ${option("maxCost")} needs ${option("price")}.`);
    }
    const wrap = (inner: Model) => Object.assign(budget(inner, pricing), { pricing: async () => pricing });
    return one.beneathCache?.(wrap) ?? wrap(one);
  }
  return {
    ...given,
    price: undefined,
    maxCost: undefined,
    model: await metered(model),
    panel: Array.isArray(panel) ? await Promise.all(panel.map(metered)) : panel,
    escalate: escalate && (await metered(escalate)),
    judge: typeof judge === "object" ? await metered(judge) : judge,
    rewriter: rewriter && (await metered(rewriter)),
  };
}

/**
 * One budget for any number of models. A reply's length is known only afterwards, so each call in flight is counted
 * as the dearest so far, and a model's first batch goes alone.
 */
export function costBudget(maxCost = Infinity): (model: Model, pricing: Pricing) => Model {
  if (typeof maxCost !== "number" || !(maxCost >= 0))
    throw inputError(`${option("maxCost")} must be 0 or more dollars.`);
  const inFlight = new Map<Promise<unknown>, number>();
  const dearest = new Map<string, number>();
  let spent = 0;
  return (model, pricing) =>
    wrapModel(model, async (batch) => {
      const { requests, options, send } = batch;
      if (maxCost === Infinity) return send(requests, options);
      const guess = (index: number, reply = "") => {
        const request = at(requests, index);
        const inputTokens = estimateInput(request) * callsFor(model, request);
        return pricing({ inputTokens, reusedInputTokens: 0, outputTokens: estimateTokens(reply) });
      };
      const expected = () => sum(requests.map((_, index) => Math.max(guess(index), dearest.get(model.id) ?? 0)));
      const fits = () => spent + sum([...inFlight.values()]) + expected() <= maxCost * (1 + 1e-9);
      while (!fits()) {
        if (inFlight.size === 0)
          throw limitError(
            `The next question would pass the budget of $${maxCost}. Raise ${option("maxCost")} to go on.`,
          );
        await abortable(Promise.race(inFlight.keys()), options.signal);
      }
      const held = dearest.has(model.id) ? expected() : Infinity;
      const work = sendCharging(batch, (index, result) => {
        const cost = costOf(result?.usage, pricing) ?? guess(index, Object(result).text);
        spent += cost;
        dearest.set(model.id, Math.max(cost, dearest.get(model.id) ?? 0));
      });
      const settled: Promise<unknown> = Promise.allSettled([work]).then(() => inFlight.delete(settled));
      inFlight.set(settled, held);
      return work;
    });
}
