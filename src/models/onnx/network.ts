import { availableParallelism } from "node:os";
import type * as Onnx from "onnxruntime-common";
import { at } from "../../util/lists.js";

export interface Tokens {
  ids: number[];
  /** In a pair of texts, 0 for each token of the first and 1 for each of the second. */
  token_type_ids?: number[];
}

/** A loaded ONNX file. */
export interface Network {
  /** The values of its first output. */
  run(tokens: Tokens): Promise<number[]>;
  /** The same for several inputs of one length, one after another. Only a publisher's own ONNX file takes several. */
  runAll(all: Tokens[]): Promise<ArrayLike<number>>;
  close(): Promise<void>;
}

export async function openNetwork(onnx: typeof Onnx, path: string, threads = Infinity): Promise<Network> {
  const session = await onnx.InferenceSession.create(path, {
    intraOpNumThreads: Math.min(threads, availableParallelism()),
    // Threads that spin while they wait would take the cores from the chat model.
    extra: { session: { force_spinning_stop: "1" } },
  });
  async function runAll(all: Tokens[]): Promise<ArrayLike<number>> {
    const tensor = (input: string) => {
      const values = all.flatMap(({ ids, token_type_ids }) => {
        const inputs: Record<string, number[] | undefined> = {
          input_ids: ids,
          attention_mask: ids.map(() => 1),
          token_type_ids,
        };
        return inputs[input] ?? ids.map(() => 0);
      });
      return new onnx.Tensor("int64", values, [all.length, at(all, 0).ids.length]);
    };
    const outputs = await session.run(Object.fromEntries(session.inputNames.map((input) => [input, tensor(input)])));
    return (outputs[at([...session.outputNames], 0)]?.data ?? []) as ArrayLike<number>;
  }
  return { run: async (tokens) => Array.from(await runAll([tokens]), Number), runAll, close: () => session.release() };
}
