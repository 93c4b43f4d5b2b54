import { EMBEDDER_ID, type Embedder } from "../core/embedder.js";
import { useEmbedder } from "../similar/embedder.js";

/** On the command line, the embedding model may install its runtime and shows its download. A dry run does without it. */
export function prepareEmbedder({ threads, dryRun }: { threads?: number; dryRun?: boolean }): void {
  let model: Promise<Required<Embedder>> | undefined;
  async function open() {
    const { embeddingModel } = await import("../models/embedding/model.js");
    const { installRuntime } = await import("./install-runtime.js");
    const { modelProgress } = await import("./open-models.js");
    return embeddingModel({ threads, installRuntime, onProgress: modelProgress() });
  }
  const opened = () => (model ??= open());
  const live: Embedder = {
    id: EMBEDDER_ID,
    embed: async (text, signal) => (await opened()).embed(text, signal),
    embedAll: async (texts, signal) => (await opened()).embedAll(texts, signal),
  };
  useEmbedder(dryRun ? { id: EMBEDDER_ID, embed: async () => undefined } : live);
}
