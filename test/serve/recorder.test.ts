import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, streamText, wrapLanguageModel } from "ai";
import { expect, test, vi } from "vitest";
import { confidence } from "../../src/ai-sdk.js";
import { createBackground } from "../../src/serve/background.js";
import { createRecorder } from "../../src/serve/recorder.js";
import { scratch } from "../support/files.js";
import { until } from "../support/programs.js";
import { recordingProxy, stored } from "../support/recording.js";
import { APIS, PNG, provider, proxyTo, requestIn, TWO_OF_THREE } from "../support/three-apis.js";
import { CAPITAL } from "../support/upstream.js";

const STATED = { method: { read: "stated" } };
const filesBeside = (store) => readdirSync(dirname(store)).map((name) => join(dirname(store), name));
const bytesOf = (store) =>
  filesBeside(store)
    .map((file) => readFileSync(file, "latin1"))
    .join("");

test.each(
  APIS.flatMap((api) => [
    [api, false],
    [api, true],
  ]),
)("an exchange through %s (streamed: %s) is in the store by the time that its result arrives", async (api, stream) => {
  const { rating, store } = await recordingProxy(await provider("Paris", TWO_OF_THREE), STATED);
  const { id, confidence } = await rating(api, requestIn(api, CAPITAL, undefined, { stream, temperature: 0.2 }));
  expect(await stored(store)).toMatchObject([
    { id, replyId: "reply-1", result: { answer: "Paris", confidence }, settings: { api, temperature: 0.2 } },
  ]);
});

test("without a store, a result has no id", async () => {
  const { rating } = await proxyTo(await provider("Paris", TWO_OF_THREE), STATED);
  expect(await rating("chat", requestIn("chat", CAPITAL))).not.toHaveProperty("id");
});

test("only its owner can read the store and its side files, which hold no key and no header", async () => {
  const { post, store } = await recordingProxy(await provider("Paris", TWO_OF_THREE), STATED);
  const fields = { api_key: "SECRET-1", extra_body: { key: "SECRET-2" }, metadata: { token: "SECRET-3" } };
  await post("chat", requestIn("chat", CAPITAL, undefined, fields), {
    authorization: "Bearer SECRET-4",
    "openai-beta": "SECRET-5",
  });
  expect(filesBeside(store).map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
  expect(bytesOf(store)).toContain(CAPITAL);
  expect(bytesOf(store)).not.toMatch(/SECRET|upstream-key/);
  expect((await stored(store))[0].settings.unkept).toEqual(["api_key", "extra_body"]);
});

test("an exchange whose rating failed is recorded, with its id", async () => {
  const upstream = await provider("Paris", [{ status: 500, json: { error: { message: "Down for SECRET." } } }]);
  const { rating, store } = await recordingProxy(upstream, STATED);
  const { id, code } = await rating("chat", requestIn("chat", CAPITAL));
  expect(code).toBe("call-failed");
  expect(bytesOf(store)).not.toContain("SECRET");
  expect(await stored(store)).toMatchObject([{ id, failure: { code }, exchange: { turns: [{ role: "user" }] } }]);
});

test("in the background, the id is in a header", async () => {
  const upstream = await provider("Paris", TWO_OF_THREE);
  const { post, store } = await recordingProxy(upstream, STATED, { background: createBackground(1) });
  const reply = await post("chat", requestIn("chat", CAPITAL));
  expect(await reply.json()).not.toHaveProperty("howsure");
  expect((await until(async () => (await stored(store))[0])).id).toBe(reply.headers.get("x-howsure-id"));
});

test("a plain question is recorded too, and an image keeps its bytes", async () => {
  const { post, store } = await recordingProxy(await provider("Paris", TWO_OF_THREE), STATED);
  const { id } = await (await post("/ask", { question: CAPITAL })).json();
  const url = `data:image/png;base64,${PNG.toString("base64")}`;
  await post("chat", requestIn("chat", [{ type: "image_url", image_url: { url } }]));
  const [asked, pictured] = await stored(store);
  expect(asked).toMatchObject({ id, asked: { question: CAPITAL }, setup: { pins: { answers: "own" } } });
  expect(pictured.exchange.turns[0].parts.at(-1).attachment.base64()).toBe(PNG.toString("base64"));
});

test("a store that is deleted meanwhile is made again", async () => {
  const { rating, store } = await recordingProxy(await provider("Paris", TWO_OF_THREE), STATED);
  await rating("chat", requestIn("chat", CAPITAL));
  rmSync(store);
  const { id } = await rating("chat", requestIn("chat", CAPITAL));
  expect(await stored(store)).toMatchObject([{ id }]);
});

async function wrapped(options) {
  const { url } = await provider("Paris", TWO_OF_THREE);
  const model = createOpenAI({ baseURL: url, apiKey: "SECRET-1" }).chat("test");
  return wrapLanguageModel({ model, middleware: confidence({ ...STATED, ...options }) });
}

test("the middleware records what is generated and what is streamed", async () => {
  const record = join(scratch(), "traffic.db");
  const providerOptions = { openai: { reasoningEffort: "low" }, gateway: { byok: { apiKey: "SECRET-2" } } };
  const call = {
    model: await wrapped({ record }),
    prompt: CAPITAL,
    topP: 0.5,
    headers: { "x-key": "SECRET-3" },
    providerOptions,
  };
  const results = [(await generateText(call)).providerMetadata, await streamText(call).providerMetadata];
  expect(results[0].howsure.warnings).toEqual([]);
  const settings = { sampling: { top_p: 0.5 }, running: { reasoning_effort: "low" }, unkept: ["byok"] };
  expect(await stored(record)).toMatchObject(results.map(({ howsure }) => ({ id: howsure.id, settings })));
  expect(bytesOf(record)).not.toContain("SECRET");
});

test("a store that can't be written fails no reply, and the log says so once", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const call = { model: await wrapped({ record: join(scratch(), "missing", "traffic.db") }), prompt: CAPITAL };
  await generateText(call);
  const { text, providerMetadata } = await generateText(call);
  expect(text).toBe("Paris");
  expect(providerMetadata.howsure.warnings.map(({ code }) => code)).toEqual(["not-recorded"]);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/Can't record to .*Replies still go out/)]]);
  warn.mockRestore();
});

test("another program's file is refused, and left as it was", async () => {
  const record = join(scratch(), "tickets.csv");
  writeFileSync(record, "question\nWhere is my parcel?\n", { mode: 0o644 });
  await expect(createRecorder({ record }, () => {}).check()).rejects.toThrow("is not a store of recorded exchanges");
  expect([readFileSync(record, "utf8"), statSync(record).mode & 0o777]).toEqual([
    "question\nWhere is my parcel?\n",
    0o644,
  ]);
});
