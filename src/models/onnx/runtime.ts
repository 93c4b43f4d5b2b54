import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Onnx from "onnxruntime-common";
import { unavailable } from "../../core/errors.js";
import { builtModel, type Preparation } from "../local/prepare.js";

const PACKAGE = "onnxruntime-node";
export const RUNTIME = `${PACKAGE}@1.31.1`;

export interface RuntimeOptions {
  /**
   * Installs a missing runtime into a folder, and resolves to the package.json there. Only the command line gives one.
   * @internal
   */
  installRuntime?: (folder: string, preparation: Preparation) => Promise<string>;
}

/**
 * ONNX Runtime: the application's own copy if it has one, or else the one that the command line keeps beside the models.
 * It takes 300 MB, so it is no dependency.
 */
export async function loadRuntime(
  modelsDir: string,
  { installRuntime, ...preparation }: RuntimeOptions & Preparation = {},
): Promise<typeof Onnx> {
  try {
    return createRequire(import.meta.url)(PACKAGE);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
  }
  if (process.platform === "darwin" && process.arch === "x64")
    throw unavailable(
      `This model runs on ONNX Runtime, and ${RUNTIME} has no build for a Mac with an Intel processor. Run it in a Linux container, or on Apple silicon use the arm64 build of Node.js.`,
    );
  const folder = join(modelsDir, RUNTIME);
  const manifest = (await builtModel(folder)) ?? (await installRuntime?.(folder, preparation));
  if (manifest) return createRequire(manifest)(PACKAGE);
  throw unavailable(
    `This model runs on ONNX Runtime, which is not installed. Add it to your project with: npm install --ignore-scripts ${RUNTIME}`,
  );
}
