import { existsSync } from "node:fs";
import { copyFile, readdir, readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { ENTAILMENT_LABELS } from "../../core/entailment.js";
import { inputError } from "../../core/errors.js";
import { downloadFile, listFiles } from "../local/hub.js";
import { buildOnce, type Preparation } from "../local/prepare.js";
import { fingerprintFiles } from "../local/source.js";

export const DEFAULT_JUDGE = "cross-encoder/nli-deberta-v3-small";

/** The revisions that were measured. They are used unless the name gives another. */
const REVISIONS = new Map([
  [DEFAULT_JUDGE, "fa2804872c3b4bd748f38c0185cc85775361e735"],
  ["MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"],
]);

/** Raise it when the written graph changes, so that it is written again. */
const GRAPH_VERSION = 1;
const GRAPH_FILE = "model.onnx";
const SETTINGS_FILES = ["config.json", "tokenizer.json"];

/** Naming a model is cheap. Only `fetch` downloads, and it resolves to an ONNX file with its settings beside it. */
interface JudgeSource {
  id: string;
  fetch(preparation: Preparation): Promise<string>;
}

/** A repository or a folder: the paths that it holds, and a way to put one of them into another folder. */
interface Origin {
  paths: string[];
  bring(path: string, folder: string): Promise<void>;
}

export async function findJudge(name: string, modelsDir: string): Promise<JudgeSource> {
  const source = (id: string, open: (preparation: Preparation) => Promise<Origin>): JudgeSource => ({
    id: `nli:${id}`,
    fetch: (preparation) =>
      buildOnce(
        join(modelsDir, `nli-${id.replace(/[^\w.@-]+/g, "--")}-v${GRAPH_VERSION}`),
        preparation,
        async (target) => build(await open(preparation), name, target),
      ),
  });
  if (existsSync(join(name, "config.json"))) {
    const paths = (await readdir(name, { recursive: true })).map((path) => path.replaceAll("\\", "/"));
    const print = await fingerprintFiles(
      [...SETTINGS_FILES, ...weightsAmong(paths, name)].map((path) => join(name, path)),
    );
    const bring = (path: string, folder: string) => copyFile(join(name, path), join(folder, basename(path)));
    return source(`${basename(resolve(name))}@${print}`, async () => ({ paths, bring }));
  }
  const [, repo, asked] = /^(\w[\w.-]*\/\w[\w.-]*)(?:@([\w.-]+))?$/.exec(name) ?? [];
  if (!repo)
    throw inputError(`There is no entailment model "${name}". Give OWNER/REPO[@REVISION], or a model's folder.`);
  const repository = { repo, revision: asked ?? REVISIONS.get(repo) ?? "main" };
  return source(`${repo}@${repository.revision}`, async (preparation) => {
    const files = await listFiles(repository, preparation.signal);
    const bring = async (path: string, folder: string) => {
      const quiet = SETTINGS_FILES.includes(path) && { onProgress: undefined };
      for (const file of files.filter((one) => one.path === path))
        await downloadFile(repository, file, folder, { ...preparation, ...quiet });
    };
    return { paths: files.map(({ path }) => path), bring };
  });
}

/** The ONNX file with any data files of its own, or else the safetensors. */
function weightsAmong(paths: string[], name: string): string[] {
  const missing = SETTINGS_FILES.find((path) => !paths.includes(path));
  if (missing) throw inputError(`${name} has no ${missing}.`);
  const graph = [GRAPH_FILE, `onnx/${GRAPH_FILE}`].find((path) => paths.includes(path));
  const weights = paths.filter((path) => (graph ? path.startsWith(graph) : /^model[^/]*\.safetensors$/.test(path)));
  if (weights.length === 0) throw inputError(`${name} holds no ${GRAPH_FILE} and no safetensors weights.`);
  return weights.sort();
}

async function build({ paths, bring }: Origin, name: string, target: string) {
  const weights = weightsAmong(paths, name);
  const { debertaConfig, writeDeberta } = await import("./deberta.js");
  // The small files come first, so that a model that can't be used is refused before its weights arrive.
  for (const path of SETTINGS_FILES) await bring(path, target);
  const { config } = await readSettings(join(target, GRAPH_FILE), name);
  const deberta = weights[0]?.endsWith(GRAPH_FILE) ? undefined : debertaConfig(config, name);
  for (const path of weights) await bring(path, target);
  if (deberta)
    await writeDeberta(
      deberta,
      weights.map((path) => join(target, path)),
      join(target, GRAPH_FILE),
    );
  return GRAPH_FILE;
}

/** A model's config.json, and where among its outputs each of `ENTAILMENT_LABELS` stands. */
export async function readSettings(graphPath: string, name: string) {
  const config = JSON.parse(await readFile(join(dirname(graphPath), "config.json"), "utf8"));
  const labels = Object.entries(config.id2label ?? {}).map(([place, label]) => [String(label).toLowerCase(), place]);
  const places = ENTAILMENT_LABELS.map((wanted) => Number(labels.find(([label]) => label === wanted)?.[1] ?? -1));
  if (places.includes(-1) || labels.length !== places.length) {
    throw inputError(
      `${name} calls its outputs ${labels.map(([label]) => label).join(", ") || "nothing"}, so which of them means what is unknown. ` +
        `Copy it to a folder, and name them ${ENTAILMENT_LABELS.join(", ")} under id2label in its config.json.`,
    );
  }
  return { config, places };
}
