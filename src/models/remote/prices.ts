import type { Pricing } from "../../core/model.js";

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
    const place = places.find((options) => calcPrice({ input_tokens: 1 }, name, options));
    if (!place) return null;
    return ({ inputTokens, reusedInputTokens, cacheWriteTokens = 0, outputTokens }) => {
      const read = Math.min(inputTokens, reusedInputTokens);
      const usage = {
        input_tokens: inputTokens,
        cache_read_tokens: read,
        cache_write_tokens: Math.min(inputTokens - read, cacheWriteTokens),
        output_tokens: outputTokens,
      };
      return calcPrice(usage, name, place)?.total_price as number;
    };
  }
  return () => (found ??= find());
}
