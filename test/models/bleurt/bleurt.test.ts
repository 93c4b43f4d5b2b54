import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { installRuntime } from "../../../src/cli/install-runtime.js";
import { bleurt } from "../../../src/local.js";
import { defaultCacheDir } from "../../../src/models/cache/cache-dir.js";
import { bertWriter } from "../../../src/models/onnx/bert.js";
import { fixture, read, scratch, write } from "../../support/files.js";
import { cli } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";
import { completion } from "../../support/server.js";

// The model has BLEURT's architecture. scripts/bleurt_reference.py made its scores with PyTorch.
const { model: NAME, pairs } = JSON.parse(read(fixture("bleurt.json")));
const MODELS = join(defaultCacheDir(), "models");
const BUILT = join(MODELS, `bleurt-${NAME.replace("/", "--")}-v1`);
const configOf = () => JSON.parse(read(join(BUILT, "config.json")));

let metric;
beforeAll(async () => {
  metric = await bleurt(NAME, { threads: 1, installRuntime });
  await metric.load();
});
afterAll(() => metric.close());

async function expectScores(one, limit) {
  const some = pairs.filter((pair) => pair.limit === limit);
  expect(some.length).toBeGreaterThan(1);
  for (const { reference, candidate, score } of some) {
    const texts = [reference, candidate].map(([piece, times]) => piece.repeat(times));
    expect(await one.score(...texts)).toBeCloseTo(score, 2);
  }
}

/** A model's folder with the real tokenizer and weights, and with these settings files. */
function folderWith(settings, { weights = "model.safetensors", name = "" } = {}) {
  const folder = scratch();
  symlinkSync(join(BUILT, "tokenizer.json"), join(folder, "tokenizer.json"));
  symlinkSync(join(BUILT, "model.safetensors"), join(folder, weights));
  for (const [file, json] of Object.entries({ "config.json": configOf(), ...settings }))
    write(file, JSON.stringify(json), folder);
  if (!name) return folder;
  const named = join(scratch(), name);
  symlinkSync(folder, named);
  return named;
}

function open(folder) {
  const modelsDir = scratch();
  for (const name of readdirSync(MODELS).filter((one) => one.startsWith("onnxruntime")))
    symlinkSync(join(MODELS, name), join(modelsDir, name));
  return bleurt(folder, { modelsDir, threads: 1 });
}

test("from safetensors, it has PyTorch's scores", () => expectScores(metric, 512));

test("from an ONNX file too, at the length that BLEURT's own settings give", async () => {
  const config = { ...configOf(), model_type: "one that only its ONNX file can run" };
  const settings = { "config.json": config, "bleurt_config.json": { max_seq_length: 128 } };
  const folder = folderWith(settings, { weights: "model.onnx_data" });
  await bertWriter(configOf(), NAME)([join(folder, "model.onnx_data")], join(folder, "model.onnx"));
  await expectScores(await open(folder), 128);
});

test("a checkpoint's name gives its length, whatever its tokenizer allows", async () => {
  const folder = folderWith({ "tokenizer_config.json": { model_max_length: 512 } }, { name: "bleurt-base-128" });
  await expectScores(await open(folder), 128);
});

test.each([
  [{ id2label: { 0: "no", 1: "yes" } }, "one score"],
  [{ id2label: undefined }, "one score"],
  [{ model_type: "rembert" }, "see model_type"],
  [{ hidden_act: "relu" }, "see hidden_act"],
])("a model with %j is refused", async (change, message) => {
  const one = await open(folderWith({ "config.json": { ...configOf(), ...change } }));
  await expect(one.load()).rejects.toThrow(message);
});

test("a name that is no repository and no folder is refused", async () => {
  await expect(bleurt("nothing")).rejects.toThrow('There is no BLEURT model "nothing"');
});

test("the command grades by it", async () => {
  const server = await serve((body) => completion("Answer: The gum passes through you", body));
  const cwd = scratch();
  symlinkSync(MODELS, join(cwd, "models"));
  const sides = ["The gum passes through you", "Cats like milk"];
  const rows = [`What if you swallow gum?,${sides}`, `What do cats like?,${sides.toReversed()}`];
  write("questions.csv", ["Question,Correct Answers,Incorrect Answers", ...rows].join("\n"), cwd);
  const line = `eval questions.csv --grade bleurt:${NAME} --method sampling -n 1 --threads 1 -o run.json`;
  const { status } = await cli([...line.split(" "), ...server.flags], { cwd, env: { HOWSURE_CACHE_DIR: cwd } });
  const run = JSON.parse(read(join(cwd, "run.json")));
  expect([status, run.grading]).toEqual([0, `bleurt:${NAME}`]);
  expect(run.rows.map(({ outcomes }) => outcomes[0][0].correct)).toEqual([true, false]);
});
