import { expect, onTestFinished, test } from "vitest";
import { ask, openaiCompatible, score } from "../../../src/index.js";
import { openCache, withBatch, withCache } from "../../../src/node.js";
import { serveBatches } from "../../support/batches.js";
import { scratch, write } from "../../support/files.js";
import { believing, byLeaning, GAS } from "../../support/models.js";
import { startCli, until } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";
import { leaning } from "../../support/server.js";

const ROWS = Array.from({ length: 12 }, (_, row) => `Item ${row} leans red by 0.${60 + row}`);

async function opened(folder) {
  const cache = await openCache(folder);
  onTestFinished(() => cache.close());
  return cache;
}

test("the same command, started twice, pays once", async () => {
  let bothRun;
  const held = new Promise((resolve) => {
    bothRun = resolve;
  });
  const server = await serve((body) => held.then(() => leaning(body)));
  const file = write("in.csv", `text\n${ROWS.join("\n")}\n`);
  const args = ["score", file, "--labels", "red,green,blue", "--cache-dir", scratch(), ...server.flags];
  const runs = [startCli(args), startCli(args)];
  await until(() => runs.some(({ output }) => output.stderr.includes("Another run")));
  bothRun();
  const ended = await Promise.all(runs.map(({ done }) => done));
  expect(ended.map(({ status, stdout }) => [status, stdout.trim().split("\n").length])).toEqual([
    [0, 12],
    [0, 12],
  ]);
  expect(server.requests).toHaveLength(36);
});

test("so do two runs in batches", async () => {
  const [server, folder] = [await serveBatches((prompt) => byLeaning(prompt)), scratch()];
  const run = async () => {
    const model = withBatch(openaiCompatible({ model: "test", baseURL: server.url }), await opened(folder), {
      pauseMs: 10,
    });
    const answers = [];
    for await (const { result } of score(ROWS, { model, choices: ["red", "green", "blue"] }))
      answers.push(result.answer);
    return answers;
  };
  expect((await Promise.all([run(), run()])).flat()).toEqual(Array(24).fill("red"));
  expect(server.paid()).toHaveLength(36);
});

test("a run takes all of its keys or none, and gets those of a run that has ended", async () => {
  const folder = scratch();
  const [first, second] = [await openCache(folder), (await opened(folder)).claims()];
  expect([first.claims().take(["a", "b"]), second.take(["b", "c"]), first.claims().take(["c"])]).toEqual([
    true,
    false,
    true,
  ]);
  first.close();
  await second.released(["b", "c"]);
  expect(second.take(["b", "c"])).toBe(true);
});

test("a model that is cached twice in one file does not wait for itself", async () => {
  const folder = scratch();
  const model = withCache(withCache(believing({ Oxygen: 3, Nitrogen: 1 }), await opened(folder)), await opened(folder));
  expect((await ask({ ...GAS, model })).answer).toBe("Oxygen");
});
