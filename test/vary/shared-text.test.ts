import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect, test } from "vitest";
import { aiSdkModel, ask, openaiCompatible, score } from "../../src/index.js";
import { sum } from "../../src/util/lists.js";
import { fixture, read } from "../support/files.js";
import { byWeights, scripted, shownChoices, stating } from "../support/models.js";
import { serveBilling } from "../support/provider.js";
import { serve } from "../support/serve-for-test.js";
import { leaning, refusing } from "../support/server.js";
import { APIS, partsOf, wholePrompt } from "../support/wire.js";

/** 5,000 tokens. */
const LONG = "The parcel was late. ".repeat(952).trim();
const ITEM = { question: "Which colour is the parcel?", choices: ["red", "green", "blue"] };
const EXAMPLES = Array.from({ length: 20 }, (_, index) => ({
  question: `${index}. ${LONG.slice(0, 980)}`,
  answer: ITEM.choices[index % 3],
}));
const PLACES = {
  context: { context: LONG },
  question: { question: LONG },
  "text to classify": { question: LONG, instruction: "Which colour is it?" },
  instruction: { instruction: LONG },
  examples: { examples: EXAMPLES, method: { shots: 20 } },
  "system prompt": {
    question: undefined,
    messages: [
      { role: "system", content: LONG },
      { role: "user", content: ITEM.question },
    ],
  },
  "earlier answer": {
    question: undefined,
    messages: [
      { role: "user", content: "Tell me." },
      { role: "assistant", content: LONG },
      { role: "user", content: ITEM.question },
    ],
  },
};

/** Its stated answers differ, so that auto needs its second round. */
function wavering() {
  let calls = 0;
  return (prompt) =>
    prompt.includes("Confidence")
      ? stating(prompt, calls++ === 1 ? "blue" : "red", 80)
      : byWeights(prompt, { red: 2, green: 1, blue: 1 });
}

const direct = (api, more) => (baseURL) => openaiCompatible({ model: "test", baseURL, api, ...more });
const CLIENTS = {
  ...Object.fromEntries(APIS.map((api) => [api, direct(api)])),
  "the AI SDK's OpenAI": (baseURL) => aiSdkModel(createOpenAI({ baseURL, apiKey: "key" })("gpt-4.1")),
  "the AI SDK's Anthropic": (baseURL) => aiSdkModel(createAnthropic({ baseURL, apiKey: "key" })("claude-test")),
};

/** What a question costs, over what its cheapest variant would cost alone and with no surcharge. */
async function costRatio(makeModel, input, rules) {
  const server = await serveBilling(wavering(), rules);
  const result = await ask({ ...ITEM, ...input, model: makeModel(server.url) });
  expect([result.answer, result.evidence.length, server.bills.length]).toEqual(["red", 3, 3]);
  const plain = Math.min(...server.bills.map(({ input, output }) => input + 5 * output));
  expect(Math.round(plain / 1000)).toBe(5);
  return sum(server.bills.map(({ cost }) => cost)) / plain;
}

describe.each(Object.entries(PLACES))("3 variants of 5,000 tokens in the %s", (_, input) => {
  test.each(Object.entries(CLIENTS))("cost at most 1.6 plain calls through %s", async (name, makeModel) => {
    for (const read of name.includes("Anthropic") ? ["stated"] : [undefined, "stated"]) {
      const ratio = await costRatio(makeModel, { ...input, method: { ...input.method, read } });
      expect(ratio).toBeLessThanOrEqual(1.6);
    }
  });

  test("and where OpenAI caches by itself and refuses the marks", async () => {
    const ratio = await costRatio(
      direct("chat"),
      { ...input, method: { ...input.method, read: "stated" } },
      "automatic",
    );
    expect(ratio).toBeLessThanOrEqual(1.6);
  });
});

test("a user's own templates keep their text, and are marked where they part", async () => {
  const templates = ["Notes:\n{context}\n{question}\n{choices}"];
  expect(await costRatio(direct("messages"), { context: LONG, method: { templates } })).toBeLessThanOrEqual(1.6);
  const model = scripted((prompt) => stating(prompt, "red", 80));
  await ask({ ...ITEM, context: LONG, model, method: { templates } });
  expect(model.requests[0].messages[0].content).toMatch(/^Notes:\nContext:\nThe parcel/);
});

test("structured answers and open questions write their context once", async () => {
  const schema = { type: "object", properties: { colour: { type: "string" } } };
  const reply = (prompt) =>
    prompt.includes("JSON")
      ? '{"colour":"red"}'
      : shownChoices(prompt).length > 1
        ? byWeights(prompt, { red: 1 })
        : "1. red";
  for (const more of [{ schema, method: { read: "stated", n: 3 } }, { type: "text" }]) {
    const server = await serveBilling(reply);
    await ask({ question: ITEM.question, context: LONG, ...more, model: direct("chat")(server.url) });
    expect(server.bills.length).toBeGreaterThan(2);
    expect(server.bills.map(({ read }) => read > 4990)).toEqual(server.bills.map((_, call) => call > 0));
  }
});

