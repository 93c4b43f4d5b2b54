import type { TextMetric } from "../../compare/metric.js";
import { inputError } from "../../core/errors.js";
import { type Loadable, onFirstUse, type SmallModelOptions } from "../onnx/on-first-use.js";
import { findOnnx, type OnnxKind } from "../onnx/source.js";

export type BleurtOptions = SmallModelOptions;

export interface Bleurt extends TextMetric, Loadable {}

const BLEURT: OnnxKind = {
  prefix: "bleurt",
  noun: "BLEURT model",
  optionalFiles: ["tokenizer_config.json", "bleurt_config.json"],
  check({ id2label, num_labels = 2 }, name) {
    // transformers leaves both settings out where a model has its default of two outputs.
    if ((id2label ? Object.keys(id2label).length : num_labels) !== 1)
      throw inputError(`${name} is not a model with one score as its output (see id2label in its config.json).`);
  },
  writer: async (config, name) => (await import("../onnx/bert.js")).bertWriter(config, name),
};

/** A learned metric that runs in this process, for the option `grade`. Its name is `OWNER/REPO[@REVISION]` or a folder. */
export async function bleurt(name: string, options: BleurtOptions = {}): Promise<Bleurt> {
  const source = await findOnnx(BLEURT, name, options.modelsDir);
  const { use, load, close } = onFirstUse(name, source, options, async (onnx, path) =>
    (await import("./scorer.js")).openScorer(onnx, path, source.id, options.threads),
  );
  return {
    id: source.id,
    score: (reference, candidate, signal) => use(signal, (scorer) => scorer.score(reference, candidate)),
    load,
    close,
  };
}
