// What the benchmarks of `review` share: the recordings, their embeddings and the peers.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installRuntime } from "../src/cli/install-runtime.js";
import { defaultCacheDir } from "../src/models/cache/cache-dir.js";
import { openCache } from "../src/models/cache/store.js";
import { withCachedVectors } from "../src/models/embedding/cached.js";
import { embeddingModel } from "../src/models/embedding/model.js";
import type { ReviewRow } from "../src/node.js";

export type Labelled = ReviewRow & { gold: string };

export function recorded(folder: string, name: string): Labelled[] {
  const lines = readFileSync(join(folder, "recorded", "sorted", `${name}.jsonl`), "utf8").trim();
  return lines.split("\n").map((line) => {
    const { text, ...row } = JSON.parse(line);
    return { question: text, ...row };
  });
}

/** The command's own embedding model, with its vectors kept from one run to the next. */
export async function cachedEmbedder() {
  return withCachedVectors(embeddingModel({ installRuntime }), await openCache(join(defaultCacheDir(), "bench")));
}

/** PEERS=0 leaves the other tools out, and FILES is a pattern for the rows of a table. */
export const HAS_PEERS = process.env.PEERS !== "0";
export const isWanted = (name: string) => new RegExp(process.env.FILES ?? "").test(name);

/** Runs a script of this folder. It needs a `python3` that has buscarpy, bargain, ppi-python and scikit-learn. */
export function askPeers<T>([script = "", ...args]: string[], input: object): T {
  const { stdout, status } = spawnSync("python3", [fileURLToPath(new URL(script, import.meta.url)), ...args], {
    input: JSON.stringify(input),
    stdio: ["pipe", "pipe", "inherit"],
  });
  if (status !== 0)
    throw new Error("The peers did not run. Install buscarpy, bargain, ppi-python and scikit-learn, or set PEERS=0.");
  return JSON.parse(String(stdout).trim().split("\n").at(-1) ?? "");
}
