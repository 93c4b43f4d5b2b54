// What calls use and cost. Errors, prices and models all speak of it, so it imports none of them.

export interface TokenUsage {
  inputTokens: number;
  /** The input tokens that the model did not compute again. */
  reusedInputTokens: number;
  /** The input tokens that the provider wrote to its prompt cache, at a higher price. Absent where there are none. */
  cacheWriteTokens?: number;
  outputTokens: number;
}

/** The tokens of a call, and what else its price depends on. */
export interface Billed extends Partial<TokenUsage> {
  /** It went through a batch API, at half price. */
  batched?: boolean;
  /** @internal Its level of service, if that is not the standard one. */
  tier?: "priority" | "fast" | "flex";
}

export type Pricing = (usage: TokenUsage & Billed) => number;

export interface Usage extends TokenUsage {
  /** Calls that reached the model. Tokens are counted for these alone. */
  calls: number;
  cachedCalls: number;
  /** What those calls cost, in US dollars. Null where a price is unknown. */
  cost: number | null;
}
