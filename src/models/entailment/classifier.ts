import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import type * as Onnx from "onnxruntime-common";
import type { Pair } from "../../core/entailment.js";
import { inputError } from "../../core/errors.js";
import { at, maxBy } from "../../core/lists.js";
import { softmax } from "../../pool/mean.js";
import { readSettings } from "./source.js";

/** What these models were trained on. */
const MOST_TOKENS = 512;
/** A claim must leave room for this much of its premise. */
const LEAST_PREMISE_TOKENS = 96;

export interface Classifier {
  encode(pair: Pair): { ids: number[]; token_type_ids?: number[] };
  /** The chances of `ENTAILMENT_LABELS`, in that order. */
  classify(pair: Pair): Promise<number[]>;
  close(): Promise<void>;
}

export async function openClassifier(
  onnx: typeof Onnx,
  path: string,
  name: string,
  threads = Infinity,
): Promise<Classifier> {
  const { config, places } = await readSettings(path, name);
  const most = Math.min(MOST_TOKENS, config.max_position_embeddings ?? MOST_TOKENS);
  const encode = await openTokenizer(dirname(path));
  const session = await onnx.InferenceSession.create(path, {
    intraOpNumThreads: Math.min(threads, availableParallelism()),
    // Threads that spin while they wait would take the cores from the chat model.
    extra: { session: { force_spinning_stop: "1" } },
  });

  async function classify(pair: Pair): Promise<number[]> {
    const { ids, token_type_ids } = encode(pair);
    if (ids.length > most) return classifyWindows(pair);
    const inputs: Record<string, number[] | undefined> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids,
    };
    const tensor = (input: string) => new onnx.Tensor("int64", inputs[input] ?? ids.map(() => 0), [1, ids.length]);
    const outputs = await session.run(Object.fromEntries(session.inputNames.map((input) => [input, tensor(input)])));
    const logits = outputs[at([...session.outputNames], 0)]?.data ?? [];
    return softmax(places.map((place) => Number(logits[place])));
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

  return { encode, classify, close: () => session.release() };
}

async function openTokenizer(folder: string): Promise<Classifier["encode"]> {
  const definition = JSON.parse(await readFile(join(folder, "tokenizer.json"), "utf8"));
  const tokenizer = new Tokenizer(definition, {});
  const added: { content: string; special: boolean }[] = definition.added_tokens ?? [];
  const markers = added.filter(({ special }) => special).map(({ content }) => content);
  // A marker such as [SEP] in a user's text gets a space in it, or it would end the premise.
  const asText = (text: string) =>
    markers.reduce(
      (rest, marker) => rest.replaceAll(marker, `${marker[0]} ${marker.slice(1)}`),
      text.normalize("NFKC"),
    );
  return ({ premise, claim }) =>
    tokenizer.encode(asText(premise), { text_pair: asText(claim), return_token_type_ids: true });
}
