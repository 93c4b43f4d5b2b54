import { exec } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import type * as Onnx from "onnxruntime-common";
import { messageOf, unavailable } from "../../core/errors.js";
import { buildOnce, type Preparation } from "../local/prepare.js";

const PACKAGE = "onnxruntime-node";
const PINNED = `${PACKAGE}@1.31.1`;

/**
 * ONNX Runtime: the application's own copy if it has one, or else one that npm installs beside the models on first use.
 * It takes 300 MB, so it is no dependency.
 */
export async function loadRuntime(modelsDir: string, preparation: Preparation): Promise<typeof Onnx> {
  try {
    return createRequire(import.meta.url)(PACKAGE);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
  }
  const manifest = await buildOnce(join(modelsDir, PINNED), preparation, async (cwd) => {
    preparation.onProgress?.({ step: "install", done: 0, total: 0 });
    // The package holds its processor build, and its install script would only fetch libraries for graphics cards.
    const command = `npm install --prefix . --no-global --ignore-scripts --no-audit --no-fund ${PINNED}`;
    await promisify(exec)(command, { cwd, signal: preparation.signal }).catch((error) => {
      const cause = /^npm error (.*)/m.exec(error.stderr)?.[1] ?? messageOf(error);
      throw unavailable(
        `npm could not install ${PINNED} (${cause}). Connect and run it again, or install that package beside howsure.`,
      );
    });
    return "package.json";
  });
  return createRequire(manifest)(PACKAGE);
}
