import { dirname } from "node:path";
import type * as Onnx from "onnxruntime-common";
import { inputError } from "../../core/errors.js";
import { openNetwork, type Tokens } from "../onnx/network.js";
import { type Config, readSettings } from "../onnx/source.js";
import { type Encode, openTokenizer } from "../onnx/tokenizer.js";

/** [CLS] before the reference, and [SEP] after each text. */
const MARKERS = 3;

export async function openScorer(onnx: typeof Onnx, path: string, id: string, threads?: number) {
  const [encode, most] = await Promise.all([openTokenizer(dirname(path)), mostTokens(dirname(path), id)]);
  if (encode("a", "a").token_type_ids?.join("") !== "00011")
    throw inputError(`${id} doesn't join two texts as BERT does, which BLEURT needs.`);
  const { run, close } = await openNetwork(onnx, path, threads);
  async function score(reference: string, candidate: string): Promise<number> {
    const [value = NaN, ...others] = await run(encodePair(encode, reference, candidate, most));
    return others.length === 0 ? value : NaN;
  }
  return { score, close };
}

/** Each of BLEURT's checkpoints was trained at one length. A converted copy may tell it only by a name such as bleurt-base-128. */
async function mostTokens(folder: string, id: string): Promise<number> {
  const { max_position_embeddings = 512 } = await readSettings<Config>(folder, "config.json");
  const { model_max_length } = await readSettings<{ model_max_length: number }>(folder, "tokenizer_config.json");
  const { max_seq_length } = await readSettings<{ max_seq_length: number }>(folder, "bleurt_config.json");
  const named = /bleurt-(?:tiny|base|large)-(128|512)\b/i.exec(id)?.[1];
  return Math.min(max_position_embeddings, Number(max_seq_length ?? named ?? model_max_length ?? Infinity));
}

/** As in BLEURT, the reference goes first, and the longer text loses its end until both fit. At a tie, the candidate does. */
export function encodePair(encode: Encode, reference: string, candidate: string, most: number): Tokens {
  const [left, right] = [encode(reference).ids, encode(candidate).ids];
  const room = most - MARKERS;
  const forReference = Math.min(left.length - 2, Math.max(Math.ceil(room / 2), room - (right.length - 2)));
  const end = left.slice(-1);
  const first = [...left.slice(0, 1 + forReference), ...end];
  const second = [...right.slice(1, -1).slice(0, room - forReference), ...end];
  return { ids: [...first, ...second], token_type_ids: [...first.map(() => 0), ...second.map(() => 1)] };
}
