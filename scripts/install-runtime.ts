// Installs ONNX Runtime beside the models, as the command line does, for programs here that use only the library.
import { join } from "node:path";
import { installRuntime } from "../src/cli/install-runtime.js";
import { defaultCacheDir } from "../src/models/cache/cache-dir.js";
import { loadRuntime } from "../src/models/onnx/runtime.js";

await loadRuntime(join(defaultCacheDir(), "models"), { installRuntime });
