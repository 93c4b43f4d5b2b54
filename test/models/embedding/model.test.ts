import { expect, test } from "vitest";
import { installRuntime } from "../../../src/cli/install-runtime.js";
import { embeddingModel } from "../../../src/models/embedding/model.js";
import { scratch } from "../../support/files.js";

const dot = (a, b) => a.reduce((total, value, index) => total + value * b[index], 0);

test("its cosines are those that sentence-transformers publishes, alone and in a batch", {
  timeout: 300_000,
}, async () => {
  const model = embeddingModel({ installRuntime, threads: 1 });
  const texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."];
  const [weather, sunny, stadium] = await model.embedAll(texts);
  expect(dot(weather, sunny)).toBeCloseTo(0.666, 1);
  expect(dot(weather, stadium)).toBeCloseTo(0.1046, 1);
  expect(dot(weather, await model.embed(texts[0]))).toBeGreaterThan(0.98);
  expect(await model.embed("meine neue karte ist immer noch nicht angekommen")).toBeUndefined();
  expect(await model.embed("word ".repeat(5000))).toHaveLength(384);
});

test("another script needs no model at all", async () => {
  expect(await embeddingModel({ modelsDir: scratch() }).embedAll(["我的卡还没到", "где моя карта"])).toEqual([
    undefined,
    undefined,
  ]);
});
