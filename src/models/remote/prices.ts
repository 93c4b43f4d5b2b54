import type { Pricing } from "../../core/model.js";
import { usualRate } from "../../core/price.js";

/** Only their makers run these, so a gateway or a proxy that serves one is charged the maker's price. */
const CLOSED_MODELS = /^(?:gpt-(?!oss)|chatgpt-|o\d|claude-|gemini-|grok-)/;

/** A model's list price, from the data that @pydantic/genai-prices ships. It is loaded at the first call, and fetches nothing. */
export function listPricing(
  name: string,
  where: { providerApiUrl?: string; providerId?: string },
): () => Promise<Pricing | null> {
  let found: Promise<Pricing | null> | undefined;
  async function find(): Promise<Pricing | null> {
    const { calcPrice } = await import("@pydantic/genai-prices");
    const places = CLOSED_MODELS.test(name) ? [where, {}] : [where];
    const listed = places.map((place) => calcPrice({ input_tokens: 1 }, name, place)).find(Boolean);
    if (!listed) return null;
    // Searching the whole list again would take longer than all else that is done for a call.
    const provider = { ...listed.provider, models: [listed.model] };
    return ({ inputTokens, reusedInputTokens, cacheWriteTokens = 0, outputTokens, batched, tier }) => {
      const read = Math.min(inputTokens, reusedInputTokens);
      const usage = {
        input_tokens: inputTokens,
        cache_read_tokens: read,
        cache_write_tokens: Math.min(inputTokens - read, cacheWriteTokens),
        output_tokens: outputTokens,
      };
      const priceIn = (priceContext?: Record<string, string>) =>
        calcPrice(usage, name, { provider, priceContext })?.total_price as number;
      const standard = priceIn();
      const special = batched ? priceIn({ processing: "batch" }) : tier ? priceIn({ service_tier: tier }) : standard;
      // The list gives the standard price where it has no other.
      return special === standard ? standard * usualRate({ batched, tier }) : special;
    };
  }
  return () => (found ??= find());
}
