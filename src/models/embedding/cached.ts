import { createHash } from "node:crypto";
import type { Embedder } from "../../core/embedder.js";
import type { Cache } from "../cache/store.js";

const toText = (vector?: Float32Array) => (vector ? Buffer.from(vector.slice().buffer).toString("base64") : "");
const toVector = (text: string) =>
  text ? new Float32Array(new Uint8Array(Buffer.from(text, "base64")).buffer) : undefined;

/** A vector depends a little on the texts that were embedded with it, so they are kept together. */
export function withCachedVectors(embedder: Required<Embedder>, cache: Cache): Required<Embedder> {
  return {
    ...embedder,
    async embedAll(texts, signal) {
      const key = createHash("sha256")
        .update(JSON.stringify([embedder.id, texts]))
        .digest("hex");
      const kept = cache.get<string[]>(key);
      if (kept) return kept.map(toVector);
      const vectors = await embedder.embedAll(texts, signal);
      cache.set(key, `embedding:${embedder.id}`, vectors.map(toText));
      return vectors;
    },
  };
}
