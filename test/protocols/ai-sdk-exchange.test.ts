import { createOpenAI } from "@ai-sdk/openai";
import { generateText, wrapLanguageModel } from "ai";
import { expect, test } from "vitest";
import { confidence } from "../../src/ai-sdk.js";
import { provider, TWO_OF_THREE } from "../support/three-apis.js";
import { CAPITAL } from "../support/upstream.js";

const STATED = { method: { read: "stated" } };

test("variants get a call's headers, but for its key against repeats, and no result shows them", async () => {
  const upstream = await provider("Paris", TWO_OF_THREE);
  const model = createOpenAI({ baseURL: upstream.url, apiKey: "test-key" }).chat("gpt-4o-mini");
  const { providerMetadata } = await generateText({
    model: wrapLanguageModel({ model, middleware: confidence(STATED) }),
    prompt: CAPITAL,
    headers: { "X-Tenant": "secret-1", "Idempotency-Key": "once" },
  });
  const seen = upstream.added().map(({ headers }) => [headers["x-tenant"], headers["idempotency-key"]]);
  expect(seen).toEqual(Array(3).fill(["secret-1", undefined]));
  expect(JSON.stringify(providerMetadata)).not.toContain("secret-1");
});

/** The score of a call to a model with the interface of the AI SDK 7, and the calls of its variants. */
async function rated(params, parts = [], finishReason = { unified: "stop" }) {
  const calls = [];
  const usage = { inputTokens: {}, outputTokens: {} };
  const reply = (text) => ({ content: [{ type: "text", text }], finishReason, usage });
  const isJudging = ({ prompt }) => JSON.stringify(prompt).includes("First answer");
  const doGenerate = async (call) => reply(isJudging(call) ? "No" : TWO_OF_THREE[calls.push(call) - 1]);
  const { providerMetadata } = await confidence(STATED).wrapGenerate({
    model: { specificationVersion: "v4", provider: "anthropic.messages", modelId: "m", doGenerate },
    params: { prompt: [{ role: "user", content: [...parts, { type: "text", text: CAPITAL }] }], ...params },
    doGenerate: async () => reply("Paris"),
  });
  return { ...providerMetadata.howsure, calls };
}

test("variants reason as much as the call did", async () => {
  const { calls } = await rated({ reasoning: "high" });
  expect(calls.map(({ reasoning, providerOptions }) => [reasoning, providerOptions])).toEqual(
    Array(3).fill(["high", {}]),
  );
});

test("no variant opens a thread, and a thread that holds earlier turns gives no score", async () => {
  const withThread = (thread) => rated({ providerOptions: { anthropic: { thread, effort: "low" } } });
  const { confidence: score, calls } = await withThread({ type: "create" });
  expect([score, calls[0].providerOptions]).toEqual([0.5, { anthropic: { effort: "low" } }]);
  expect(await withThread({ type: "continue", previousMessageId: "m1" })).toMatchObject({
    code: "unsupported",
    calls: [],
  });
});

test("a file by reference and a file of text reach the variants", async () => {
  const file = (mediaType, data) => ({ type: "file", mediaType, data });
  const { calls } = await rated({}, [
    file("application/pdf", { type: "reference", reference: { openai: "file-1", anthropic: "file_2" } }),
    file("text/plain", { type: "text", text: "An atlas." }),
  ]);
  expect(calls[0].prompt.at(-1).content).toMatchObject([
    file("application/pdf", { type: "reference", reference: { anthropic: "file_2" } }),
    { text: expect.stringContaining("An atlas.") },
  ]);
});

test("a reply that ends with a provider's own word for stop is scored", async () => {
  expect((await rated({}, [], { unified: "other", raw: "eos" })).confidence).toBe(0.5);
});

test("a part that only the provider can read gives no score", async () => {
  expect((await rated({}, [{ type: "custom", kind: "openai.compaction" }])).error).toMatch(/openai.compaction/);
});
