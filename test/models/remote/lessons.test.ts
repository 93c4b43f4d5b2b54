import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect, test } from "vitest";
import { aiSdkModel, ask, openaiCompatible } from "../../../src/index.js";
import { codes } from "../../support/models.js";
import { serve } from "../../support/serve-for-test.js";
import { completion, leaning, promptOf, refusing } from "../../support/server.js";

const ITEM = { question: "This leans red by 0.75", choices: ["red", "green", "blue"] };
const client = (server, options) => openaiCompatible({ model: "test", baseURL: server.url, ...options });
const request = (content, more) => ({
  messages: [{ role: "user", content }],
  temperature: 1,
  maxTokens: 16,
  sample: 0,
  ...more,
});

describe("an error that quotes the prompt", () => {
  const QUOTING = {
    "as vLLM does": (text) =>
      refusing(400, `[{'type': 'value_error', 'msg': 'Bad value', 'input': ${JSON.stringify(text)}}]`),
    "as FastAPI does": (input) => ({ status: 422, json: { detail: [{ msg: "Bad value", input }] } }),
    "in its own words": (text) => refusing(400, `Can't use ${/Broken.*/.exec(text)}`),
  };

  test.each(Object.entries(QUOTING))("%s fails that row alone, and teaches nothing", async (_, quoting) => {
    const server = await serve((body) =>
      JSON.stringify(body).includes("Broken") ? quoting(promptOf(body)) : leaning(body),
    );
    const sdk = aiSdkModel(createOpenAI({ baseURL: server.url, apiKey: "key" }).chat("gpt-4.1"));
    for (const model of [client(server), sdk]) {
      for (const words of ["Invalid API key", "insufficient_quota", "logprob seed temperature top_p schema"])
        await expect(ask({ ...ITEM, question: `Broken: ${words}`, model })).rejects.toMatchObject({
          code: "call-failed",
        });
      expect(await ask({ ...ITEM, model })).toMatchObject({
        confidence: 0.75,
        method: { read: "letters" },
        warnings: [],
      });
      expect(server.requests.at(-1).body).toMatchObject({ temperature: 1, seed: expect.any(Number) });
    }
  });

  test("is not mistaken for Gemini's word on a bad key", async () => {
    const server = await serve(() => refusing(400, "API key not valid. Please pass a valid API key."));
    await expect(ask({ ...ITEM, model: client(server) })).rejects.toMatchObject({ code: "model-unavailable" });
  });
});

test("a refused schema goes without a format, with a warning, and other schemas keep theirs", async () => {
  const server = await serve((body) =>
    body.response_format?.json_schema.schema.title === "bad"
      ? refusing(400, "Invalid schema for response_format 'answer'")
      : completion("{}"),
  );
  const model = client(server);
  const warned = [];
  for (const title of ["bad", "good", "bad"])
    warned.push((await model.generate([request("Hi", { schema: { title } })]))[0].warnings?.[0].code);
  expect(warned).toEqual(["schema-refused", undefined, "schema-refused"]);
  expect(server.requests.map(({ body }) => body.response_format?.json_schema.schema.title)).toEqual([
    "bad",
    undefined,
    "good",
    undefined,
  ]);
});

