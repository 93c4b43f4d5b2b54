import { unsupported } from "../../core/errors.js";
import type { Model, Scores } from "../../core/model.js";
import { at } from "../../util/lists.js";
import { type Loadable, onFirstUse, type SmallModelOptions } from "../onnx/on-first-use.js";
import type { Classifier } from "./classifier.js";
import { DEFAULT_JUDGE, findJudge } from "./source.js";

export type NliJudgeOptions = SmallModelOptions;

export interface NliJudge extends Model, Loadable {
  /** @internal */
  classifier(signal?: AbortSignal): Promise<Classifier>;
}

/** An entailment model that runs in this process, for the option `judge`. Its name is `OWNER/REPO[@REVISION]` or a folder. */
export async function nliJudge(name = DEFAULT_JUDGE, options: NliJudgeOptions = {}): Promise<NliJudge> {
  const source = await findJudge(name, options.modelsDir);
  const { use, load, close } = onFirstUse(name, source, options, async (onnx, path) =>
    (await import("./classifier.js")).openClassifier(onnx, path, name, options.threads),
  );

  return {
    version: 1,
    id: source.id,
    capabilities: { entailment: true, sharedScoring: true },
    pricing: async () => () => 0,
    generate: () => Promise.reject(unsupported(`${source.id} writes no answers. It can only be the judge.`)),
    async score(requests, { signal, onResult } = {}) {
      const results: Scores[] = [];
      for (const [index, { messages }] of requests.entries()) {
        const pair = { premise: at(messages, 0).content, claim: at(messages, 1).content };
        results.push({ logLikelihoods: (await use(signal, (one) => one.classify(pair))).map(Math.log) });
        onResult?.(index, at(results, index));
      }
      return results;
    },
    classifier: (signal) => use(signal, (one) => one),
    load,
    close,
  };
}
