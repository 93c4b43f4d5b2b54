import { abortable } from "../core/async.js";
import { inputError, limitError, option } from "../core/errors.js";
import { at, sum } from "../core/lists.js";
import type { Model, ModelFunction, Pricing } from "../core/model.js";
import { factsOf } from "../core/model-facts.js";
import type { Price } from "../core/price.js";
import { costOf, pricingAt } from "../core/price.js";
import type { JudgeFunction } from "../core/session.js";
import { toModel } from "../core/to-model.js";
import { callsFor, estimateInput, estimateTokens, sendCharging, wrapModel } from "../core/wrap-model.js";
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
  const dearest = new Map<string, number>();
  const inFlight = { batches: 0, unpriced: 0, dollars: 0 };
  let spent = 0;
  let wake = () => {};
  let changed: Promise<void> | undefined;
  const nextChange = () =>
    (changed ??= new Promise((resolve) => {
      wake = resolve;
    }));
  /** Sets money aside, and returns the function that frees it. Infinity keeps every other call back. */
  function hold(dollars: number): () => void {
    const add = (sign: number) => {
      inFlight.batches += sign;
      if (dollars === Infinity) inFlight.unpriced += sign;
      else inFlight.dollars = inFlight.batches === 0 ? 0 : inFlight.dollars + sign * dollars;
    };
    add(1);
    return () => {
      add(-1);
      changed = undefined;
      wake();
    };
  }
  return (model, pricing) =>
    wrapModel(model, async (batch) => {
      const { requests, options, send } = batch;
      if (maxCost === Infinity) return send(requests, options);
      const batched = factsOf(model).firstBatched !== undefined;
      const guess = (index: number, reply = "") => {
        const request = at(requests, index);
        const inputTokens = estimateInput(request) * callsFor(model, request);
        return costOf({ inputTokens, outputTokens: estimateTokens(reply), batched }, pricing) ?? 0;
      };
      const guesses = requests.map((_, index) => guess(index));
      const expected = () => sum(guesses.map((dollars) => Math.max(dollars, dearest.get(model.id) ?? 0)));
      while (inFlight.unpriced > 0 || spent + inFlight.dollars + expected() > maxCost * (1 + 1e-9)) {
        if (inFlight.batches === 0)
          throw limitError(
            `The next question would pass the budget of $${maxCost}. Raise ${option("maxCost")} to go on.`,
          );
        await abortable(nextChange(), options.signal);
      }
      let isUnpriced = !dearest.has(model.id);
      let free = hold(isUnpriced ? Infinity : expected());
      return sendCharging(batch, (index, result) => {
        const cost = costOf(result?.usage, pricing) ?? guess(index, Object(result).text);
        spent += cost;
        dearest.set(model.id, Math.max(cost, dearest.get(model.id) ?? 0));
        // The rest of these calls may wait for hours in a provider's batch, which the other rows should join.
        if (!isUnpriced || !batched) return;
        isUnpriced = false;
        free();
        free = hold(expected());
      }).finally(() => free());
    });
}
