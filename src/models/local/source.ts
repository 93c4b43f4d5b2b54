import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, open, readdir, rm, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { inputError } from "../../core/errors.js";
import { range } from "../../util/lists.js";
import { chooseGguf } from "./choose-gguf.js";
import { CONVERTER_VERSION, convertToGguf } from "./convert.js";
import { downloadFile, type HubFile, type HubRepository, listFiles } from "./hub.js";
import { checkConfig, isCheckpointFile } from "./llama-checkpoint.js";
import { buildOnce, type Preparation } from "./prepare.js";
import { QUANTS, type Quant } from "./quantize.js";

export const DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct@31b70e2e869a7173562077fd711b654946d38674";

/** Where a model comes from. Naming it is cheap; only `fetch` downloads or converts. */
interface ModelSource {
  id: string;
  /** Resolves to the path of a complete GGUF file. */
  fetch(preparation: Preparation): Promise<string>;
}

export async function findSource(name: string, modelsDir: string): Promise<ModelSource> {
  if (name.startsWith("hf:")) return hubSource(name, modelsDir);
  const path = resolve(name);
  const found = await stat(path).catch(() => undefined);
  if (!found) throw inputError(`There is no model at ${name}. Give a GGUF file, a model folder or hf:OWNER/REPO.`);
  return found.isDirectory() ? folderSource(path, modelsDir) : fileSource(path);
}

/** Names files by their size and 64 samples of their bytes, since hashing gigabytes would slow every start. */
export async function fingerprintFiles(paths: string[]): Promise<string> {
  const hash = createHash("sha256");
  for (const path of paths) {
    const file = await open(path);
    try {
      const { size } = await file.stat();
      hash.update(String(size));
      for (const part of range(64)) {
        const { buffer } = await file.read(Buffer.alloc(65_536), 0, 65_536, Math.floor((size * part) / 64));
        hash.update(buffer);
      }
    } finally {
      await file.close();
    }
  }
  return hash.digest("hex").slice(0, 16);
}

async function fileSource(path: string): Promise<ModelSource> {
  return { id: `gguf:${basename(path)}@${await fingerprintFiles([path])}`, fetch: async () => path };
}

async function folderSource(folder: string, modelsDir: string): Promise<ModelSource> {
  const names = (await readdir(folder)).filter(isCheckpointFile).sort();
  if (!names.includes("config.json") || !names.some((name) => name.endsWith(".safetensors"))) {
    throw inputError(`${folder} has no config.json with .safetensors weights. For a GGUF model, name the file itself.`);
  }
  await checkConfig(folder);
  const print = await fingerprintFiles(names.map((name) => join(folder, name)));
  return {
    id: `folder:${basename(folder)}@${print}`,
    fetch: (preparation) =>
      buildOnce(join(modelsDir, `folder-${print}-v${CONVERTER_VERSION}`), preparation, async (target) => {
        await convertToGguf(folder, join(target, "model.gguf"), preparation);
        return "model.gguf";
      }),
  };
}

function hubSource(name: string, modelsDir: string): ModelSource {
  const [, repo, revision = "main", wanted] =
    /^hf:(\w[\w.-]*\/\w[\w.-]*)(?:@([\w.-]+))?(?:[:/](.+))?$/.exec(name) ?? [];
  if (!repo) throw inputError(`Can't read the model name ${name}. Write hf:OWNER/REPO[@REVISION][:QUANT or FILE].`);
  const folder = `${name.slice(3).replace(/[^\w.@-]+/g, "--")}-v${CONVERTER_VERSION}`;
  return {
    id: name,
    fetch: (preparation) =>
      buildOnce(join(modelsDir, folder), preparation, async (target) => {
        const repository = { repo, revision };
        const files = await listFiles(repository, preparation.signal);
        const quant = (Object.keys(QUANTS) as Quant[]).find((one) => one === wanted?.toUpperCase());
        const hasGguf = files.some(({ path }) => path.endsWith(".gguf"));
        const parts = quant && !hasGguf ? [] : chooseGguf(files, wanted, repo);
        for (const part of parts) await downloadFile(repository, part, target, preparation);
        return parts[0] ? basename(parts[0].path) : convertFromHub(repository, files, target, preparation, quant);
      }),
  };
}

async function convertFromHub(
  repository: HubRepository,
  files: HubFile[],
  target: string,
  preparation: Preparation,
  quant?: Quant,
): Promise<string> {
  const needed = files.filter(({ path }) => isCheckpointFile(path));
  const weights = needed.filter(({ path }) => path.endsWith(".safetensors"));
  if (weights.length === 0) throw inputError(`${repository.repo} holds no GGUF file and no safetensors weights.`);
  const checkpoint = join(target, "checkpoint");
  await mkdir(checkpoint, { recursive: true });
  // The small files come first, so that a model that can't be converted is refused before gigabytes arrive.
  for (const file of needed.filter((file) => !weights.includes(file))) {
    await downloadFile(repository, file, checkpoint, { signal: preparation.signal });
  }
  await checkConfig(checkpoint, repository.repo);
  if (!existsSync(join(target, "model.gguf"))) {
    for (const file of weights) await downloadFile(repository, file, checkpoint, preparation);
    await convertToGguf(checkpoint, join(target, "model.gguf"), preparation, quant);
  }
  await rm(checkpoint, { recursive: true });
  return "model.gguf";
}
