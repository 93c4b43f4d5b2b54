import { type Bleurt, bleurt } from "../models/bleurt/bleurt.js";
import { installRuntime } from "./install-runtime.js";
import { modelProgress } from "./open-models.js";

/** It loads at once, so that a model that can't be used is found out before any answer is paid for. */
export async function openGrader(name: string, flags: { threads?: number; dryRun?: boolean }): Promise<Bleurt> {
  const grader = await bleurt(name, { threads: flags.threads, onProgress: modelProgress(), installRuntime });
  if (!flags.dryRun) await grader.load();
  return grader;
}
