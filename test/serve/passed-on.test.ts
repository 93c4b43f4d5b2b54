import Anthropic from "@anthropic-ai/sdk";
import OpenAI, { AzureOpenAI } from "openai";
import { expect, test } from "vitest";
import { openaiCompatible } from "../../src/index.js";
import { serve } from "../support/serve-for-test.js";
import { provider, proxyTo } from "../support/three-apis.js";

async function start(script = () => ({ id: "it", data: [] })) {
  const upstream = await serve((body, call) => script(body, call));
  const proxy = await proxyTo(upstream, {}, { key: "server-key" });
  const signIn = { apiKey: "server-key", maxRetries: 0 };
  const openai = new OpenAI({ baseURL: proxy.baseURL, ...signIn });
  return { upstream, proxy, openai, anthropic: new Anthropic({ baseURL: proxy.origin, ...signIn }) };
}

test("the usual routes go upstream with the server's key, and never the client's", async () => {
  const { upstream, openai, anthropic } = await start();
  await openai.embeddings.create({ model: "embedder", input: "Hi" });
  await openai.responses.inputTokens.count({ model: "any", input: "Hi" });
  await anthropic.messages.countTokens({ model: "any", messages: [{ role: "user", content: "Hi" }] });
  await openai.models.retrieve("ft:org/small-1.5");
  await anthropic.models.retrieve("test");
  await openai.responses.retrieve("resp_1", { include: ["a", "b"] }, { query: { include: ["a", "b"], key: "mine" } });
  expect((await openai.responses.cancel("resp_1")).id).toBe("it");
  const sent = upstream.requests.map(({ url, body, headers }) => [
    decodeURI(url),
    body.model,
    headers["x-api-key"] ?? headers.authorization,
  ]);
  expect(sent).toEqual([
    ["/v1/embeddings", "embedder", "Bearer upstream-key"],
    ["/v1/responses/input_tokens", "test", "Bearer upstream-key"],
    ["/v1/messages/count_tokens", "test", "upstream-key"],
    ["/v1/models/ft:org%2Fsmall-1.5", undefined, "Bearer upstream-key"],
    ["/v1/models/test", undefined, "upstream-key"],
    ["/v1/responses/resp_1?include[]=a&include[]=b", undefined, "Bearer upstream-key"],
    ["/v1/responses/resp_1/cancel", undefined, "Bearer upstream-key"],
  ]);
  expect(JSON.stringify(upstream.requests)).not.toContain("server-key");
});

test("stored replies can be listed and deleted, and compacting and moderation go through", async () => {
  const methods = [];
  const { upstream, openai } = await start((_, { request }) => methods.push(request.method) && { data: [] });
  await openai.responses.inputItems.list("resp_1", { after: "msg_1", limit: 5, order: "asc" });
  await openai.responses.delete("resp_1");
  await openai.responses.compact({ model: "any", input: "Hi" });
  await openai.moderations.create({ input: "Hi" });
  await openai.chat.completions.retrieve("chatcmpl-1");
  await openai.chat.completions.messages.list("chatcmpl-1");
  await openai.chat.completions.delete("chatcmpl-1");
  expect(upstream.requests.map(({ url, body }, index) => [methods[index], url, body.model])).toEqual([
    ["GET", "/v1/responses/resp_1/input_items?after=msg_1&limit=5&order=asc", undefined],
    ["DELETE", "/v1/responses/resp_1", undefined],
    ["POST", "/v1/responses/compact", "test"],
    ["POST", "/v1/moderations", undefined],
    ["GET", "/v1/chat/completions/chatcmpl-1", undefined],
    ["GET", "/v1/chat/completions/chatcmpl-1/messages", undefined],
    ["DELETE", "/v1/chat/completions/chatcmpl-1", undefined],
  ]);
});

