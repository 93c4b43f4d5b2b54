import type * as Onnx from "onnxruntime-common";
import { abortable, createSerialQueue } from "../../util/async.js";
import type { LocalModelOptions } from "../local/local-model.js";
import { defaultModelsDir, failedToLoad } from "../local/prepare.js";
import { loadRuntime, type RuntimeOptions } from "./runtime.js";
import type { OnnxSource } from "./source.js";

export type SmallModelOptions = Pick<LocalModelOptions, "modelsDir" | "onProgress" | "threads"> & RuntimeOptions;

export interface Loadable {
  /** Downloads and loads the model now, not at its first use. */
  load(signal?: AbortSignal): Promise<void>;
  /** Frees its memory. A later use loads it again. */
  close(): Promise<void>;
}

/** A small model that loads when it is first used. One input takes every core, so its tasks take turns. */
export function onFirstUse<Loaded extends { close(): Promise<void> }>(
  name: string,
  source: Pick<OnnxSource, "fetch">,
  { modelsDir = defaultModelsDir(), onProgress, installRuntime }: SmallModelOptions,
  open: (onnx: typeof Onnx, path: string) => Promise<Loaded>,
) {
  const inTurn = createSerialQueue();
  let loaded: Loaded | undefined;

  async function load(signal?: AbortSignal): Promise<Loaded> {
    // The runtime comes first, so that nobody waits for a download only to hear that it can't run.
    const onnx = await loadRuntime(modelsDir, { signal, onProgress, installRuntime });
    return open(onnx, await source.fetch({ signal, onProgress }));
  }

  function use<T>(signal: AbortSignal | undefined, task: (model: Loaded) => T | Promise<T>): Promise<T> {
    const work = inTurn(async () => {
      signal?.throwIfAborted();
      loaded ??= await load(signal).catch((error) => failedToLoad(name, error, signal));
      return task(loaded);
    });
    return abortable(work, signal);
  }

  return {
    use,
    load: (signal?: AbortSignal) => use(signal, () => {}),
    close: () =>
      inTurn(async () => {
        await loaded?.close();
        loaded = undefined;
      }),
  };
}
