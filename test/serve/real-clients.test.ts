import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, jsonSchema, streamText, tool, wrapLanguageModel } from "ai";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { confidence } from "../../src/ai-sdk.js";
import { PATHS, PNG, provider, proxyTo, requestIn, TWO_OF_THREE } from "../support/three-apis.js";
import { CAPITAL, WEATHER_TOOL } from "../support/upstream.js";

const BASE64 = PNG.toString("base64");
const DATA_URL = `data:image/png;base64,${BASE64}`;
const IMAGE = {
  chat: {
    messages: [
      {
        role: "user",
        content: [
          { type: "text", text: CAPITAL },
          { type: "image_url", image_url: { url: DATA_URL } },
        ],
      },
    ],
  },
  responses: {
    input: [
      {
        role: "user",
        content: [
          { type: "input_text", text: CAPITAL },
          { type: "input_image", image_url: DATA_URL, detail: "low" },
        ],
      },
    ],
  },
  messages: {
    messages: [
      {
        role: "user",
        content: [
          { type: "image", source: { type: "base64", media_type: "image/png", data: BASE64 } },
          { type: "text", text: CAPITAL },
        ],
      },
    ],
  },
};
const bodyFor = (api, kind) =>
  requestIn(api, CAPITAL, kind === "tools" ? [WEATHER_TOOL] : undefined, kind === "image" ? IMAGE[api] : {});

/** Each calls a base URL, and gives what its application would see, apart from the score, and the score. */
const CLIENTS = {
  async "openai chat"(baseURL, kind, isStreamed) {
    const { completions } = new OpenAI({ baseURL, apiKey: "client-key" }).chat;
    const body = bodyFor("chat", kind);
    const { howsure, ...seen } = await (isStreamed
      ? completions.stream(body).finalChatCompletion()
      : completions.create(body));
    return { seen, howsure };
  },
  async "openai responses"(baseURL, kind, isStreamed) {
    const { responses } = new OpenAI({ baseURL, apiKey: "client-key" });
    const body = bodyFor("responses", kind);
    const { howsure, ...seen } = await (isStreamed ? responses.stream(body).finalResponse() : responses.create(body));
    return { seen, howsure };
  },
  async "anthropic messages"(baseURL, kind, isStreamed) {
    const { messages } = new Anthropic({ baseURL: new URL(baseURL).origin, apiKey: "client-key" });
    const stream = isStreamed && messages.stream(bodyFor("messages", kind));
    let inStream;
    if (stream) for await (const event of stream) inStream ??= event.howsure;
    const { howsure = inStream, ...seen } = await (stream
      ? stream.finalMessage()
      : messages.create(bodyFor("messages", kind)));
    return { seen, howsure };
  },
  "ai chat": (baseURL, ...rest) => throughSdk(SDK_MODELS.chat(baseURL), ...rest),
  "ai responses": (baseURL, ...rest) => throughSdk(SDK_MODELS.responses(baseURL), ...rest),
  "ai messages": (baseURL, ...rest) => throughSdk(SDK_MODELS.messages(baseURL), ...rest),
};

const SDK_MODELS = {
  chat: (baseURL) => createOpenAI({ baseURL, apiKey: "client-key" }).chat("gpt-4o-mini"),
  responses: (baseURL) => createOpenAI({ baseURL, apiKey: "client-key" })("gpt-4o-mini"),
  messages: (baseURL) => createAnthropic({ baseURL, apiKey: "client-key" })("claude-haiku-4-5"),
};

async function throughSdk(model, kind, isStreamed) {
  const content = [{ type: "text", text: CAPITAL }, ...(kind === "image" ? [{ type: "image", image: PNG }] : [])];
  const tools = kind === "tools" ? { weather: tool({ inputSchema: jsonSchema(WEATHER_TOOL.parameters) }) } : undefined;
  const call = { model, messages: [{ role: "user", content }], tools, includeRawChunks: true };
  const result = isStreamed ? streamText(call) : await generateText(call);
  let raw = isStreamed ? {} : result.response.body;
  for await (const { type, rawValue, error } of result.fullStream ?? []) {
    if (type === "error") throw error;
    if (type === "raw" && (rawValue.response ?? rawValue).howsure) raw = rawValue.response ?? rawValue;
  }
  const [text, calls, finish, usage, metadata] = await Promise.all(
    ["text", "toolCalls", "finishReason", "usage", "providerMetadata"].map((name) => result[name]),
  );
  return { seen: { text, calls, finish, usage }, howsure: metadata?.howsure ?? raw.howsure };
}

const weather = (days) => ({ calls: [["weather", { city: "Paris", days }]] });
const upstreamFor = (kind) =>
  kind === "tools"
    ? provider(weather(3), [weather(3), weather(7), "No need.", weather(3), weather(7)])
    : provider("Paris", TWO_OF_THREE);
const SCORES = {
  plain: { answer: "Paris", confidence: 0.5 },
  image: { answer: "Paris", confidence: 0.5 },
  tools: {
    answer: { city: "Paris", days: 3 },
    confidence: 0.4,
    toolChoice: { answer: ["weather"], confidence: 0.8 },
    fields: { city: { confidence: 0.8 }, days: { confidence: 0.4 } },
  },
};
const CASES = ["plain", "tools", "image"].flatMap((kind) => [
  [kind, false],
  [kind, true],
]);
const STATED = { method: { read: "stated" } };

function expectVariants(upstream, api, kind) {
  expect(new Set(upstream.requests.map(({ url }) => url))).toEqual(new Set([`/v1${PATHS[api]}`]));
  const variants = upstream.added();
  const carried = { plain: CAPITAL, tools: '"name":"weather"', image: BASE64 }[kind];
  expect(variants.map(({ raw }) => raw.includes(carried))).toEqual(Array(kind === "tools" ? 5 : 3).fill(true));
}

describe.each(Object.keys(CLIENTS))("%s, through the proxy", (name) => {
  test.each(CASES)("sees what the upstream sent, and the score: %s (streamed: %s)", async (kind, isStreamed) => {
    const upstream = await upstreamFor(kind);
    const direct = await CLIENTS[name](upstream.url, kind, isStreamed);
    const proxied = await CLIENTS[name](
      (await proxyTo(upstream, STATED, { key: "client-key" })).baseURL,
      kind,
      isStreamed,
    );
    expect(proxied.seen).toEqual(direct.seen);
    expect(proxied.howsure).toMatchObject(SCORES[kind]);
    const [sent, forwarded] = upstream.requests;
    expect(forwarded.body).toEqual({ ...sent.body, model: "test" });
    expect(forwarded.headers["anthropic-version"]).toBe(sent.headers["anthropic-version"]);
    expect(forwarded.headers["x-api-key"] ?? forwarded.headers.authorization).toMatch(/^(Bearer )?upstream-key$/);
    expect(JSON.stringify(upstream.requests.slice(1))).not.toContain("client-key");
    expectVariants(upstream, name.split(" ")[1], kind);
  });
});

describe.each(Object.keys(SDK_MODELS))("the middleware on %s", (api) => {
  test.each(CASES)("adds the score: %s (streamed: %s)", async (kind, isStreamed) => {
    const upstream = await upstreamFor(kind);
    const model = wrapLanguageModel({ model: SDK_MODELS[api](upstream.url), middleware: confidence(STATED) });
    expect((await throughSdk(model, kind, isStreamed)).howsure).toMatchObject(SCORES[kind]);
    expectVariants(upstream, api, kind);
  });
});