test("a reply keeps the words that a header or a stand-in key has too, and loses only real keys", async () => {
  const text = "Run ollama on staging: 🙂 gw-81c3e0";
  const upstream = await serve((_, { request, response }) => {
    if (request.url.includes("lost")) return { status: 400, json: { error: { message: text } } };
    if (!request.url.includes("stream")) return { id: "it", text };
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${JSON.stringify({ text })}\n\n`);
  });
  const headers = { "X-Stage": "staging", "X-Gateway-Token": "gw-81c3e0" };
  const model = openaiCompatible({ model: "test", baseURL: upstream.url, apiKey: "ollama", headers });
  const { baseURL } = await proxyTo(upstream, {}, { models: [{ settings: { model }, bare: model }] });
  const got = async (path) => (await fetch(`${baseURL}/responses/${path}`)).text();
  for (const path of ["it", "it?stream=true"]) expect(await got(path)).toContain("Run ollama on staging: 🙂 [key]");
  expect(await got("lost")).toContain("Run [key] on [key]: 🙂 [key]");
});

test("a reply that is only passed on has no limit, and a key is hidden across its parts", async () => {
  const filler = "0.0123456,".repeat(3_400_000);
  const { proxy } = await start((_, { response }) => {
    response.write(`[${filler}"upstr`, () => setTimeout(() => response.end('eam-key"]'), 20));
  });
  const reply = await proxy.post("/embeddings", { input: "Hi" }, { authorization: "Bearer server-key" });
  expect((await reply.text()) === `[${filler}"[key]"]`).toBe(true);
});

test("a key that the upstream echoes is hidden, in an error and in a stream", async () => {
  const { openai } = await start((_, { request, response }) => {
    const echo = request.headers.authorization;
    if (!request.url.includes("stream")) return { status: 401, json: { error: { message: `Bad ${echo}` } } };
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: {"type":"echo","echo":"${echo}"}\n\n`);
  });
  await expect(openai.models.retrieve("x")).rejects.toMatchObject({ status: 401, message: "401 Bad Bearer [key]" });
  const events = [];
  for await (const event of await openai.responses.retrieve("resp_1", { stream: true })) events.push(event);
  expect(events).toEqual([{ type: "echo", echo: "Bearer [key]" }]);
});

test("no other route is passed on, and the guards hold on these", async () => {
  const { upstream, proxy } = await start();
  const headers = { authorization: "Bearer server-key" };
  const status = async (path, init) => (await fetch(proxy.baseURL + path, { headers, ...init })).status;
  const statuses = await Promise.all([
    status("/files"),
    status("/chat/completions"),
    status("/files/file_1", { method: "DELETE" }),
    status("/models/test", { method: "DELETE" }),
    status("/responses/..%2Ffiles"),
    status("/models/..%2Ffiles"),
    status("/models/x%252F..%252Ffiles"),
    status("/models/test", { headers: {} }),
    status("/responses/resp_1/cancel", { method: "POST", headers: { "api-key": "wrong" } }),
    status("/embeddings", { method: "POST", body: "{}" }),
    proxy.post("/embeddings", { input: "x".repeat(5e6) }, headers).then((reply) => reply.status),
  ]);
  expect(statuses).toEqual([404, 404, 404, 404, 404, 400, 400, 401, 401, 415, 413]);
  expect(upstream.requests).toEqual([]);
});

test("a body may come in chunks, within the same limit", async () => {
  const { proxy } = await start();
  const headers = { authorization: "Bearer server-key", "content-type": "application/json" };
  const chunked = (input) =>
    fetch(`${proxy.baseURL}/embeddings`, {
      method: "POST",
      headers,
      body: new Blob([JSON.stringify({ input })]).stream(),
      duplex: "half",
    });
  expect([(await chunked("Hi")).status, (await chunked("x".repeat(5e6))).status]).toEqual([200, 413]);
});

test.each([(origin) => ({ endpoint: origin }), (origin) => ({ baseURL: `${origin}/v1` })])(
  "Azure's client signs in, and gets a score: %#",
  async (address) => {
    const upstream = await provider("Paris", ["Answer: Paris\nConfidence: 90%"]);
    const { origin } = await proxyTo(upstream, { method: { read: "stated" } }, { key: "server-key" });
    const azure = new AzureOpenAI({ ...address(origin), apiKey: "server-key", apiVersion: "2024-10-21" });
    const chat = await azure.chat.completions.create({
      model: "mine",
      messages: [{ role: "user", content: "Capital?" }],
    });
    const response = await azure.responses.create({ model: "mine", input: "Capital?" });
    expect([chat.howsure.answer, response.howsure.answer]).toEqual(["Paris", "Paris"]);
    expect(new Set(upstream.requests.map(({ url }) => url))).toEqual(
      new Set(["/v1/chat/completions", "/v1/responses"]),
    );
  },
);
