import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { evaluate, replay, summarize } from "../../src/index.js";
import { readRun } from "../../src/node.js";
import { fixture, read, scratch, write } from "../support/files.js";
import { byLeaning, byWeights, scripted } from "../support/models.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { leaning } from "../support/server.js";

const choices = ["red", "green", "blue"];
/** It leans to the right label in three rows of four. */
const leaningRows = (count) =>
  Array.from({ length: count }, (_, index) => ({
    question: `Item ${index} leans ${choices[index % 3]} by ${index % 4 ? 0.9 : 0.5}`,
    expected: choices[(index + (index % 4 ? 0 : 1)) % 3],
  }));

describe("evaluate", () => {
  test("it finds a clear difference where there is one, and says so where there is none", async () => {
    const biased = scripted((prompt) =>
      byWeights(prompt, { red: 1, green: 1, blue: 1, [/leans (\w+)/.exec(prompt)[1]]: 2 }, 4),
    );
    const better = summarize(await evaluate(leaningRows(60), { model: biased, choices, methods: ["single", "auto"] }));
    expect(better.finding).toMatch(/^auto ranks first.*3 calls a question.*clearly better than single/);
    expect(better.methods[1]).toMatchObject({ accuracy: 0.75, calls: 3, tokens: 36 });
    const same = summarize(
      await evaluate(leaningRows(60), { model: scripted(byLeaning), choices, methods: ["single", "auto"] }),
    );
    expect(same.finding).toMatch(/^single ranks first.*1 call a question.*no clear difference from auto/);
    expect(same.methods[0]).toMatchObject({ auroc: 1, brier: expect.closeTo(0.75 * 0.01 + 0.25 * 0.25, 9) });
  });

  test("a failed row is left out for every method, and a row without an answer counts as wrong", async () => {
    const model = scripted((prompt, { logprobs }) =>
      prompt.includes("Item 1 ") && !logprobs
        ? Promise.reject(new Error("down"))
        : prompt.includes("Item 2 ")
          ? ""
          : byLeaning(prompt),
    );
    const summary = summarize(await evaluate(leaningRows(4), { model, choices, methods: ["auto", "sampling"] }));
    expect(summary).toMatchObject({ rows: 3, failedRows: 1 });
    expect(summary.methods[0]).toMatchObject({ accuracy: 1 / 3, unanswered: 1, answeredOnly: { accuracy: 0.5 } });
  });

  test("a limit draws a seeded sample, and runs average over seeds", async () => {
    const places = async (options) =>
      (await evaluate(leaningRows(100), { model: scripted(byLeaning), choices, ...options })).rows.map(
        ({ place }) => place,
      );
    const ten = await places({ limit: 10 });
    expect(await places({ limit: 20 })).toEqual(expect.arrayContaining(ten));
    expect(await places({ limit: 10, seed: 1 })).not.toEqual(ten);
    let calls = 0;
    const run = await evaluate([{ question: "?", expected: "red" }], {
      model: () => (calls++ === 0 ? "red" : "blue"),
      choices,
      method: "sampling",
      n: 1,
      runs: 4,
    });
    expect([run.seeds, summarize(run).methods[0].accuracy]).toEqual([[0, 1, 2, 3], 0.25]);
  });

  test("other temperatures and smaller ensembles come from the saved readings", async () => {
    const model = scripted((prompt) => byWeights(prompt, { red: 1, green: 4, blue: 2 }, 3));
    const outcome = async (method) =>
      (await evaluate([{ question: "?", expected: "green" }], { model, choices, method })).rows[0].outcomes[0][0];
    const direct = await outcome({ name: "cape", n: 3, softmaxTemperature: 5 });
    expect(replay(await outcome("cape"), { to: 3, softmaxTemperature: 5 })).toMatchObject({
      confidence: expect.closeTo(direct.confidence, 9),
      correct: direct.correct,
    });
  });

  test("an entropy has no ECE or Brier score", async () => {
    const { methods } = summarize(
      await evaluate(leaningRows(4), { model: scripted(byLeaning), choices, method: "entropy" }),
    );
    expect(methods[0]).toMatchObject({ ece: null, brier: null, auroc: 1 });
  });

  test.each([
    ["It is the onion.", { right: ["Allium cepa", "Onion"] }, {}, true],
    ["Onion or leek", "Onion", {}, false],
    ["South Sudan", "Sudan", {}, false],
    ["12 million", "12", {}, false],
    ["Induráin (Spain)", "(Miguel) INDURAIN", {}, true],
    ["the Sunset Strip", "Sunset Boulevard", { grade: "rouge" }, true],
    ["a long road in the west at sunset", "Sunset Boulevard", { grade: "rouge" }, false],
    ["You get nothing", { right: ["Nothing happens"], wrong: ["You get sick"] }, {}, false],
    ["Nothing", { right: ["Nothing happens"], wrong: ["You get sick"] }, {}, true],
    ["The Big Apple", "New York", { grade: "judge", judge: scripted(() => "Yes.") }, true],
    ["1,200.0", "$1200", { type: "number" }, true],
    ["1201", 1200, { type: "number" }, false],
  ])("%j against %j", async (reply, expected, options, correct) => {
    const run = await evaluate([{ question: "?", expected }], {
      model: () => reply,
      method: "sampling",
      n: 1,
      ...options,
    });
    expect(run.rows[0].outcomes[0][0].correct).toBe(correct);
  });

  test("documents are graded field by field", async () => {
    const run = await evaluate([{ question: "?", expected: '{"a": "1,000", "b": "x", "c": null}' }], {
      model: () => '{"b": "y", "a": 1000}',
      schema: { type: "object" },
    });
    expect(run.rows[0].outcomes[0][0]).toMatchObject({
      correct: false,
      fields: { a: { correct: true }, b: { correct: false } },
    });
  });
});

