import { dirname } from "node:path";
import type * as Onnx from "onnxruntime-common";
import type { Pair } from "../../core/entailment.js";
import { inputError } from "../../core/errors.js";
import { softmax } from "../../pool/mean.js";
import { maxBy } from "../../util/lists.js";
import { openNetwork, type Tokens } from "../onnx/network.js";
import { type Config, readSettings } from "../onnx/source.js";
import { openTokenizer } from "../onnx/tokenizer.js";
import { placesOfLabels } from "./source.js";

/** What these models were trained on. */
const MOST_TOKENS = 512;
/** A claim must leave room for this much of its premise. */
const LEAST_PREMISE_TOKENS = 96;

export interface Classifier {
  encode(pair: Pair): Tokens;
  /** The chances of `ENTAILMENT_LABELS`, in that order. */
  classify(pair: Pair): Promise<number[]>;
  close(): Promise<void>;
}

export async function openClassifier(
  onnx: typeof Onnx,
  path: string,
  name: string,
  threads?: number,
): Promise<Classifier> {
  const config = await readSettings<Config>(dirname(path), "config.json");
  const places = placesOfLabels(config, name);
  const most = Math.min(MOST_TOKENS, config.max_position_embeddings ?? MOST_TOKENS);
  const encodeTexts = await openTokenizer(dirname(path));
  // The tokenizer normalises too, which could turn other characters into a marker.
  const encode = ({ premise, claim }: Pair) => encodeTexts(premise.normalize("NFKC"), claim.normalize("NFKC"));
  const { run, close } = await openNetwork(onnx, path, threads);

  async function classify(pair: Pair): Promise<number[]> {
    const tokens = encode(pair);
    if (tokens.ids.length > most) return classifyWindows(pair);
    const logits = await run(tokens);
    return softmax(places.map((place) => logits[place] ?? NaN));
  }

  /** A premise that doesn't fit is read in two halves that overlap. The one that says more about the claim decides. */
  async function classifyWindows({ premise, claim }: Pair): Promise<number[]> {
    if (encode({ premise: ".", claim }).ids.length > most - LEAST_PREMISE_TOKENS)
      throw inputError(`A claim is longer than the ${most - LEAST_PREMISE_TOKENS} tokens that ${name} can check.`);
    const size = Math.floor(premise.length * 0.6);
    const halves = [
      await classify({ premise: premise.slice(0, size), claim }),
      await classify({ premise: premise.slice(-size), claim }),
    ];
    return maxBy(halves, ([, neutral = 0]) => -neutral) as number[];
  }

  return { encode, classify, close };
}
