// A process has one embedding model, which every rater, job and command shares.
import type { Embedder } from "../core/embedder.js";
import { unavailable } from "../core/errors.js";

/** It needs Node.js. Bundlers can't follow this name, so they leave it out of the main entry. */
const MODULE = ["..", "models", "embedding", "model.js"].join("/");
/** A model that failed to load is not tried again for this long, or every row would wait for it to fail. */
const RETRY_MS = 60_000;

let chosen: Embedder | undefined;
let failure: { error: unknown; until: number } | undefined;

/** Sets the embedding model, as an application that is bundled, or that keeps its models elsewhere, must. */
export function useEmbedder(embedder: Embedder | undefined): void {
  [chosen, failure] = [embedder, undefined];
}

export async function sharedEmbedder(): Promise<Embedder> {
  if (!chosen) {
    const found = await import(/* webpackIgnore: true */ /* @vite-ignore */ MODULE).catch((error) => {
      throw unavailable('In a bundle, call useEmbedder(embeddingModel()) from "howsure/local".', error);
    });
    chosen ??= found.embeddingModel();
  }
  const model = chosen as Embedder;
  async function unlessFailing<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (failure && Date.now() < failure.until) throw failure.error;
    return work().catch((error) => {
      if (!signal?.aborted) failure = { error, until: Date.now() + RETRY_MS };
      throw error;
    });
  }
  const embedAll = model.embedAll?.bind(model);
  return {
    id: model.id,
    embed: (text, signal) => unlessFailing(() => model.embed(text, signal), signal),
    embedAll: embedAll && ((texts, signal) => unlessFailing(() => embedAll(texts, signal), signal)),
  };
}