test("a judge of differing answers is not sent the whole of a long question", async () => {
  let calls = 0;
  const server = await serveBilling((prompt) =>
    prompt.includes("Yes or No") ? "No" : `Answer: ${calls++ === 1 ? "Near Lima" : "Lima"}\nConfidence: 80%`,
  );
  const { answer } = await ask({
    question: `${LONG} Where is it?`,
    type: "text",
    model: direct("messages")(server.url),
  });
  expect([answer, calls, wholePrompt(server.requests[2].body)]).toEqual([
    "Lima",
    3,
    expect.stringContaining("Where is it?\nFirst answer"),
  ]);
  expect(sum(server.bills.map(({ cost }) => cost)) / server.bills[0].input).toBeLessThanOrEqual(1.6);
});

test("the rows of a file write their shared instruction once, though they start together", async () => {
  const server = await serveBilling(wavering());
  const rows = ["a", "b", "c", "d"].map((name) => ({ ...ITEM, context: `Parcel ${name}. ${LONG.slice(0, 2000)}` }));
  for await (const { error } of score(rows, { model: direct("messages")(server.url), instruction: LONG }))
    expect(error).toBeUndefined();
  expect(server.bills.filter(({ written }) => written > 4000)).toHaveLength(1);
  expect(server.bills.filter(({ written }) => written > 0)).toHaveLength(4);
});

test.each(APIS)("nothing that is used once is written to the cache through %s", async (api) => {
  const server = await serveBilling(wavering());
  const [model, other] = ["one", "two"].map((name) => direct(api, { model: name })(server.url));
  for (const more of [
    { method: { n: 1 } },
    { method: { read: "stated" }, panel: [other] },
    { method: { read: "stated", stop: { agree: 1 } } },
  ])
    await ask({ ...ITEM, context: LONG, model, ...more });
  expect(server.bills.map(({ written }) => written)).toEqual([0, 0, 0, 0]);
});

test("writes are counted, and priced at the list price or at the user's", async () => {
  for (const [more, readShare] of [
    [{ model: "claude-sonnet-4-5" }, 0.1],
    [{ price: [3, 15] }, 1],
  ]) {
    const server = await serveBilling(wavering());
    const { usage } = await ask({ ...ITEM, context: LONG, model: direct("messages", more)(server.url) });
    const total = (name) => sum(server.bills.map((bill) => bill[name]));
    expect(usage).toMatchObject({ inputTokens: total("input"), reusedInputTokens: 2 * 5001, cacheWriteTokens: 5001 });
    const tokens = total("input") + 0.25 * 5001 - (1 - readShare) * 2 * 5001 + 5 * total("output");
    expect(usage.cost).toBeCloseTo((tokens * 3) / 1e6, 9);
  }
});

test("a short prompt is one plain text, and so is a long one under a profile of version 3", async () => {
  const { profile } = JSON.parse(read(fixture("3cd1d83/profile-choice-letters.json")));
  for (const more of [
    { ...ITEM, context: "It is red." },
    { question: LONG, profile },
  ]) {
    const server = await serveBilling(wavering());
    await ask({ ...more, model: direct("chat")(server.url) });
    for (const { body } of server.requests)
      expect(body.messages[0].content).toMatch(/^Answer the multiple-choice question/);
    expect("prompt_cache_options" in server.requests[0].body).toBe(more.question === LONG);
  }
});

test("the long text stands once in each prompt, and examples that go first name their option", async () => {
  const server = await serveBilling(wavering());
  await ask({
    ...ITEM,
    question: LONG,
    examples: EXAMPLES,
    method: { shots: 20, read: "stated" },
    model: direct("chat")(server.url),
  });
  const prompts = server.requests.map(({ body }) => wholePrompt(body));
  expect(new Set(prompts).size).toBe(3);
  for (const prompt of prompts) {
    expect(prompt.split(LONG)).toHaveLength(2);
    expect(prompt).toMatch(/^Solved examples:.*\nRight option: green\n.*\nInput:\nThe parcel.*\(the input above\)/s);
  }
});

test("a server that takes no parts gets plain text after one refusal", async () => {
  const server = await serve((body) =>
    Array.isArray(body.messages[0].content) ? refusing(400, "content must be a string") : leaning(body),
  );
  const result = await ask({
    ...ITEM,
    question: "This leans red by 0.75",
    context: LONG,
    model: direct("chat")(server.url),
  });
  expect([result.confidence, server.requests.map(({ body }) => partsOf(body).length)]).toEqual([0.75, [2, 1, 1, 1]]);
});
