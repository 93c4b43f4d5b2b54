import { ENTAILMENT_LABELS } from "../../core/entailment.js";
import { inputError } from "../../core/errors.js";
import { type Config, findOnnx, type OnnxKind, type OnnxSource } from "../onnx/source.js";

export const DEFAULT_JUDGE = "cross-encoder/nli-deberta-v3-small";

const ENTAILMENT: OnnxKind = {
  prefix: "nli",
  noun: "entailment model",
  revisions: new Map([
    [DEFAULT_JUDGE, "fa2804872c3b4bd748f38c0185cc85775361e735"],
    ["MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"],
  ]),
  check: placesOfLabels,
  writer: async (config, name) => (await import("./deberta.js")).debertaWriter(config, name),
};

export function findJudge(name: string, modelsDir?: string): Promise<OnnxSource> {
  return findOnnx(ENTAILMENT, name, modelsDir);
}

/** Where among a model's outputs each of `ENTAILMENT_LABELS` stands. */
export function placesOfLabels(config: Config, name: string): number[] {
  const labels = Object.entries(config.id2label ?? {}).map(([place, label]) => [String(label).toLowerCase(), place]);
  const places = ENTAILMENT_LABELS.map((wanted) => Number(labels.find(([label]) => label === wanted)?.[1] ?? -1));
  if (places.includes(-1) || labels.length !== places.length) {
    throw inputError(
      `${name} calls its outputs ${labels.map(([label]) => label).join(", ") || "nothing"}, so which of them means what is unknown. ` +
        `Copy it to a folder, and name them ${ENTAILMENT_LABELS.join(", ")} under id2label in its config.json.`,
    );
  }
  return places;
}
