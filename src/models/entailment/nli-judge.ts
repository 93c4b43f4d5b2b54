import { join } from "node:path";
import { unsupported } from "../../core/errors.js";
import type { Model, Scores } from "../../core/model.js";
import { at } from "../../util/lists.js";
import { defaultCacheDir } from "../cache/cache-dir.js";
import type { LocalModelOptions } from "../local/local-model.js";
import { onFirstUse } from "../onnx/on-first-use.js";
import { loadRuntime, type RuntimeOptions } from "../onnx/runtime.js";
import type { Classifier } from "./classifier.js";
import { DEFAULT_JUDGE, findJudge } from "./source.js";

export type NliJudgeOptions = Pick<LocalModelOptions, "modelsDir" | "onProgress" | "threads"> & RuntimeOptions;

export interface NliJudge extends Model {
  /** Downloads and loads the model now, not at its first use. */
  load(signal?: AbortSignal): Promise<void>;
  /** Frees its memory. A later use loads it again. */
  close(): Promise<void>;
  /** @internal */
  classifier(signal?: AbortSignal): Promise<Classifier>;
}

/** An entailment model that runs in this process, for the option `judge`. Its name is `OWNER/REPO[@REVISION]` or a folder. */
export async function nliJudge(name = DEFAULT_JUDGE, options: NliJudgeOptions = {}): Promise<NliJudge> {
  const { modelsDir = join(defaultCacheDir(), "models"), onProgress, threads, installRuntime } = options;
  const source = await findJudge(name, modelsDir);
  const { use, load, close } = onFirstUse(name, async (signal) => {
    // The runtime comes first, so that nobody waits for a download only to hear that it can't run.
    const onnx = await loadRuntime(modelsDir, { signal, onProgress, installRuntime });
    const path = await source.fetch({ signal, onProgress });
    return (await import("./classifier.js")).openClassifier(onnx, path, name, threads);
  });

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
