// The store keeps a digest of each output. So a review replaces its own output, and never one that a person has edited.
import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { basename } from "node:path";
import { inputError } from "../../core/errors.js";
import { refuseToLoseLabels } from "../../sources/saved-labels.js";
import type { FileSource } from "../file/open.js";
import type { Finished } from "../finished.js";
import type { Store } from "./store.js";

interface Place {
  source: FileSource;
  store: Store;
  output: string;
}

async function digestOf(path: string): Promise<string | undefined> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

export async function checkOutput({ source, store, output }: Place): Promise<void> {
  const digest = await digestOf(output);
  if (digest === undefined) return;
  const own = store.entries.filter((entry) => entry.type === "output").filter(({ name }) => name === basename(output));
  if (own.length === 0) return refuseToLoseLabels(output, source.name);
  // An entry with no digest was made just before a write that may have ended or not.
  if (own.at(-1)?.digest !== undefined && !own.some((entry) => entry.digest === digest))
    throw inputError(
      `${output} was changed after the review wrote it. Give -o another name, and your labels go there.`,
    );
}

export async function writeOutput(place: Place, rows: Finished[]): Promise<void> {
  const { source, store, output } = place;
  await checkOutput(place);
  const entry = { type: "output" as const, name: basename(output) };
  store.add(entry);
  try {
    await source.write(output, rows);
  } finally {
    store.add({ ...entry, digest: await digestOf(output) });
  }
}
