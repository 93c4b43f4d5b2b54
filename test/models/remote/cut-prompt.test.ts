import { createOpenAI } from "@ai-sdk/openai";
import { expect, test } from "vitest";
import { aiSdkModel } from "../../../src/ai-sdk.js";
import { ask, openaiCompatible } from "../../../src/index.js";
import { serve } from "../../support/serve-for-test.js";
import { leaning } from "../../support/server.js";
import { PNG } from "../../support/three-apis.js";
import { partsOf } from "../../support/wire.js";

/** Follows Ollama: each part is a message, the oldest go until the rest fits, and what is still too long is cut. */
async function ollama(context, mark = { system_fingerprint: "fp_ollama" }) {
  const size = (parts) => parts.reduce((total, { text }) => total + 3 + (text?.match(/\w+|\S/g).length ?? 768), 0);
  const server = await serve((body) => {
    const parts = partsOf(body);
    const from = (first) => parts.filter(({ role }, index) => index >= first || role === "system");
    let first = parts.length - 1;
    while (first > 0 && size(from(first - 1)) <= context) first--;
    const usage = { prompt_tokens: Math.min(context, size(from(first))), completion_tokens: 1 };
    return { ...leaning(body), ...mark, usage };
  });
  return { ...server, model: openaiCompatible({ model: "qwen", baseURL: server.url }) };
}

const words = (count) => "harbour ".repeat(count);
const ASKED = { question: "This leans red by 0.75", choices: ["red", "blue"] };
const history = (first, second) => ({
  question: undefined,
  messages: [
    { role: "user", content: words(first) },
    { role: "assistant", content: words(second) },
    { role: "user", content: ASKED.question },
  ],
});

test.each([
  ["a passage that is dropped whole", { context: words(6000) }],
  ["a passage that is barely too long", { context: words(4090) }],
  ["a question that loses a twentieth", { question: words(4300) + ASKED.question }],
  ["a conversation that loses its short first turn", history(300, 3900)],
  ["a picture that is dropped", { context: words(3500), attach: [PNG] }],
])("%s gets no score", async (_, more) => {
  const { model } = await ollama(4096);
  await expect(ask({ model, ...ASKED, ...more })).rejects.toThrow(/cut the prompt.*num_ctx/);
});

test("nor does it through the AI SDK", async () => {
  const model = aiSdkModel(createOpenAI({ baseURL: (await ollama(4096)).url, apiKey: "key" }).chat("qwen"));
  await expect(ask({ model, ...ASKED, ...history(300, 3900) })).rejects.toThrow(/cut the prompt/);
});

test("behind a gateway that hides Ollama's name, the count alone shows a dropped passage", async () => {
  const { model } = await ollama(4096, {});
  await expect(ask({ model, ...ASKED, context: words(6000) })).rejects.toThrow(/cut the prompt/);
});

test.each([
  [10, 0],
  [3500, 1],
])("a passage of %i words that fits is scored, after %i checks", async (count, checks) => {
  const { model, requests } = await ollama(4096);
  expect((await ask({ model, ...ASKED, context: words(count) })).confidence).toBeCloseTo(0.75);
  expect(requests.filter(({ raw }) => raw.includes("and and and"))).toHaveLength(checks);
});
