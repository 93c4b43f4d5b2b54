import { option, unsupported } from "../../core/errors.js";
import type { GenerateRequest, Model } from "../../core/model.js";
import { abortable, createSerialQueue } from "../../util/async.js";
import { at } from "../../util/lists.js";
import { Engine, type EngineOptions, startRuntime } from "./engine.js";
import { defaultModelsDir, failedToLoad, type ModelProgress } from "./prepare.js";
import { DEFAULT_MODEL, findSource, fingerprintFiles } from "./source.js";

export interface LocalModelOptions extends EngineOptions {
  /** Where downloaded and converted models are kept. */
  modelsDir?: string;
  onProgress?: (progress: ModelProgress) => void;
}

type Offered = "capabilities" | "concurrency" | "score" | "stream";

export interface LocalModel extends Omit<Model, Offered>, Required<Pick<Model, Offered>> {
  /** Downloads, converts and loads the model now, not at its first call. Resolves to the path of its GGUF file. */
  load(signal?: AbortSignal): Promise<string>;
  /** Frees its memory. A later call loads it again. */
  close(): Promise<void>;
}

/** Enough that the next question's replies are waiting whenever a place in the batch comes free. */
const QUESTIONS_AT_ONCE = 3;

/** A model that runs in this process: a GGUF file, a folder of safetensors, or `hf:OWNER/REPO`. */
export async function localModel(name = DEFAULT_MODEL, options: LocalModelOptions = {}): Promise<LocalModel> {
  const source = await findSource(name, options.modelsDir ?? defaultModelsDir());
  const inTurn = createSerialQueue();
  const running = new Set<Promise<unknown>>();
  let loaded: { engine: Engine; path: string } | undefined;

  async function load(signal?: AbortSignal) {
    // The runtime starts first, because without it the download would be for nothing.
    const llama = await startRuntime(options);
    try {
      const path = await source.fetch({ signal, onProgress: options.onProgress });
      const model = await llama.loadModel({ modelPath: path, loadSignal: signal });
      return { path, engine: new Engine(model, await fingerprintFiles([path]), options) };
    } catch (error) {
      await llama.dispose();
      failedToLoad(name, error, signal);
    }
  }

  function withEngine<T>(signal: AbortSignal | undefined, task: (engine: Engine, path: string) => Promise<T>) {
    // Only loading and closing take turns. The work itself overlaps, so that several questions share their batches.
    const started = inTurn(async () => {
      signal?.throwIfAborted();
      loaded ??= await load(signal);
      const work = task(loaded.engine, loaded.path).finally(() => running.delete(work));
      running.add(work);
      return { work };
    });
    return abortable(
      started.then(({ work }) => work),
      signal,
    );
  }

  /** What the model can't take is refused before it is loaded, since an answer without it would be to another question. */
  async function run<T>(
    requests: Pick<GenerateRequest, "messages" | "tools">[],
    signal: AbortSignal | undefined,
    task: (engine: Engine) => Promise<T>,
  ): Promise<T> {
    const cannot = (what: string) =>
      unsupported(`The embedded model can't ${what}. Name one that can with ${option("model")}.`);
    if (requests.some(({ messages }) => messages.some(({ attachments }) => attachments?.length)))
      throw cannot("read images or PDFs");
    if (requests.some(({ tools }) => tools?.length)) throw cannot("call tools");
    return withEngine(signal, task);
  }

  return {
    version: 1,
    id: source.id,
    capabilities: {
      logprobs: true,
      replyStart: true,
      sharedScoring: true,
      ...(name === DEFAULT_MODEL && { understatesLabels: true }),
    },
    concurrency: QUESTIONS_AT_ONCE,
    pricing: async () => () => 0,
    generate: (requests, call = {}) => run(requests, call.signal, (engine) => engine.generate(requests, call)),
    score: (requests, call = {}) => run(requests, call.signal, (engine) => engine.score(requests, call)),
    stream: async (request, call) =>
      at(await run([request], call.signal, (engine) => engine.generate([request], call)), 0),
    load: (signal) => withEngine(signal, async (_, path) => path),
    close: () =>
      inTurn(async () => {
        await Promise.allSettled(running);
        await loaded?.engine.model.llama.dispose();
        loaded = undefined;
      }),
  };
}
