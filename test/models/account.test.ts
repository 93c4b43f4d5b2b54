import fc from "fast-check";
import { expect, test } from "vitest";
import { ask, openaiCompatible, score } from "../../src/index.js";
import { Account } from "../../src/models/account.js";
import { withSpending } from "../../src/models/spending.js";
import { openCache, withBatch } from "../../src/node.js";
import { scratch } from "../support/files.js";
import { completion } from "../support/server.js";

const PRICE = { input: 100, output: 400 };
const FATES = [
  "reply",
  "reply",
  "reply",
  "silence",
  "dropped",
  "unfinished",
  "blank",
  "thinks",
  "gateway",
  "busy",
  "refused",
];

/** A provider, in place of `fetch`. It keeps its own bill, and charges for all that it begins to work on. */
function provider(plan, bytesPerToken) {
  const state = { bill: 0, sent: 0 };
  const [files, batches] = [[], []];
  function work(body, share) {
    const { fate, length } = plan[state.sent++ % plan.length];
    const error = (status) => ({ status, body: { error: { message: "No" } } });
    if (fate === "busy" || fate === "refused") return error(fate === "busy" ? 503 : 400);
    const { n = 1, max_tokens: limit, messages } = body;
    const bytes = Buffer.byteLength(messages.map(({ content }) => content).join(""));
    const usage = {
      prompt_tokens: Math.ceil(bytes / bytesPerToken) + 7,
      completion_tokens: n * Math.ceil(limit * length),
    };
    if (share < 1 && ["silence", "dropped", "gateway"].includes(fate)) return error(500);
    state.bill += ((usage.prompt_tokens * PRICE.input + usage.completion_tokens * PRICE.output) * share) / 1e6;
    if (fate === "gateway") return error(504);
    const choices = Array.from({ length: n }, (_, index) => {
      const text = fate === "blank" || fate === "thinks" ? "" : `Answer: ${index % 2}\nConfidence: 80%`;
      return completion({ text, finish: { unfinished: "abort", thinks: "length" }[fate] }).choices[0];
    });
    return { fate, status: 200, body: { choices, usage } };
  }
  async function fetch({ pathname: path }, { body }) {
    if (path === "/files") return Response.json({ id: String(files.push(await body.get("file").text()) - 1) });
    if (path.endsWith("/content")) return new Response(batches[path.split("/")[2]]);
    if (path === "/batches") {
      const lines = files[JSON.parse(body).input_file_id].trim().split("\n").map(JSON.parse);
      const results = lines.map(({ custom_id, body }) => {
        const done = work(body, 0.5);
        return JSON.stringify({ custom_id, response: { status_code: done.status, body: done.body } });
      });
      return Response.json({ id: String(batches.push(results.join("\n")) - 1) });
    }
    const id = /batches\/(\d+)/.exec(path)?.[1];
    if (id) return Response.json({ id, status: "completed", output_file_id: id });
    const done = work(JSON.parse(body), 1);
    if (done.fate === "dropped") throw new Error("ECONNRESET");
    return done.fate === "silence" ? new Promise(() => {}) : Response.json(done.body, { status: done.status });
  }
  const settings = { timeoutMs: 25, retries: 0, reasoningTokens: 300, price: PRICE };
  return {
    state,
    model: (more = {}) => openaiCompatible({ model: "m", baseURL: "http://127.0.0.1", fetch, ...settings, ...more }),
  };
}

const runs = fc.record({
  plan: fc.array(
    fc.record({
      fate: fc.oneof(fc.constant("reply"), fc.constantFrom(...FATES)),
      length: fc.constantFrom(0.01, 0.3, 1),
    }),
    {
      minLength: 5,
      maxLength: 30,
    },
  ),
  bytesPerToken: fc.constantFrom(1, 4),
  maxCost: fc.constantFrom(0.5, 1, 2, 5, 10, 20),
  read: fc.constantFrom("stated", "vote"),
  inBatches: fc.boolean(),
  cancelAfter: fc.option(fc.integer({ min: 1, max: 12 }), { freq: 2 }),
});

test("the provider's bill never passes the budget, and the reported total is never below the bill", async () => {
  const seen = { stopped: 0, lost: 0, rows: 0 };
  const check = async ({ plan, bytesPerToken, maxCost, read, inBatches, cancelAfter }) => {
    const { state, model } = provider(plan, bytesPerToken);
    const [cache, account, stop] = [await openCache(scratch()), new Account(maxCost), new AbortController()];
    const cancel = setInterval(() => cancelAfter && state.sent >= cancelAfter && stop.abort());
    const paid = await withSpending(
      { model: inBatches ? withBatch(model(), cache, { pauseMs: 1 }) : model() },
      account,
    );
    const rows = Array.from({ length: 8 }, (_, row) => `How many in ${row}? ${"Größe 数 ".repeat(row * 5)}`);
    try {
      for await (const row of score(rows, { ...paid, type: "number", method: { read }, signal: stop.signal }))
        if (row.result) seen.rows++;
    } catch (error) {
      if (!stop.signal.aborted) expect(error.code).toBe("limit");
      if (error.message.includes("budget")) seen.stopped++;
    }
    clearInterval(cancel);
    const { cost, lostCalls } = account.spent();
    cache.close();
    seen.lost += lostCalls;
    expect(cost).toBeGreaterThanOrEqual(state.bill - 1e-9);
    expect(cost).toBeLessThanOrEqual(maxCost + 1e-8);
    if (lostCalls === 0) expect(cost).toBeCloseTo(state.bill, 9);
  };
  await fc.assert(fc.asyncProperty(runs, check), {
    seed: 1,
    numRuns: 40,
    endOnFailure: true,
  });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(5);
}, 120_000);

test("a result's own cost includes a try that timed out, at the most that it may have cost", async () => {
  const { state, model } = provider(
    [{ fate: "silence", length: 1 }, ...Array(9).fill({ fate: "reply", length: 0.01 })],
    1,
  );
  const { usage } = await ask({
    question: "How many?",
    type: "number",
    model: model({ retries: 1 }),
    method: { read: "stated" },
  });
  expect(usage.cost).toBeGreaterThan(state.bill);
  expect(usage.cost).toBeLessThan(state.bill * 1.25);
});
