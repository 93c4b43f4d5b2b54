import { describe, expect, test } from "vitest";
import { ask, evaluate, openaiCompatible, score, summarize } from "../../src/index.js";
import { openCache, withCache } from "../../src/node.js";
import { scratch, write } from "../support/files.js";
import { believing, GAS } from "../support/models.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { leaning, refusing } from "../support/server.js";

// Each scripted call has 10 tokens in and 2 out, so at this price it costs $0.02.
const price = { input: 1000, output: 5000 };
const LEANING = { question: "This leans red by 0.75", choices: ["red", "green", "blue"] };
const model = () => believing({ Oxygen: 3, Nitrogen: 1 });

describe("the cost", () => {
  test("follows the user's price, and is null where none is known", async () => {
    expect((await ask({ ...GAS, model: model(), price })).usage.cost).toBe(0.06);
    expect((await ask({ ...GAS, model: model() })).usage.cost).toBe(null);
  });

  test("follows the list price, with its discount for reused tokens", async () => {
    const { url: baseURL } = await serve(leaning);
    const costOn = async (name) =>
      (await ask({ ...LEANING, model: openaiCompatible({ model: name, baseURL }) })).usage.cost;
    // gpt-4o-mini: $0.15 in, $0.075 reused and $0.60 out. The server reports 4 of the 10 tokens as reused.
    expect(await costOn("gpt-4o-mini")).toBeCloseTo((3 * (6 * 0.15 + 4 * 0.075 + 2 * 0.6)) / 1e6, 12);
    expect([await costOn("gpt-oss-20b"), await costOn("my-own")]).toEqual([null, null]);
  });

  test("is null if the server counts no tokens, and includes thinking that only the total shows", async () => {
    const costWith = async (usage) => {
      const { url: baseURL } = await serve((body) => ({ ...leaning(body), usage }));
      return (await ask({ ...LEANING, price, model: openaiCompatible({ model: "m", baseURL }) })).usage.cost;
    };
    expect(await costWith(undefined)).toBe(null);
    expect(await costWith({ prompt_tokens: 10, completion_tokens: 2, total_tokens: 30 })).toBe(0.33);
  });

  test("of a cached reply is nothing, but a report gives what the method costs", async () => {
    const options = { model: withCache(model(), await openCache(scratch())), price };
    await ask({ ...GAS, ...options });
    expect((await ask({ ...GAS, ...options, maxCost: 0 })).usage).toMatchObject({ calls: 0, cost: 0 });
    expect(summarize(await evaluate([{ ...GAS, expected: "Oxygen" }], options)).methods[0].cost).toBe(0.06);
  });
});

describe("a budget", () => {
  test("is shared by all the rows and models, however many run at once", async () => {
    const [first, second] = [model(), believing({ Oxygen: 1, Nitrogen: 1 })];
    const options = {
      choices: GAS.choices,
      model: first,
      panel: [second],
      price: [0, 10_000],
      maxCost: 1,
      concurrency: 30,
    };
    const rows = Array.from({ length: 50 }, (_, row) => `Row ${row}`);
    const run = async () => {
      for await (const row of score(rows, options)) expect(row.result.usage.cost).toBe(0.08);
    };
    await expect(run()).rejects.toMatchObject({ code: "limit", message: expect.stringContaining("`maxCost`") });
    const calls = first.requests.length + second.requests.length;
    // A reply may have 16 tokens, so the last call leaves when $0.84 is spent.
    expect(calls).toBe(43);
  });

  test("needs a price before any call", async () => {
    const unpriced = model();
    await expect(ask({ ...GAS, model: unpriced, maxCost: 1 })).rejects.toThrow("`maxCost` needs `price`");
    expect(unpriced.requests).toEqual([]);
  });

  test("on the command line: a dry run, a stop, and a rerun that goes on from the cache", async () => {
    const server = await serve(leaning);
    const file = write(
      "in.csv",
      `text\n${Array.from({ length: 10 }, (_, row) => `${row} leans red by 0.75`).join("\n")}`,
    );
    const args = [
      "score",
      file,
      "--labels",
      "red,green,blue",
      "--cache-dir",
      scratch(),
      "-o",
      "out.csv",
      "--json",
      ...server.flags,
    ];
    expect(await cli([...args, "--max-cost", "1"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("needs --price"),
    });
    expect(JSON.parse((await cli([...args, "--dry-run"])).stdout).cost).toBe(null);
    const priced = [...args, "--price", "0,10000"];
    expect(JSON.parse((await cli([...priced, "--dry-run"])).stdout).cost).toBe(1.2);
    expect(await cli([...priced, "--max-cost", "$0.31"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--max-cost"),
    });
    expect(server.requests).toHaveLength(8);
    expect(JSON.parse((await cli([...priced, "--max-cost", "0.6"])).stdout)).toMatchObject({
      cost: 0.44,
      cachedCalls: 8,
    });
  });

  test("on the command line, the total has the calls of failed rows, and a failed command says what it spent", async () => {
    const server = await serve((body) => (server.requests.length === 3 ? refusing(400, "No") : leaning(body)));
    const flags = ["--labels", "red,green,blue", "--price", "0,10000", "--concurrency", "1", ...server.flags];
    const input = "text\nOne leans red by 0.75\nTwo leans red by 0.75\n";
    expect((await cli(["score", "-", ...flags], { input })).stderr).toMatch(/1 failed: 5 calls, .*\$0\.10\./);
    const { stderr } = await cli(["ask", "Six leans red by 0.75", ...flags, "--max-cost", "0.18"]);
    expect(stderr).toMatch(/Stopped after 2 calls, .*\$0\.040\./);
  });

  test("of calls counts only those that were answered", async () => {
    const server = await serve((body) => (JSON.stringify(body).includes("bad") ? refusing(400, "No") : leaning(body)));
    const input = "text\nbad one\nbad two\nThis leans red by 0.75\n";
    const flags = ["--labels", "red,green,blue", "--max-calls", "3", "--concurrency", "1", ...server.flags];
    expect((await cli(["score", "-", ...flags], { input })).stdout).toContain('"confidence":0.75');
  });
});
