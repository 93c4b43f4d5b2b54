import { existsSync } from "node:fs";
import { copyFile, readdir, readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { inputError } from "../../core/errors.js";
import { downloadFile, listFiles } from "../local/hub.js";
import { buildOnce, defaultModelsDir, type Preparation } from "../local/prepare.js";
import { fingerprintFiles } from "../local/source.js";

/** Raise it when a written graph changes, so that it is written again. */
const GRAPH_VERSION = 1;
const GRAPH_FILE = "model.onnx";
const NEEDED_FILES = ["config.json", "tokenizer.json"];

/** Writes a network as an ONNX file that points into its checkpoints, which lie beside it. */
export type GraphWriter = (checkpoints: string[], path: string) => Promise<void>;

/** One use of small models, such as entailment. */
export interface OnnxKind {
  /** It starts each model's id. */
  prefix: string;
  /** For messages. */
  noun: string;
  /** The revisions that were measured. They are used unless the name gives another. */
  revisions?: Map<string, string>;
  /** The ONNX file to use, where it is not the usual one. */
  graph?: string;
  /** Settings that are fetched too, where a model has them. */
  optionalFiles?: string[];
  /** Throws if a model with this config.json is of no use. */
  check(config: Config, name: string): void;
  /** For a model that has no ONNX file. It throws for an architecture that it would get wrong. */
  writer(config: Config, name: string): Promise<GraphWriter>;
}

export interface Config {
  id2label?: Record<string, unknown>;
  num_labels?: number;
  max_position_embeddings?: number;
}

/** Naming a model is cheap. Only `fetch` downloads, and it resolves to an ONNX file with its settings beside it. */
export interface OnnxSource {
  id: string;
  fetch(preparation: Preparation): Promise<string>;
}

/** A repository or a folder: the paths that it holds, and a way to put one of them into another folder. */
interface Origin {
  paths: string[];
  bring(path: string, folder: string): Promise<void>;
}

/** The name is `OWNER/REPO[@REVISION]` or a folder. */
export async function findOnnx(kind: OnnxKind, name: string, modelsDir = defaultModelsDir()): Promise<OnnxSource> {
  const source = (id: string, open: (preparation: Preparation) => Promise<Origin>): OnnxSource => {
    const folder = join(modelsDir, `${kind.prefix}-${id.replace(/[^\w.@-]+/g, "--")}-v${GRAPH_VERSION}`);
    return {
      id: `${kind.prefix}:${id}`,
      fetch: (preparation) =>
        buildOnce(folder, preparation, async () => build(kind, await open(preparation), name, folder)),
    };
  };
  if (existsSync(join(name, "config.json"))) {
    const paths = (await readdir(name, { recursive: true })).map((path) => path.replaceAll("\\", "/"));
    const { settings, weights } = filesAmong(paths, kind, name);
    const print = await fingerprintFiles([...settings, ...weights].map((path) => join(name, path)));
    const bring = (path: string, folder: string) => copyFile(join(name, path), join(folder, basename(path)));
    return source(`${basename(resolve(name))}@${print}`, async () => ({ paths, bring }));
  }
  const [, repo, asked] = /^(\w[\w.-]*\/\w[\w.-]*)(?:@([\w.-]+))?$/.exec(name) ?? [];
  if (!repo) throw inputError(`There is no ${kind.noun} "${name}". Give OWNER/REPO[@REVISION], or a model's folder.`);
  const repository = { repo, revision: asked ?? kind.revisions?.get(repo) ?? "main" };
  return source(`${repo}@${repository.revision}`, async (preparation) => {
    const files = await listFiles(repository, preparation.signal);
    const bring = async (path: string, folder: string) => {
      const quiet = path.endsWith(".json") && { onProgress: undefined };
      for (const file of files.filter((one) => one.path === path))
        await downloadFile(repository, file, folder, { ...preparation, ...quiet });
    };
    return { paths: files.map(({ path }) => path), bring };
  });
}

/** The weights are the ONNX file with any data files of its own, or else the safetensors. */
function filesAmong(paths: string[], { optionalFiles = [], graph: own }: OnnxKind, name: string) {
  const missing = NEEDED_FILES.find((path) => !paths.includes(path));
  if (missing) throw inputError(`${name} has no ${missing}.`);
  const graph = (own ? [own] : [GRAPH_FILE, `onnx/${GRAPH_FILE}`]).find((path) => paths.includes(path));
  const weights = paths.filter((path) => (graph ? path.startsWith(graph) : /^model[^/]*\.safetensors$/.test(path)));
  if (weights.length === 0) throw inputError(`${name} holds no ${GRAPH_FILE} and no safetensors weights.`);
  const settings = [...NEEDED_FILES, ...optionalFiles.filter((path) => paths.includes(path))];
  return { settings, weights: weights.sort(), hasGraph: graph !== undefined };
}

async function build(kind: OnnxKind, { paths, bring }: Origin, name: string, folder: string) {
  const { settings, weights, hasGraph } = filesAmong(paths, kind, name);
  // The small files come first, so that a model that can't be used is refused before its weights arrive.
  for (const path of settings) await bring(path, folder);
  const config = await readSettings<Config>(folder, "config.json");
  kind.check(config, name);
  const write = hasGraph ? undefined : await kind.writer(config, name);
  for (const path of weights) await bring(path, folder);
  await write?.(
    weights.map((path) => join(folder, path)),
    join(folder, GRAPH_FILE),
  );
  return basename(kind.graph ?? GRAPH_FILE);
}

/** One of a model's JSON files. An optional one that it lacks has no settings. */
export async function readSettings<T>(folder: string, file: string): Promise<Partial<T>> {
  const path = join(folder, file);
  return existsSync(path) ? JSON.parse(await readFile(path, "utf8")) : {};
}