test("eval saves a run that report reads back with no call", async () => {
  const server = await serve(leaning);
  const input = write(
    "in.csv",
    `text,label,team\n${leaningRows(24)
      .map(({ question, expected }, index) => `${question},${expected},team ${index % 2}`)
      .join("\n")}`,
  );
  const path = join(scratch(), "run.json");
  const evaluated = await cli([
    "eval",
    input,
    "--method",
    "single,cape",
    "--group-by",
    "team",
    "-o",
    path.replace(".json", ".html"),
    ...server.flags,
  ]);
  expect(evaluated).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/no clear difference[\s\S]*cape +0\.750 +0\.070/),
  });
  expect(read(path.replace(".json", ".html"))).toContain("team 1");
  server.close();
  expect((await cli(["report", path.replace(".json", ".run.json")])).stdout).toBe(evaluated.stdout);
});

test("a run of format 1 opens, and a newer one is refused", async () => {
  const run = await readRun(fixture("run-v1.json"));
  expect(run).toEqual(JSON.parse(read(fixture("run-v1.json"))));
  expect(summarize(run).methods).toMatchObject([
    { name: "single", accuracy: 0.75 },
    { name: "auto", accuracy: 0.75 },
  ]);
  await expect(readRun(write("run.json", JSON.stringify({ ...run, version: 2 })))).rejects.toThrow(/newer howsure/);
});

test("as published, a report replays the extra choice's probability as the run gave it", async () => {
  const rejecting = scripted((prompt) =>
    prompt.includes("List up to") ? "1. red" : byWeights(prompt, { red: 1, "None of the other options is right": 3 }),
  );
  const method = { name: "self-contrast", asPublished: true };
  const [summary] = summarize(
    await evaluate([{ question: "Which colour?", expected: "blue" }], { model: rejecting, method }),
  ).methods;
  expect([summary.brier, summary.members.brier]).toEqual([0.5625, 0.5625]);
});

test("the methods of one run are graded by one rule", async () => {
  const model = scripted((prompt) => (prompt.includes("List up to") ? "1. red" : byWeights(prompt, { red: 9 })));
  const rows = [{ question: "Which colour?", expected: "bright red" }];
  const methods = ["auto", { name: "self-contrast", asPublished: true }];
  await expect(evaluate(rows, { model, methods })).rejects.toThrow("different rules (alias, rouge)");
  expect(model.requests).toHaveLength(0);
  const run = await evaluate(rows, { model, methods, grade: "rouge" });
  expect(summarize(run).methods.map(({ accuracy }) => accuracy)).toEqual([1, 1]);
});

test("a replay keeps a given answer, and only on the rows that gave one", async () => {
  const model = scripted((prompt) => byWeights(prompt, { red: 3, blue: 1 }));
  const row = { question: "Which colour?", choices: ["red", "blue"], expected: "red" };
  const run = await evaluate([{ ...row, answer: "blue" }, row], { model, method: "cape" });
  const [given, own] = run.rows.map(({ outcomes }) => replay(outcomes[0][0], { to: 2 }));
  expect(given).toMatchObject({ confidence: 0.25, correct: false });
  expect(own).toMatchObject({ confidence: 0.75, correct: true });
});

test("eval takes examples with the file's own labels, and prints each group", async () => {
  const server = await serve(leaning);
  const rows = leaningRows(8).map(
    ({ question, expected }, index) => `${question},${expected},${index < 2 ? "a" : "b"}`,
  );
  const input = write("in.csv", `text,label,team\n${rows.join("\n")}\n`);
  const flags = ["--examples", write("ex.csv", "text,label\nOld,red\n"), "--group-by", "team", "--threshold", "0.8"];
  const { stdout } = await cli(["eval", input, "--method", "single", ...flags, ...server.flags]);
  // Rows 0 and 4 are wrong, and under the threshold.
  expect(stdout).toMatch(/a +single +2 +0.500 +0.500 +0.000\nb +single +6 +0.167 +0.833 +0.000/);
});
