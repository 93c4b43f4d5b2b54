import { setTimeout as sleep } from "node:timers/promises";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { describe, expect, test } from "vitest";
import { aiSdkModel, ask, openaiCompatible } from "../../../src/index.js";
import { findServer } from "../../../src/models/remote/providers.js";
import { codes, stating } from "../../support/models.js";
import { cli, freePort } from "../../support/programs.js";
import { serveApis } from "../../support/provider.js";
import { serve } from "../../support/serve-for-test.js";
import { completion, leaning, promptOf, refusing } from "../../support/server.js";

const ITEM = { question: "This leans red by 0.75", choices: ["red", "green", "blue"] };
const KEY = "sk-test-0123456789";
const client = (server, options = {}) =>
  openaiCompatible({ model: "test", baseURL: server.url, apiKey: KEY, ...options });
const askAt = (server, options = {}, more = {}) => ask({ ...ITEM, model: client(server, options), ...more });

test("it asks for untrimmed samples with log-probabilities, and reports usage and the served model", async () => {
  const server = await serve(leaning);
  expect(await askAt(server)).toMatchObject({
    answer: "red",
    confidence: 0.75,
    usage: { calls: 3, inputTokens: 30, reusedInputTokens: 12, outputTokens: 6 },
    model: { id: `test@${server.url}`, servedBy: ["served-1"] },
  });
  expect(server.requests[0]).toMatchObject({
    url: "/v1/chat/completions",
    headers: { authorization: `Bearer ${KEY}` },
    body: {
      model: "test",
      logprobs: true,
      top_logprobs: 20,
      temperature: 1,
      top_p: 1,
      top_k: -1,
      min_p: 0,
      max_tokens: 16,
    },
  });
});

describe("it learns what a model offers, once", () => {
  test.each([
    [
      "max_tokens",
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      { max_completion_tokens: 16 },
    ],
    ["top_k", "Unrecognized request arguments supplied: min_p, top_k", { logprobs: true }],
    ["top_k", "Extra inputs are not permitted", { logprobs: true }],
    ["seed", 'Invalid JSON payload received. Unknown name "seed": Cannot find field.', { logprobs: true }],
    ["temperature", "Unsupported value: 'temperature' does not support 0.7 with this model.", { logprobs: true }],
  ])("that %s is refused: %s", async (field, message, sent) => {
    const server = await serve((body) => (field in body ? refusing(400, message) : leaning(body)));
    const model = client(server);
    for (const question of [ITEM.question, `${ITEM.question}!`])
      expect((await ask({ ...ITEM, question, model })).confidence).toBe(0.75);
    expect(server.requests).toHaveLength(7);
    expect(server.requests.at(-1).body).toMatchObject(sent);
  });

  test("the limit on alternatives", async () => {
    const message = "Invalid value for 'top_logprobs': must be less than or equal to 5.";
    const server = await serve((body) => (body.top_logprobs > 5 ? refusing(400, message) : leaning(body)));
    expect((await askAt(server)).method.read).toBe("letters");
    expect(server.requests.map(({ body }) => body.top_logprobs)).toEqual([20, 5, 5, 5]);
  });

  test.each([
    ["refused", (body) => (body.logprobs ? refusing(400, "Logprobs is not enabled for this model") : leaning(body))],
    ["forbidden", (body) => (body.logprobs ? refusing(403, "You are not allowed to request logprobs") : leaning(body))],
    ["null", (body) => leaning({ ...body, logprobs: false })],
  ])("that log-probabilities are %s", async (_, script) => {
    const server = await serve(script);
    const result = await askAt(server);
    // The trial, two replies, and two requests for the confidence that the script never gives.
    expect(result).toMatchObject({ answer: "red", confidence: 0.5, method: { read: "stated" }, usage: { calls: 5 } });
    expect(codes(result)).toEqual(["no-confidence"]);
    await expect(askAt(server, {}, { method: "cape" })).rejects.toThrow(/returned no log-probabilities/);
  });

  test("that it reasons first, and needs room for that", async () => {
    const server = await serve((body) => {
      const reply = body.max_tokens < 500 ? completion({ text: "", finish: "length" }) : leaning(body);
      return { ...reply, usage: { ...reply.usage, completion_tokens_details: { reasoning_tokens: 16 } } };
    });
    expect((await askAt(server, { reasoningEffort: "low" })).confidence).toBe(0.75);
    expect(server.requests.map(({ body }) => [body.max_tokens, body.reasoning_effort])).toEqual([
      [16, "low"],
      ...Array(3).fill([8208, "low"]),
    ]);
  });
});

