import { readdirSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Validator } from "@cfworker/json-schema";
import { describe, expect, test } from "vitest";
import { localModel } from "../../src/local.js";
import { scratch } from "../support/files.js";
import { cli, SMALL_MODEL, until } from "../support/programs.js";
import { proxy } from "../support/serve-command.js";
import { serve } from "../support/serve-for-test.js";
import { completion, promptOf, refusing } from "../support/server.js";
import { CAPITAL, capitalScript, isVariant, sendChunks } from "../support/upstream.js";

const chat = { model: "anything", messages: [{ role: "user", content: CAPITAL }] };

describe("the official client", () => {
  test("gets the upstream's reply with its confidence, and nothing is kept on disk", async () => {
    const [upstream, folder] = [await serve(capitalScript), scratch()];
    const { client, get } = await proxy([...upstream.flags, "--threshold", "0.5"], {
      HOWSURE_API_KEY: "upstream-key",
      HOWSURE_CACHE_DIR: folder,
    });
    const { data, response } = await client.chat.completions.create({ ...chat, user: "u1" }).withResponse();
    const { howsure, ...rest } = data;
    expect(rest).toEqual(completion("It is Paris."));
    expect(howsure).toMatchObject({ answer: "It is Paris.", confidence: 0.6, decision: "accept" });
    expect([response.headers.get("x-howsure-confidence"), response.headers.get("x-howsure-decision")]).toEqual([
      "0.6",
      "accept",
    ]);
    expect(upstream.requests[0]).toMatchObject({ headers: { authorization: "Bearer upstream-key" } });
    expect(upstream.requests[0].body).toEqual({ ...chat, model: "test", user: "u1" });
    expect((await client.models.list()).data).toMatchObject([{ id: "test" }]);
    expect(await (await get("/metrics")).text()).toMatch(
      /howsure_requests_total\{route="\/v1\/chat\/completions",status="200"\} 1[\s\S]*howsure_confidence_sum 0.6/,
    );
    expect(readdirSync(folder)).toEqual([]);
  });

  test("gets tokens before any variant is answered, and the confidence before the end", async () => {
    let text = "";
    const upstream = await serve(async (body, context) => {
      if (isVariant(body)) await until(() => text === "It is Paris.");
      return capitalScript(body, context);
    });
    const stream = (await proxy(upstream.flags)).client.chat.completions.stream(chat);
    const chunks = [];
    for await (const chunk of stream) {
      chunks.push(chunk);
      text += chunk.choices[0].delta.content ?? "";
    }
    expect(chunks.at(-1).howsure.confidence).toBe(0.6);
    expect((await stream.finalChatCompletion()).choices[0]).toMatchObject({
      finish_reason: "stop",
      message: { content: "It is Paris." },
    });
  });

  test("gets a confidence for each field of a JSON reply", async () => {
    const { client } = await proxy(
      (await serve((body) => completion(isVariant(body) ? '{"a": 1, "b": 3}' : '{"a": 1, "b": 2}'))).flags,
    );
    const { howsure } = await client.chat.completions.create({ ...chat, response_format: { type: "json_object" } });
    expect(howsure.fields).toMatchObject({ a: { confidence: 0.5 }, b: { confidence: 0 } });
  });

  test("gets a choice read from a sentence", async () => {
    const script = (body, context) =>
      isVariant(body) ? capitalScript(body, context) : completion("It would be **Lyon**.");
    const { client } = await proxy((await serve(script)).flags);
    const { howsure } = await client.chat.completions.create({ ...chat, howsure: { choices: ["Paris", "Lyon"] } });
    expect(howsure).toMatchObject({ answer: "Lyon", confidence: 0.25 });
  });

  test("works in front of the embedded model, streamed and not", async () => {
    const model = await localModel(SMALL_MODEL);
    const path = await model.load();
    await model.close();
    const { client } = await proxy([
      "--model",
      path,
      "--method",
      "sampling",
      "--replies",
      "short",
      "-n",
      "2",
      "--no-grouping",
    ]);
    const request = { ...chat, temperature: 0 };
    const whole = await client.chat.completions.create(request);
    const streamed = await client.chat.completions.stream(request).finalChatCompletion();
    expect(whole.choices[0].message.content).toContain("Paris");
    expect(streamed.choices[0].message.content).toBe(whole.choices[0].message.content);
    expect(streamed.howsure).toMatchObject({ confidence: whole.howsure.confidence, usage: { calls: 2 } });
    await expect(
      client.chat.completions.create({
        ...chat,
        stream: true,
        messages: [{ role: "user", content: "word ".repeat(9000) }],
      }),
    ).rejects.toMatchObject({ status: 400 });
  });
});

