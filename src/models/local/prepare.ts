import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { HowsureError, messageOf, unavailable } from "../../core/errors.js";
import { sleep } from "../../util/async.js";
import { defaultCacheDir } from "../cache/cache-dir.js";

export interface ModelProgress {
  /** "wait" while another process prepares the same model. */
  step: "wait" | "download" | "convert" | "install";
  /** In bytes. */
  done: number;
  total: number;
}

export interface Preparation {
  signal?: AbortSignal;
  onProgress?: (progress: ModelProgress) => void;
}

/**
 * The path of the model in `folder`, built first if it isn't there. `build` resolves to the file's name.
 * One process builds at a time, and the model counts only once a marker names it, so nobody opens half of one.
 */
export async function buildOnce(
  folder: string,
  preparation: Preparation,
  build: (folder: string) => Promise<string>,
): Promise<string> {
  const built = await builtModel(folder);
  if (built) return built;
  await mkdir(folder, { recursive: true });
  const release = await waitForLock(folder, preparation);
  try {
    const builtMeanwhile = await builtModel(folder);
    if (builtMeanwhile) return builtMeanwhile;
    const name = await build(folder);
    await writeFile(join(folder, "ready.part"), name);
    await rename(join(folder, "ready.part"), join(folder, "ready"));
    return join(folder, name);
  } finally {
    await release();
  }
}

/** The path of the model in `folder`, if it was built to the end. */
export async function builtModel(folder: string): Promise<string | undefined> {
  const name = await readFile(join(folder, "ready"), "utf8").catch(() => "");
  return name && existsSync(join(folder, name)) ? join(folder, name) : undefined;
}

async function waitForLock(folder: string, { signal, onProgress }: Preparation): Promise<() => Promise<void>> {
  for (;;) {
    try {
      // A killed process stops refreshing its lock, which then goes stale. One that was only paused goes on without it.
      const release = await lock(folder, { stale: 20_000, update: 2000, onCompromised: () => {} });
      return () => release().catch(() => {});
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      onProgress?.({ step: "wait", done: 0, total: 0 });
      await sleep(500, signal);
    }
  }
}

/** Where downloaded and converted models are kept, unless the user says. */
export const defaultModelsDir = () => join(defaultCacheDir(), "models");

export function failedToLoad(name: string, error: unknown, signal?: AbortSignal): never {
  signal?.throwIfAborted();
  throw unavailable(error instanceof HowsureError ? error.message : `Can't load ${name}: ${messageOf(error)}`, error);
}
