import { availableParallelism } from "node:os";
import { freePort, start } from "../support.js";

/** Starts the `llama-server` on the PATH, which runs until the benchmark ends. Resolves to its base URL. */
export async function serveModel(path: string): Promise<string> {
  const port = await freePort();
  const flags = `--host 127.0.0.1 --port ${port} -t ${availableParallelism()} --offline --top-k 0 --top-p 1 --min-p 0`;
  await start("llama-server", ["-m", path, ...`${flags} -c 1024 -np 1`.split(" ")]).printed(/listening on/);
  return `http://127.0.0.1:${port}/v1`;
}

/** llama-server gives log-probabilities, and continues a started reply. */
export const CAPABILITIES = { logprobs: true, replyStart: true };