describe("when something goes wrong", () => {
  test.each([
    ["deadline", (body) => (isVariant(body) ? undefined : completion("Paris")), chat],
    ["call-failed", (body) => (isVariant(body) ? refusing(400, "No") : completion("Paris")), chat],
    ["input", () => completion({ text: "Paris", finish: "length" }), chat],
    [
      "input",
      () => completion("Paris"),
      { messages: [{ role: "user", content: [{ type: "text", text: "Where?" }, { type: "input_audio" }] }] },
    ],
  ])("the reply goes out with the reason %s and no score", async (code, script, body) => {
    const response = await (await proxy([...(await serve(script)).flags, "--deadline", "1"])).post(
      "/chat/completions",
      body,
    );
    const { choices, howsure } = await response.json();
    expect([choices[0].message.content, howsure]).toEqual(["Paris", { code, error: expect.any(String) }]);
    expect([response.headers.get("x-howsure-error"), response.headers.get("x-howsure-confidence")]).toEqual([
      code,
      null,
    ]);
  });

  test("an upstream error keeps its status and loses the key, and a broken stream is an error", async () => {
    const upstream = await serve((body, { response }) => {
      if (!body.stream) return refusing(429, "Key upstream-key is limited", {}, { "retry-after": "7" });
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .write('data: {"choices": [{"delta": {"content": "Pa"}}]}\n\n', () => response.destroy());
    });
    const { client } = await proxy(upstream.flags, { HOWSURE_API_KEY: "upstream-key" });
    const error = await client.chat.completions.create(chat).catch((thrown) => thrown);
    expect([error.status, error.error.message, error.headers.get("retry-after")]).toEqual([
      429,
      "Key [key] is limited",
      "7",
    ]);
    await expect(client.chat.completions.stream(chat).finalChatCompletion()).rejects.toThrow(/broke off/);
  });

  test.each([false, true])("a client that leaves cancels its calls (streamed: %s)", async (stream) => {
    let cancelled = 0;
    const upstream = await serve((body, context) =>
      isVariant(body) ? void context.response.on("close", () => cancelled++) : capitalScript(body, context),
    );
    const controller = new AbortController();
    const { post } = await proxy([...upstream.flags, "--deadline", "600"]);
    post("/chat/completions", { ...chat, stream }, {}, controller.signal)
      .then((response) => response.text())
      .catch(() => {});
    await until(() => upstream.requests.length === 2);
    controller.abort();
    await until(() => cancelled === 1);
    expect(upstream.requests).toHaveLength(2);
  });

  test("SIGTERM lets a request in hand finish", async () => {
    const upstream = await serve((body, context) => sleep(200).then(() => capitalScript(body, context)));
    const { client, child, done } = await proxy(upstream.flags);
    const reply = client.chat.completions.create(chat).then(({ howsure }) => howsure.confidence);
    await until(() => upstream.requests.length > 0);
    child.kill("SIGTERM");
    expect([await reply, (await done).status]).toEqual([0.6, 0]);
  });
});

test("/v1/ask follows its OpenAPI description", async () => {
  const { post, get } = await proxy((await serve(capitalScript)).flags);
  const body = { question: CAPITAL, choices: ["Lyon", "It is Paris."], threshold: 0.9 };
  const result = await (await post("/ask", body)).json();
  expect(result).toMatchObject({ answer: "It is Paris.", confidence: 0.75, decision: "review" });
  const { requestBody, responses } = (await (await get("/openapi.json")).json()).paths["/v1/ask"].post;
  const fits = ({ content }, value) =>
    new Validator(content["application/json"].schema, "2020-12").validate(value).valid;
  expect([fits(requestBody, body), fits(requestBody, { baseURL: "x" }), fits(responses[200], result)]).toEqual([
    true,
    false,
    true,
  ]);
});

describe("guards", () => {
  test("bad, large and foreign requests never reach the upstream", async () => {
    const upstream = await serve(capitalScript);
    const { post, baseURL } = await proxy([...upstream.flags, "--max-n", "6", "--max-body", "0.01"]);
    const statuses = async (...calls) => (await Promise.all(calls)).map(({ status }) => status);
    const question = { question: CAPITAL };
    expect(
      await statuses(
        post("/ask", "{"),
        post("/ask", { ...question, baseURL: upstream.url }),
        post("/ask", { ...question, profile: "p.json" }),
        post("/ask", {}),
      ),
    ).toEqual([400, 400, 400, 400]);
    expect(
      await statuses(
        post("/ask", { ...question, n: 7 }),
        post("/ask", { ...question, method: "cape" }),
        post("/chat/completions", { ...chat, n: 7 }),
        post("/chat/completions", { ...chat, howsure: { n: 7 } }),
      ),
    ).toEqual([400, 400, 400, 400]);
    expect(
      await statuses(
        post("/ask", question, { origin: "https://page.example" }),
        post("/ask", question, { "content-type": "text/plain" }),
        post("/ask", { question: "x".repeat(10_000) }),
        post("/nope", {}),
      ),
    ).toEqual([403, 415, 413, 404]);
    const rebound = await new Promise((resolve) =>
      httpRequest(`${baseURL}/models`, { headers: { host: "page.example" } }, resolve).end(),
    );
    expect([rebound.statusCode, upstream.requests.length]).toEqual([403, 0]);
  });

  test("overload gets 429, and the place is free again afterwards", async () => {
    const held = [];
    const upstream = await serve((body, { response }) =>
      promptOf(body) === "hold" ? void held.push(response) : refusing(418, "Through"),
    );
    const { post } = await proxy([...upstream.flags, "--max-requests", "1"]);
    const first = post("/chat/completions", { messages: [{ role: "user", content: "hold" }], stream: true });
    await until(() => held.length === 1);
    expect((await post("/chat/completions", chat)).status).toBe(429);
    sendChunks(held[0], [], "length");
    await (await first).text();
    await until(async () => (await post("/chat/completions", chat)).status === 418);
  });

  test("beyond loopback it needs a key, and with one it asks for it", async () => {
    const upstream = await serve(capitalScript);
    expect(await cli(["serve", "--host", "0.0.0.0", ...upstream.flags])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("HOWSURE_SERVER_KEY"),
    });
    const { post, get, client } = await proxy(upstream.flags, { HOWSURE_SERVER_KEY: "client-key" });
    expect([
      (await post("/chat/completions", chat)).status,
      (await get("/metrics")).status,
      (await get("/health")).status,
    ]).toEqual([401, 401, 200]);
    expect((await client.chat.completions.create(chat)).howsure.confidence).toBe(0.6);
    expect(JSON.stringify(upstream.requests)).not.toContain("client-key");
  });
});
