import { dirname, join } from "node:path";
import { EMBEDDER_ID, type Embedder } from "../../core/embedder.js";
import { defaultCacheDir } from "../cache/cache-dir.js";
import type { LocalModelOptions } from "../local/local-model.js";
import { openNetwork } from "../onnx/network.js";
import { onFirstUse } from "../onnx/on-first-use.js";
import { loadRuntime, type RuntimeOptions } from "../onnx/runtime.js";
import { findOnnx, type OnnxKind } from "../onnx/source.js";

export type EmbedderOptions = Pick<LocalModelOptions, "modelsDir" | "onProgress" | "threads"> & RuntimeOptions;

const EMBEDDING: OnnxKind = {
  prefix: "embedding",
  noun: "embedding model",
  graph: "onnx/model_quantized.onnx",
  check() {},
  writer: () => Promise.reject(new Error("its ONNX file is missing")),
};

/** It was trained on texts of up to this many tokens, and no more of a text is cut into tokens than can fill those. */
const [MOST_TOKENS, MOST_CHARACTERS] = [128, 800];
/** Its vocabulary is English. The words of other languages fall apart into more pieces than this. */
const MOST_TOKENS_A_WORD = 1.5;
const MOST_OTHER_SCRIPT = 0.1;

/** The pinned sentence embedding model. It is downloaded and loaded when it first meets a text in Latin letters. */
export function embeddingModel(options: EmbedderOptions = {}): Embedder {
  const { modelsDir = join(defaultCacheDir(), "models"), onProgress, threads, installRuntime } = options;
  const { use } = onFirstUse("the embedding model", async (signal) => {
    const onnx = await loadRuntime(modelsDir, { signal, onProgress, installRuntime });
    const path = await (await findOnnx(EMBEDDING, EMBEDDER_ID, modelsDir)).fetch({ signal, onProgress });
    const { openTokenizer } = await import("../onnx/tokenizer.js");
    return { encode: await openTokenizer(dirname(path)), ...(await openNetwork(onnx, path, threads)) };
  });
  return {
    id: EMBEDDER_ID,
    async embed(whole, signal) {
      const text = whole.slice(0, MOST_CHARACTERS);
      if (text.replace(/[\p{Script=Latin}\s]/gu, "").length > MOST_OTHER_SCRIPT * text.length) return undefined;
      return use(signal, async ({ encode, run }) => {
        const all = encode(text).ids;
        // Two of the tokens are markers, and one odd word is allowed for.
        if (all.length - 3 > MOST_TOKENS_A_WORD * text.split(" ").length) return undefined;
        const ids = [...all.slice(0, -1).slice(0, MOST_TOKENS - 1), ...all.slice(-1)];
        // One text at a time: in 8 bits, a text's vector would depend on the others of its batch.
        return meanOf(await run({ ids }), ids.length);
      });
    },
  };
}

/** The mean of the tokens' vectors, at length 1. */
function meanOf(values: number[], tokens: number): Float32Array {
  const total = new Float32Array(values.length / tokens);
  values.forEach((value, index) => {
    total[index % total.length] = (total[index % total.length] as number) + value;
  });
  const length = Math.hypot(...total);
  return total.map((value) => value / length);
}
