import { inputError, option } from "../core/errors.js";
import type { Model, ModelFunction } from "../core/model.js";
import { type Price, pricingAt } from "../core/price.js";
import type { JudgeFunction } from "../core/session.js";
import { toModel } from "../core/to-model.js";
import { Account } from "./account.js";

export interface SpendingOptions {
  /** The price of `model`, and of any other model whose own is unknown. */
  price?: Price;
  /** No call is sent that could take the total past this many US dollars. Cached replies are free. */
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

/** The same options, with `price` and `maxCost` built into their models. All of those pay from the one account. */
export async function withSpending<T extends WithModels>(given: T, account?: Account): Promise<T> {
  const { price, maxCost, model, panel, escalate, judge, rewriter } = given;
  if (price === undefined && maxCost === undefined && !account) return given;
  const payer = account ?? new Account(maxCost);
  const usersPricing = price === undefined ? undefined : pricingAt(price);
  async function metered(any: AnyModel): Promise<Model> {
    const one = toModel(any);
    // An entailment model is free, and its verdicts are not counted as calls.
    if (one.capabilities?.entailment) return one;
    const pricing = (any === model && (await usersPricing?.())) || (await one.pricing?.()) || (await usersPricing?.());
    if (!pricing && maxCost !== undefined)
      throw inputError(`The price of ${one.id} is unknown, so ${option("maxCost")} needs ${option("price")}.`);
    const wrap = (inner: Model) => payer.paying(inner, pricing ?? null);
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
