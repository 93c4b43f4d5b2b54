import { mapRoles, modelsIn, type Role, type Roles } from "../calls/roles.js";
import { inputError, option } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { type Price, pricingAt } from "../core/price.js";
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
