import { exec } from "node:child_process";
import { promisify } from "node:util";
import { messageOf, unavailable } from "../core/errors.js";
import { buildOnce, type Preparation } from "../models/local/prepare.js";
import { RUNTIME } from "../models/onnx/runtime.js";

/** Has npm install ONNX Runtime into a folder. It belongs to the command line, since the library installs nothing. */
export function installRuntime(folder: string, preparation: Preparation): Promise<string> {
  return buildOnce(folder, preparation, async (cwd) => {
    preparation.onProgress?.({ step: "install", done: 0, total: 0 });
    // The package holds its processor build, and its install script would only fetch libraries for graphics cards.
    const command = `npm install --prefix . --no-global --ignore-scripts --no-audit --no-fund ${RUNTIME}`;
    await promisify(exec)(command, { cwd, signal: preparation.signal }).catch((error) => {
      const cause = /^npm error (.*)/m.exec(error.stderr)?.[1] ?? messageOf(error);
      throw unavailable(
        `npm could not install ${RUNTIME} (${cause}). Connect and run it again, or install that package beside howsure.`,
      );
    });
    return "package.json";
  });
}
