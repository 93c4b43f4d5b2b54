import { setTimeout as sleep } from "node:timers/promises";
import { createAnthropic } from "@ai-sdk/anthropic";
import { expect, test } from "vitest";
import { aiSdkModel } from "../../src/ai-sdk.js";
import { openaiCompatible, score } from "../../src/index.js";
import { withSpending } from "../../src/models/spending.js";
import { serve } from "../support/serve-for-test.js";
import { completion } from "../support/server.js";
import { WIRE } from "../support/three-apis.js";

const price = { input: 10, output: 10 };
const TEXT = "Answer: 4\nConfidence: 80%";

/** A server that keeps its own bill. `use` gives the tokens of a call, in and out, or nothing to turn it away. */
async function billing(use) {
  const state = { bill: 0, calls: 0, active: 0, mostActive: 0 };
  const { url } = await serve(async (body, { request }) => {
    const [input, output] = use(body, state.calls++) ?? [];
    if (!input) return { status: 400, json: { error: { message: "No" } } };
    state.bill += (input + output) / 1e5;
    state.mostActive = Math.max(state.mostActive, ++state.active);
    await sleep(5);
    state.active--;
    return request.url.endsWith("/messages")
      ? WIRE.messages.whole({ text: TEXT, usage: { input_tokens: input, output_tokens: output } })
      : { ...completion(TEXT), usage: { prompt_tokens: input, completion_tokens: 9, total_tokens: input + output } };
  });
  return { state, baseURL: url };
}

async function scoreAll(model, maxCost) {
  const rows = Array.from(
    { length: 24 },
    (_, row) => `How many in ${row}? ${"Count them. ".repeat(row < 2 ? 300 : 0)}`,
  );
  const warnings = new Set();
  try {
    for await (const { result } of score(rows, {
      model,
      price,
      maxCost,
      type: "number",
      method: { read: "stated", n: 1 },
    }))
      for (const { code } of result?.warnings ?? []) warnings.add(code);
  } catch (error) {
    expect(error.code).toBe("limit");
  }
  return [...warnings];
}

test("a budget for thinking is set aside too, through Messages and through the AI SDK", async () => {
  const { state, baseURL } = await billing(({ max_tokens: limit }) => [20, limit]);
  const thinking = { type: "enabled", budget_tokens: 8000 };
  const request = { messages: [{ role: "user", content: "Hi" }], temperature: 1, maxTokens: 50, sample: 0 };
  const providerOptions = { anthropic: { thinking: { type: "enabled", budgetTokens: 8000 } } };
  for (const [model, carried] of [
    [openaiCompatible({ model: "m", baseURL, api: "messages" }), { api: "messages", answer: { thinking } }],
    [aiSdkModel(createAnthropic({ baseURL, apiKey: "k" })("claude-sonnet-4-5"), { providerOptions })],
  ]) {
    const send = async (maxCost) => {
      state.bill = 0;
      const paid = (await withSpending({ model, price, maxCost })).model;
      await Promise.allSettled([0, 1, 2, 3].map((seed) => paid.generate([{ ...request, seed, carried }])));
      return state.bill;
    };
    expect([await send(0.05), await send(0.2)]).toEqual([0, expect.closeTo((2 * 8070) / 1e5, 9)]);
  }
});

test.each([
  ["is known to reason past its limit", "grok-4", (call) => (call === 0 ? 20 : 6000)],
  ["is seen to", "unheard-of", (call) => 5000 + (call % 3) * 2000],
])("a model that %s gets one call at a time, and the user is told", async (_, model, thought) => {
  const { state, baseURL } = await billing((_, call) => [30, thought(call)]);
  expect(await scoreAll(openaiCompatible({ model, baseURL }), 0.7)).toEqual(["unlimited-reasoning"]);
  expect(state.mostActive).toBe(1);
  expect(state.bill).toBeLessThanOrEqual(0.7);
  expect(state.bill).toBeGreaterThan(0.4);
});

test("a budget that covers a whole context for each call lets them go together", async () => {
  const { state, baseURL } = await billing(() => [30, 6000]);
  await scoreAll(openaiCompatible({ model: "grok-4", baseURL }), 1000);
  expect([state.calls, state.mostActive > 1]).toEqual([24, true]);
});

test.each([
  ["larger than any of the user's", () => [20_000, 9], 1],
  ["after a first call that is refused", (_, call) => call > 0 && [20_000, 9], 1],
  [
    "that a long first row could hide",
    ({ messages }) => [2500 + Math.ceil(messages.at(-1).content.length / 4), 9],
    0.2,
  ],
])("a gateway's own prompt, %s, stays within the budget", async (_, use, maxCost) => {
  const { state, baseURL } = await billing((body, call) => use(body, call) || undefined);
  await scoreAll(openaiCompatible({ model: "m", baseURL }), maxCost);
  expect(state.bill).toBeLessThanOrEqual(maxCost);
  expect(state.bill).toBeGreaterThan(maxCost / 2);
});