describe("the room for reasoning", () => {
  const thinking = ({ max_tokens: limit }) =>
    completion(limit < 100 ? { text: "<think>Hm", finish: "length" } : "<think>Hm.</think>7");
  const limits = ({ requests }) => requests.map(({ body }) => body.max_tokens);

  test.each([
    [400, "This model's maximum context length is 4096 tokens. However, you requested 8250 tokens."],
    [413, "Request too large for model on tokens per minute (TPM): Limit 4096, Requested 8250"],
  ])("shrinks until it fits, after %i", async (status, message) => {
    const server = await serve((body) => (body.max_tokens > 4096 ? refusing(status, message) : thinking(body)));
    const model = client(server);
    for (const text of ["One", "Two"])
      expect(await model.generate([request(text)])).toMatchObject([{ finish: "stop" }]);
    expect(limits(server)).toEqual([16, 8208, 4112, 2064, 2064]);
  });

  test("stays whole for short prompts after a long one had less", async () => {
    const server = await serve((body) =>
      promptOf(body).length / 4 + body.max_tokens > 16_000 ? refusing(400, "Over the context length") : thinking(body),
    );
    const model = client(server);
    for (const text of ["x".repeat(40_000), "Two"]) await model.generate([request(text)]);
    expect(limits(server)).toEqual([16, 8208, 4112, 8208]);
  });

  test("can be set", async () => {
    const server = await serve(thinking);
    await client(server, { reasoningTokens: 500 }).generate([request("One")]);
    expect(limits(server)).toEqual([16, 516]);
  });
});

test("what a model refuses at one effort of reasoning is still sent at another", async () => {
  const server = await serve((body) =>
    body.reasoning_effort && body.logprobs ? refusing(400, "logprobs is not supported") : completion("A"),
  );
  const model = client(server);
  for (const answer of [{ reasoning_effort: "high" }, {}])
    await model.generate([request("Hi", { logprobs: 5, carried: { answer } })]);
  expect(server.requests.map(({ body }) => body.logprobs)).toEqual([true, undefined, true]);
});

describe("OpenRouter", () => {
  const wrapping = (message) =>
    refusing(400, "Provider returned error", { metadata: { raw: JSON.stringify({ error: { message } }) } });

  test("its upstream's complaint is learned from and shown", async () => {
    const server = await serve((body) => (body.logprobs ? wrapping("logprobs is not supported") : leaning(body)));
    expect((await ask({ ...ITEM, model: client(server) })).answer).toBe("red");
    await expect(ask({ ...ITEM, model: client(await serve(() => wrapping("No such region"))) })).rejects.toThrow(
      "Provider returned error: No such region",
    );
  });

  test("its daily cap stops the run at once, and says when it ends", async () => {
    const metadata = { headers: { "X-RateLimit-Reset": "1798761600000" } };
    const server = await serve(() => refusing(429, "Rate limit exceeded: free-models-per-day", { metadata }));
    await expect(ask({ ...ITEM, method: "single", model: client(server) })).rejects.toMatchObject({
      code: "model-unavailable",
      message: expect.stringContaining("resets at 2027-01-01 00:00 UTC"),
    });
    expect(server.requests).toHaveLength(1);
  });
});

test.each([
  ["a list of maps", (map) => [map]],
  ["one map", (map) => map],
])("Together's log-probabilities are read from %s", async (_, shape) => {
  const server = await serve((body) => {
    if (body.logprobs === true) return refusing(400, "logprobs must be an integer");
    const reply = leaning(body);
    const [{ token, logprob, top_logprobs: top }] = reply.choices[0].logprobs.content;
    const map = Object.fromEntries(top.map((one) => [one.token, one.logprob]));
    reply.choices[0].logprobs = { tokens: [token], token_logprobs: [logprob], top_logprobs: shape(map) };
    return reply;
  });
  const result = await ask({ ...ITEM, model: client(server) });
  expect([result.confidence, codes(result), server.requests.at(-1).body.logprobs]).toEqual([0.75, [], 20]);
});

test.each([
  ["word ".repeat(20_000), 2050, true],
  ["字".repeat(40_000), 4096, true],
  ["word ".repeat(20_000), 20_030, false],
  [`${" ".repeat(200)}-\n`.repeat(400), 1200, false],
])("a prompt that the server cut fails its row: %#", async (context, counted, isCut) => {
  const server = await serve((body) => ({ ...leaning(body), usage: { prompt_tokens: counted } }));
  const asking = ask({ ...ITEM, context, model: client(server) });
  if (isCut)
    await expect(asking).rejects.toMatchObject({ code: "call-failed", message: expect.stringContaining("num_ctx") });
  else expect((await asking).confidence).toBe(0.75);
});
