import { mapRoles, modelsIn, type Role, type Roles } from "../calls/roles.js";
import { callsFor, sendCharging, wrapModel } from "../calls/wrap-model.js";
import { inputError, limitError, option } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { type Price, pricingAt } from "../core/price.js";
import { at, sum } from "../util/lists.js";
import { Account } from "./account.js";

export interface SpendingOptions {
  /** The price of `model`, and of any other model whose own is unknown. */
  price?: Price;
  /** No call is sent that could take the total past this many US dollars. Cached replies are free. */
  maxCost?: number;
}

/** The same options, with `price` and `maxCost` built into their models. All of those pay from the one account. */
export async function withSpending<T extends Partial<Roles> & SpendingOptions>(
  given: T,
  account?: Account,
): Promise<T> {
  const { price, maxCost } = given;
  if (price === undefined && maxCost === undefined && !account) return given;
  const payer = account ?? new Account(maxCost);
  const usersPricing = price === undefined ? undefined : pricingAt(price);
  async function metered(one: Model, role: Role): Promise<Model> {
    // An entailment model is free, and its verdicts are not counted as calls.
    if (one.capabilities?.entailment) return one;
    const pricing =
      (role === "model" && (await usersPricing?.())) || (await one.pricing?.()) || (await usersPricing?.());
    if (!pricing && maxCost !== undefined)
      throw inputError(`The price of ${one.id} is unknown, so ${option("maxCost")} needs ${option("price")}.`);
    const wrap = (inner: Model) => payer.paying(inner, pricing ?? null);
    return one.beneathCache?.(wrap) ?? wrap(one);
  }
  const paying = new Map<Model, Model>();
  for (const { model, role } of modelsIn(given)) if (!paying.has(model)) paying.set(model, await metered(model, role));
  return { ...given, price: undefined, maxCost: undefined, ...mapRoles(given, (model) => paying.get(model) ?? model) };
}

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
