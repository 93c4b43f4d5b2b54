import { inputError } from "./errors.js";
import type { Billed, Pricing } from "./usage.js";
/** In US dollars for a million tokens. */
export type Price = { input: number; output: number } | readonly [input: number, output: number];

/** OpenAI and Anthropic both charge this much more for a token that is written to their prompt cache. */
const WRITE_SURCHARGE = 0.25;
/** Both charge this share of the price for a call in a batch. */
const BATCH_SHARE = 0.5;
/** And about this many times the price for faster service. */
const PRIORITY_TIMES = 2;

/** How many times the standard price a call costs, where no list gives its own rate. */
export function usualRate({ batched, tier }: Billed): number {
  return batched ? BATCH_SHARE : tier === "priority" || tier === "fast" ? PRIORITY_TIMES : 1;
}

/** The user's own price. It knows of no discount for reused tokens, so it charges those in full. */
export function pricingAt(price: Price): () => Promise<Pricing> {
  const [input, output] = Array.isArray(price) ? price : [Object(price).input, Object(price).output];
  if (![input, output].every((dollars) => Number.isFinite(dollars) && dollars >= 0))
    throw inputError("The price must be {input, output}, each in dollars for a million tokens.");
  return async () =>
    ({ inputTokens, cacheWriteTokens = 0, outputTokens, ...how }) =>
      (((inputTokens + cacheWriteTokens * WRITE_SURCHARGE) * input + outputTokens * output) * usualRate(how)) / 1e6;
}

/** Null if the price is unknown, or if the server didn't count the tokens. */
export function costOf(usage: Billed | undefined, pricing: Pricing | null | undefined): number | null {
  const { inputTokens, reusedInputTokens = 0, outputTokens = 0 } = usage ?? {};
  if (!pricing) return null;
  if (inputTokens !== undefined) return pricing({ ...usage, inputTokens, reusedInputTokens, outputTokens });
  return pricing({ inputTokens: 1, reusedInputTokens: 0, outputTokens: 1 }) === 0 ? 0 : null;
}

/** A sum with an unknown part is unknown. The rounding keeps binary noise out of what users see. */
export function addCost(total: number | null, more: number | null | undefined): number | null {
  return total === null || more == null ? null : Number((total + more).toPrecision(12));
}
