import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ask, openaiCompatible } from "../../../src/index.js";
import { localModel } from "../../../src/local.js";
import { GAS } from "../../support/models.js";
import { findProgram, freePort, SMALL_MODEL, start, until } from "../../support/programs.js";
import { APIS, proxyTo, requestIn } from "../../support/three-apis.js";
import { CAPITAL } from "../../support/upstream.js";

describe.skipIf(!findProgram("llama-server"))("a real llama-server", () => {
  let server;
  let embedded;
  let baseURL;
  const client = (options = {}) => openaiCompatible({ model: "small", baseURL, concurrency: 1, ...options });

  beforeAll(async () => {
    embedded = await localModel(SMALL_MODEL);
    const port = await freePort();
    baseURL = `http://127.0.0.1:${port}/v1`;
    // Its own defaults trim to the top token here, so the samples differ only if the client switches that off.
    server = start("llama-server", [
      "-m",
      await embedded.load(),
      "--host",
      "127.0.0.1",
      "--port",
      String(port),
      "-t",
      "2",
      "-c",
      "2048",
      "--offline",
      "--top-k",
      "1",
    ]);
    await until(async () => (await fetch(`http://127.0.0.1:${port}/health`)).ok, "llama-server");
  });
  afterAll(async () => {
    server.child.kill("SIGKILL");
    await embedded.close();
  });

  test("with a started reply, it gives what the embedded model gives", async () => {
    const [served, own] = [
      await ask({ ...GAS, model: client({ capabilities: { replyStart: true } }) }),
      await ask({ ...GAS, model: embedded }),
    ];
    expect(served.method.read).toBe("letters");
    expect(served.usage.reusedInputTokens).toBeGreaterThan(0);
    for (const { answer, probability } of own.distribution) {
      expect(
        Math.abs(served.distribution.find((entry) => entry.answer === answer).probability - probability),
      ).toBeLessThan(0.05);
    }
  });

  test("without one, it still reads letters", async () => {
    const result = await ask({ ...GAS, model: client() });
    expect(result).toMatchObject({ method: { read: "letters" }, usage: { calls: 3 } });
    expect(result.evidence.every(({ reply }) => reply.length > 0)).toBe(true);
  });

  test("samples are not trimmed", async () => {
    const { evidence } = await ask({
      question: "Invent a name.",
      model: client(),
      method: { name: "sampling", temperature: 1, maxTokens: 8, group: "spelling" },
    });
    expect(new Set(evidence.map(({ reply }) => reply)).size).toBeGreaterThan(2);
  });

  test("a schema holds", async () => {
    const schema = {
      type: "object",
      properties: { ripe: { type: "boolean" } },
      required: ["ripe"],
      additionalProperties: false,
    };
    expect(await ask({ question: "The apple is ripe.", schema, model: client(), n: 2 })).toMatchObject({
      answer: { ripe: expect.any(Boolean) },
      unanswered: 0,
    });
  });

  test.each(APIS)("the proxy passes its %s route on, whole and streamed, and rates the reply", async (api) => {
    const method = { name: "sampling", n: 2, reasoning: false, maxTokens: 8, group: "spelling" };
    const proxy = await proxyTo({ url: baseURL }, { method }, { deadlineMs: 60_000 });
    const body = requestIn(api, CAPITAL, undefined, {
      temperature: 0,
      [api === "messages" ? "stop_sequences" : "stop"]: ["."],
    });
    const openai = new OpenAI({ baseURL: proxy.baseURL, apiKey: "any" });
    const anthropic = new Anthropic({ baseURL: proxy.origin, apiKey: "any" });
    const route = { chat: openai.chat.completions, responses: openai.responses, messages: anthropic.messages }[api];
    const rated = { answer: "The capital of France is Paris", confidence: expect.any(Number), method: { n: 2 } };
    expect((await route.create(body)).howsure).toMatchObject(rated);
    const streamed = { text: "", scores: [] };
    for await (const { choices, delta, response, howsure = response?.howsure } of await route.create({
      ...body,
      stream: true,
    })) {
      streamed.text += choices?.[0]?.delta.content ?? (typeof delta === "string" ? delta : (delta?.text ?? ""));
      if (howsure) streamed.scores.push(howsure);
    }
    expect(streamed).toMatchObject({ text: rated.answer, scores: [rated] });
  });

  test("the text reader and a long prompt fail with their reasons", async () => {
    await expect(ask({ ...GAS, model: client(), method: { name: "single", read: "text" } })).rejects.toMatchObject({
      code: "unsupported",
    });
    await expect(ask({ ...GAS, model: client(), context: "word ".repeat(3000) })).rejects.toThrow(/context/);
  });
});
