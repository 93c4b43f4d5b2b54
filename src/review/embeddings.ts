import { sharedEmbedder } from "../similar/embedder.js";
import { describeTexts, plainText } from "../similar/texts.js";

/** With fewer different texts, embeddings spare too few rows to be worth their download. */
const FEWEST_TEXTS = 1500;

/** The texts' embeddings, where they pay and their model can run. Without them, n-grams serve alone. */
export async function embeddingsOf(texts: string[]): Promise<(Float32Array | undefined)[] | undefined> {
  if (new Set(texts.map(plainText)).size < FEWEST_TEXTS) return undefined;
  const described = await sharedEmbedder()
    .then((embedder) => describeTexts(texts, embedder))
    .catch(() => undefined);
  return described?.map(({ embedding }) => embedding);
}