describe("failures", () => {
  test.each([
    [refusing(401, `Incorrect API key provided: ${KEY}`), "model-unavailable", /\[key\].*Check the key/],
    [refusing(429, "You exceeded your quota", { code: "insufficient_quota" }), "model-unavailable", /quota or credit/],
    [
      refusing(429, "Quota exceeded", { details: [{ quotaId: "GenerateRequestsPerDayPerProject" }] }),
      "model-unavailable",
      /quota or credit/,
    ],
    [{ json: { error: { code: 402, message: "No credit" } } }, "model-unavailable", /quota or credit/],
    [refusing(403, "Your account has been flagged"), "model-unavailable", /Check the key/],
    [refusing(503, "Down", {}, { "retry-after": "86400" }), "model-unavailable", /over 15 minutes/],
    [refusing(404, "No such model"), "model-unavailable", /model's name/],
    [{ status: 307, headers: { location: "/elsewhere" }, json: {} }, "model-unavailable", /base URL/],
    [refusing(400, "This model's maximum context length is 8192 tokens."), "call-failed", /maximum context length/],
  ])("%j is not retried", async (reply, code, message) => {
    const server = await serve(() => reply);
    const error = await askAt(server, {}, { method: "single" }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(JSON.stringify([error.message, error.cause.message, error.cause.details])).not.toContain(KEY);
    expect(server.requests).toHaveLength(1);
  });

  test("a fault that never clears fails the question", async () => {
    const server = await serve(() => refusing(500, "Oops"));
    await expect(askAt(server, { retries: 2 }, { method: "single" })).rejects.toThrow(/status 500: Oops/);
    expect(server.requests).toHaveLength(3);
  });

  test.each([
    { text: "A", finish: "abort" },
    { text: null, finish: null },
  ])("a reply that the server gave up on is a failure: %j", async (reply) => {
    await expect(askAt(await serve(() => completion(reply)), { retries: 0 })).rejects.toThrow(/not finished/);
  });

  test("a key in the query stays out of errors", async () => {
    const server = await serve((_, { request }) => refusing(404, `No route ${request.url}`));
    await expect(askAt({ url: `${server.url}?api_key=query-secret` })).rejects.toThrow("api_key=[key]");
  });

  test("a server that isn't there is reported without the full round of retries", async () => {
    await expect(askAt({ url: `http://127.0.0.1:${await freePort()}` })).rejects.toMatchObject({
      code: "model-unavailable",
      message: expect.stringContaining("ECONNREFUSED"),
    });
  });

  test.each([
    refusing(400, "Filtered", { code: "content_filter" }),
    completion({ text: null, finish: "content_filter" }),
  ])("a filtered call is a reply without an answer", async (reply) => {
    expect(await askAt(await serve(() => reply))).toMatchObject({
      answer: null,
      confidence: 0,
      evidence: [{ problem: "refusal" }, {}, {}],
    });
  });

  test("no call is made before Retry-After has passed", async () => {
    const times = [];
    const server = await serve((body) =>
      times.push(Date.now()) === 1 ? refusing(429, "Slow down", {}, { "retry-after": "1" }) : leaning(body),
    );
    expect((await askAt(server)).confidence).toBe(0.75);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(990);
  });

  test("calls in flight stay within the bound, and a rate limit lowers it", async () => {
    const seen = { active: 0, most: 0, refused: 0, allowed: Infinity };
    const server = await serve(async (body) => {
      if (seen.active >= seen.allowed && ++seen.refused) return refusing(429, "Too many");
      seen.most = Math.max(seen.most, ++seen.active);
      await sleep(20);
      seen.active--;
      return leaning(body);
    });
    await askAt(server, { concurrency: 4 }, { n: 30 });
    expect(seen.most).toBe(4);
    seen.allowed = 2;
    expect((await askAt(server, { concurrency: 16 }, { n: 60 })).confidence).toBe(0.75);
    expect(seen.refused).toBeLessThan(120);
  });
});

describe("the text reader", () => {
  const method = { name: "single", read: "text" };

  test("scores a prompt's tokens by vLLM's protocol", async () => {
    const chances = { red: [-0.5, -0.5], green: [-1.5, -0.5], blue: [-1, -1] };
    const server = await serve((body) => {
      const label = promptOf(body).replace("Answer: ", "");
      const positions = [
        [7, -3],
        [label.length, chances[label][0]],
        [2, chances[label][1]],
      ];
      return {
        ...completion(""),
        prompt_logprobs: [null, ...positions.map(([id, logprob]) => ({ [id]: { logprob, rank: 1 } }))],
      };
    });
    const result = await askAt(server, {}, { method });
    expect(result.confidence).toBeCloseTo(1 / (1 + 2 / Math.E), 9);
    expect(result.usage.calls).toBe(3);
    expect(server.requests[0].body).toMatchObject({
      prompt_logprobs: 0,
      add_generation_prompt: false,
      continue_final_message: false,
    });
  });

  test("fails with the reason on a server that ignores it", async () => {
    await expect(askAt(await serve(() => completion("x")), {}, { method })).rejects.toMatchObject({
      code: "unsupported",
      message: expect.stringContaining("prompt_logprobs"),
    });
  });
});

describe("providers", () => {
  const env = {
    OPENAI_API_KEY: "key-openai",
    ANTHROPIC_API_KEY: "key-anthropic",
    GEMINI_API_KEY: "key-google",
    OPENROUTER_API_KEY: "key-openrouter",
    HOWSURE_API_KEY: "key-own",
  };

  test.each([
    ["openai:a", "a", "Bearer key-openai"],
    ["google:a", "a", "Bearer key-google"],
    ["openrouter:a/b:free", "a/b:free", "Bearer key-openrouter"],
    ["ollama:qwen:7b", "qwen:7b", undefined],
    ["lmstudio:a", "a", undefined],
    ["qwen:7b", "qwen:7b", "Bearer key-own"],
  ])("%s gets only its own key", async (name, model, authorization) => {
    const server = await serve(leaning);
    const { status, stdout } = await cli(
      ["ask", ITEM.question, "--labels", "red,blue", "--model", name, "--base-url", server.url, "--json"],
      { env },
    );
    expect([status, server.requests[0].body.model, server.requests[0].headers.authorization]).toEqual([
      0,
      model,
      authorization,
    ]);
    expect(stdout).not.toContain("key-");
  });

  test.each([
    [["anthropic:a"], "/v1/messages", { "x-api-key": "key-anthropic", "anthropic-version": "2023-06-01" }],
    [["anthropic:a", "--api", "chat"], "/v1/chat/completions", { authorization: "Bearer key-anthropic" }],
    [["openai:a", "--api", "responses"], "/v1/responses", { authorization: "Bearer key-openai" }],
    [["a", "--api", "messages", "--panel", "b"], "/v1/messages", { "x-api-key": "key-own" }],
  ])("--model %j goes to %s", async (flags, url, headers) => {
    const server = await serveApis((prompt) => stating(prompt, "red", 80));
    const { stdout } = await cli(
      ["ask", "Which?", "--labels", "red,blue", "--model", ...flags, "--base-url", server.url, "--json"],
      { env },
    );
    expect(JSON.parse(stdout)).toMatchObject({ answer: "red", method: { read: "stated" } });
    for (const request of server.requests) expect(request).toMatchObject({ url, headers });
  });

  test("a missing key is named", () => {
    expect(() => findServer("anthropic:a", undefined, {})).toThrow("Set ANTHROPIC_API_KEY");
  });

  test("Azure gets its header and its query, which stays out of the model's name", async () => {
    const server = await serve(leaning);
    const { model } = await askAt({ url: `${server.url}/openai/deployments/mine/?api-version=2024-10-21` });
    expect(server.requests[0]).toMatchObject({
      url: "/v1/openai/deployments/mine/chat/completions?api-version=2024-10-21",
      headers: { "api-key": KEY },
    });
    expect(model.id).not.toContain("api-version");
  });
});

describe("AI SDK models", () => {
  test.each([
    ["OpenAI's", (baseURL) => createOpenAI({ baseURL, apiKey: KEY }).chat("gpt-4o-mini")],
    ["the compatible", (baseURL) => createOpenAICompatible({ baseURL, name: "local" })("test")],
  ])("%s provider gives log-probabilities, and is retried", async (_, make) => {
    const server = await serve((body) => (server.requests.length === 1 ? refusing(503, "Busy") : leaning(body)));
    expect(await ask({ ...ITEM, model: aiSdkModel(make(server.url)) })).toMatchObject({
      confidence: 0.75,
      method: { read: "letters" },
      usage: { calls: 3, inputTokens: 30 },
    });
  });

  test("a bad key stops it", async () => {
    const server = await serve(() => refusing(401, "Bad key"));
    const model = aiSdkModel(createOpenAI({ baseURL: server.url, apiKey: KEY }).chat("gpt-4o-mini"));
    await expect(ask({ ...ITEM, model })).rejects.toMatchObject({ code: "model-unavailable" });
  });
});

describe("samples of one prompt", () => {
  const withChoices = (texts) => ({
    ...completion(""),
    choices: texts.map((text, index) => ({ ...completion(text).choices[0], index })),
  });
  const sample = (model, row) =>
    ask({ question: `Row ${row}?`, type: "number", model, method: { name: "sampling", reasoning: false } });
  async function askThree(script) {
    const server = await serve(script);
    const model = client(server);
    const results = [await sample(model, 1), await sample(model, 2), await sample(model, 3)];
    return { last: results[2], sent: server.requests.map(({ body }) => body) };
  }

  test("go in one request once the server has shown that it honours n", async () => {
    const { last, sent } = await askThree(({ n = 1 }) => withChoices(["7", "8", "7", "7", "9"].slice(0, n)));
    expect(sent.map(({ n }) => n).filter(Boolean)).toEqual([2, 5]);
    expect(sent).toHaveLength(11);
    expect(sent.at(-1)).not.toHaveProperty("seed");
    expect(last).toMatchObject({ answer: 7, confidence: 0.6, usage: { calls: 5, inputTokens: 10 } });
  });

  test.each([
    ["ignores it", () => undefined, 1],
    ["refuses it without naming it", ({ n }) => n && refusing(400, "Extra inputs are not permitted"), 1],
    ["fails on it", ({ n }) => n && refusing(500, "n cannot be greater than the number of slots"), 1],
    ["repeats one sample", ({ n, seed }) => n && withChoices(new Array(n).fill(String(seed))), 2],
  ])("stay separate and untrimmed where the server %s", async (_, script, probes) => {
    const { last, sent } = await askThree((body) => script(body) ?? completion(String(body.seed)));
    expect(sent.filter(({ n }) => n).map(({ n }) => n)).toEqual(new Array(probes).fill(2));
    expect(sent.at(-1)).toMatchObject({ top_k: -1, min_p: 0 });
    expect(last.confidence).toBe(0.2);
  });

  test("a reasoning model's cut-off replies count against it, and get no second draw", async () => {
    const { last } = await askThree(({ n = 1 }) => {
      const body = withChoices(["7", "8", "7", "7", "7"].slice(0, n).map((text) => `<think>Hm.</think>${text}`));
      for (const choice of body.choices.slice(3))
        Object.assign(choice, completion({ text: "<think>Hm", finish: "length" }).choices[0]);
      return body;
    });
    expect(last).toMatchObject({ confidence: 0.4, unanswered: 0.4 });
  });

  test("replies that don't fit in the time together are asked for apart", async () => {
    const server = await serve(({ n = 1 }) => (n > 2 ? undefined : withChoices(["7", "8"].slice(0, n))));
    const model = client(server, { timeoutMs: 1000 });
    for (const row of [1, 2]) await sample(model, row);
    expect(await sample(model, 3)).toMatchObject({ answer: 7, usage: { calls: 5 } });
    expect(server.requests.filter(({ body }) => body.n === 5)).toHaveLength(1);
  });

  test("a reply that the server left out is asked for again, and never counted", async () => {
    const { last } = await askThree(({ n = 1 }) => withChoices(n === 1 ? ["9"] : ["7", "8"]));
    expect(last).toMatchObject({ answer: 9, confidence: 0.6, unanswered: 0 });
  });
});
