import { dirname } from "node:path";
import { EMBEDDER_ID, type Embedder } from "../../core/embedder.js";
import { groupBy } from "../../util/lists.js";
import type { Preparation } from "../local/prepare.js";
import { openNetwork } from "../onnx/network.js";
import { onFirstUse, type SmallModelOptions } from "../onnx/on-first-use.js";
import { findOnnx, type OnnxKind } from "../onnx/source.js";
import type { Encode } from "../onnx/tokenizer.js";

export type EmbedderOptions = SmallModelOptions;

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
/** Texts of one length are run together, which is twice as quick for short ones. */
const BATCH_TOKENS = 256;

/** The pinned sentence embedding model. It is downloaded and loaded when it first meets a text in Latin letters. */
export function embeddingModel(options: EmbedderOptions = {}): Required<Embedder> {
  const fetch = async (how: Preparation) => (await findOnnx(EMBEDDING, EMBEDDER_ID, options.modelsDir)).fetch(how);
  const { use } = onFirstUse("the embedding model", { fetch }, options, async (onnx, path) => {
    const { openTokenizer } = await import("../onnx/tokenizer.js");
    return { encode: await openTokenizer(dirname(path)), ...(await openNetwork(onnx, path, options.threads)) };
  });
  async function embedAll(wholes: string[], signal?: AbortSignal) {
    const texts = wholes.map((text) => text.slice(0, MOST_CHARACTERS));
    const vectors: (Float32Array | undefined)[] = texts.map(() => undefined);
    const latin = [...texts.entries()].filter(([, text]) => isLatin(text));
    if (latin.length === 0) return vectors;
    await use(signal, async ({ encode, runAll }) => {
      const read = latin.flatMap(([place, text]) => {
        const ids = tokensOf(text, encode);
        return ids ? { place, ids } : [];
      });
      for (const [length, alike] of groupBy(read, ({ ids }) => ids.length))
        while (alike.length > 0) {
          signal?.throwIfAborted();
          const batch = alike.splice(0, Math.ceil(BATCH_TOKENS / length));
          const values = await runAll(batch);
          const size = values.length / batch.length;
          for (const [row, { place }] of batch.entries())
            vectors[place] = meanOf(values, row * size, length, size / length);
        }
    });
    return vectors;
  }
  return { id: EMBEDDER_ID, embed: async (text, signal) => (await embedAll([text], signal))[0], embedAll };
}

function isLatin(text: string): boolean {
  return text.replace(/[\p{Script=Latin}\s]/gu, "").length <= MOST_OTHER_SCRIPT * text.length;
}

/** Undefined if its words are not in the model's vocabulary. */
function tokensOf(text: string, encode: Encode): number[] | undefined {
  const { ids } = encode(text);
  // Two of the tokens are markers, and one odd word is allowed for.
  if (ids.length - 3 > MOST_TOKENS_A_WORD * text.split(" ").length) return undefined;
  return [...ids.slice(0, -1).slice(0, MOST_TOKENS - 1), ...ids.slice(-1)];
}

/** The mean of one text's token vectors, at length 1. */
function meanOf(values: ArrayLike<number>, start: number, tokens: number, size: number): Float32Array {
  const total = new Float32Array(size);
  for (let index = 0; index < tokens * size; index++)
    total[index % size] = (total[index % size] as number) + (values[start + index] as number);
  const length = Math.hypot(...total);
  return total.map((value) => value / length);
}
