import { setEnvironmentData } from "node:worker_threads";
import { EMBEDDER_ID, type Embedder } from "../core/embedder.js";
import { messageOf } from "../core/errors.js";
import { useEmbedder } from "../similar/embedder.js";
import { sayWarning } from "./terminal.js";

interface EmbedderFlags {
  threads?: number;
  dryRun?: boolean;
  cache?: boolean;
  cacheDir?: string;
}

/**
 * On the command line, the embedding model may install its runtime and shows its download. A dry run does without it.
 * A review is often taken up again, so it keeps the vectors in the cache.
 */
export function prepareEmbedder({ threads, dryRun, cache, cacheDir }: EmbedderFlags, command: string): void {
  // A review's own thread sets itself up in the same way.
  setEnvironmentData("embedder", { from: import.meta.url, given: [{ threads, dryRun, cache, cacheDir }, command] });
  let model: Promise<Required<Embedder>> | undefined;
  async function open() {
    const { embeddingModel } = await import("../models/embedding/model.js");
    const { installRuntime } = await import("./install-runtime.js");
    const { modelProgress } = await import("./open-models.js");
    const bare = embeddingModel({ threads, installRuntime, onProgress: modelProgress() });
    if (command !== "review" || cache === false) return bare;
    const { withCachedVectors } = await import("../models/embedding/cached.js");
    const { openCache } = await import("../models/cache/store.js");
    return withCachedVectors(bare, await openCache(cacheDir));
  }
  const opened = () => (model ??= open());
  function warn(error: unknown): never {
    if (command === "review")
      sayWarning(`Rows are compared by their characters alone, so a few more must be read. ${messageOf(error)}`);
    throw error;
  }
  const live: Embedder = {
    id: EMBEDDER_ID,
    embed: async (text, signal) => (await opened()).embed(text, signal),
    embedAll: (texts, signal) =>
      opened()
        .then((one) => one.embedAll(texts, signal))
        .catch(warn),
  };
  useEmbedder(dryRun ? { id: EMBEDDER_ID, embed: async () => undefined } : live);
}
