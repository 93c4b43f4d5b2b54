import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect, onTestFinished, test } from "vitest";
import { estimateInput } from "../../../src/calls/wrap-model.js";
import { aiSdkModel, ask, openaiCompatible } from "../../../src/index.js";
import { openCache, withCache } from "../../../src/node.js";
import { scratch } from "../../support/files.js";
import { byLeaning, codes, scripted, stating } from "../../support/models.js";
import { serveApis } from "../../support/provider.js";
import { serve } from "../../support/serve-for-test.js";
import { APIS, partsOf, wireReply } from "../../support/wire.js";

const ITEM = { question: "This leans red by 0.75", choices: ["red", "green", "blue"] };
const PLAIN = { messages: [{ role: "user", content: "Hi" }], temperature: 0.7, maxTokens: 8, sample: 0 };
const file = (mediaType, data) => ({ name: "scan.pdf", mediaType, sha256: data, base64: () => data });
const attaching = (...attachments) => ({ ...PLAIN, messages: [{ role: "user", content: "Hi", attachments }] });
const CLOSED = {
  type: "object",
  properties: { city: { type: "string" } },
  required: ["city"],
  additionalProperties: false,
};
const TOOL = { name: "weather", description: "Tells it.", parameters: CLOSED, strict: true };

const direct = (server, api, more) =>
  openaiCompatible({ model: "test", baseURL: server.url, api, retries: 0, ...more });
const openaiSdk = ({ url }, more) => createOpenAI({ baseURL: url, apiKey: "key", ...more });
const SDK = {
  chat: (server) => openaiSdk(server).chat("gpt-4.1"),
  responses: (server) => openaiSdk(server)("gpt-4.1"),
  messages: ({ url }) => createAnthropic({ baseURL: url, apiKey: "key" })("claude-sonnet-4-5"),
};

/** The body that a request goes out as, and its reply. */
async function sent(makeModel, request, answer = "Hello") {
  const server = await serveApis(() => answer);
  const [reply] = await makeModel(server).generate([{ ...PLAIN, ...request }]);
  return { ...server.requests.at(-1), reply };
}

const replyTo = async (api, json) => (await direct(await serve(() => ({ json })), api).generate([PLAIN]))[0];

describe.each(APIS)("%s", (api) => {
  const [own, throughSdk] = [(server) => direct(server, api), (server) => aiSdkModel(SDK[api](server))];

  test("gives a confidence, by letters where it has log-probabilities", async () => {
    const server = await serveApis((prompt) =>
      prompt.includes("Confidence") ? stating(prompt, "red", 75) : byLeaning(prompt),
    );
    const result = await ask({ ...ITEM, model: own(server) });
    expect(result.confidence).toBeCloseTo(0.75, 3);
    expect(result).toMatchObject({
      answer: "red",
      method: { read: api === "messages" ? "stated" : "letters" },
      model: { id: `test@${server.url}` },
    });
    expect(server.requests).toHaveLength(api === "messages" ? 2 : 3);
  });

  test("sends files and tools as the AI SDK's own provider does, and reads the calls", async () => {
    const toolCalls = [{ name: "weather", arguments: '{"city":"Oslo"}' }];
    const request = {
      ...attaching(file("image/png", "cGlj"), file("application/pdf", "cGRm")),
      tools: [TOOL],
      toolChoice: { name: "weather" },
    };
    const [ours, theirs] = [
      await sent(own, request, { text: "", toolCalls }),
      await sent(throughSdk, request, { text: "", toolCalls }),
    ];
    expect(partsOf(ours.body)).toHaveLength(3);
    expect(partsOf(ours.body)).toMatchObject(partsOf(theirs.body).map(({ title: _, ...part }) => part));
    expect([ours.body.tools, ours.body.tool_choice]).toEqual([theirs.body.tools, theirs.body.tool_choice]);
    for (const { reply } of [ours, theirs]) expect(reply).toMatchObject({ text: "", finish: "stop", toolCalls });
    const required = { tools: [TOOL], toolChoice: "required" };
    expect((await sent(own, required)).body.tool_choice).toEqual((await sent(throughSdk, required)).body.tool_choice);
  });

  test.each([
    [CLOSED, undefined, true],
    [{ ...CLOSED, required: [] }, undefined, false],
    [
      { ...CLOSED, properties: { city: { type: "array", items: { type: "object", properties: {} } } } },
      undefined,
      false,
    ],
    [CLOSED, false, false],
  ])(
    "is strict exactly when the schema qualifies and the application doesn't object: %#",
    async (schema, strict, expected) => {
      for (const makeModel of api === "messages" ? [own] : [own, throughSdk]) {
        const { body } = await sent(makeModel, { schema, strict });
        const format = body.response_format?.json_schema ?? body.text?.format;
        expect(Boolean(format ? format.strict : body.output_config?.format)).toBe(expected);
      }
    },
  );
});

test("Responses is never stored unless the application said so, and its settings join ours", async () => {
  const model = (server) => direct(server, "chat", { reasoningEffort: "low" });
  const answer = { text: { verbosity: "low" }, reasoning: { effort: "high" }, previous_response_id: "resp_1" };
  expect(await sent(model, { schema: CLOSED, carried: { api: "responses", answer } })).toMatchObject({
    url: "/v1/responses",
    body: { ...answer, store: false, max_output_tokens: 16, text: { verbosity: "low", format: { schema: CLOSED } } },
  });
  expect((await sent(model, { carried: { api: "responses", handling: { store: true } } })).body.store).toBe(true);
  const throughSdk = (server) => aiSdkModel(SDK.responses(server), { providerOptions: { openai: { user: "me" } } });
  expect((await sent(throughSdk, {})).body).toMatchObject({ store: false, user: "me" });
  const carried = { handling: { openai: { store: true } }, answer: { openai: { instructions: "In French." } } };
  expect((await sent(throughSdk, { carried })).body).toMatchObject({
    store: true,
    user: "me",
    instructions: "In French.",
  });
});

test("Messages gets the system prompt apart, a temperature that it takes, and room for a thinking budget", async () => {
  const model = (server) => direct(server, "messages", { model: "claude-test" });
  const messages = [{ role: "system", content: "Be brief." }, ...PLAIN.messages];
  expect((await sent(model, { messages, temperature: 1.5, seed: 1, logprobs: 5 })).body).toEqual({
    model: "claude-test",
    max_tokens: 8,
    system: "Be brief.",
    messages: PLAIN.messages,
    temperature: 1,
  });
  const thinking = { type: "enabled", budget_tokens: 2000 };
  const { body, reply } = await sent(model, { carried: { api: "messages", answer: { thinking } } });
  expect([body.max_tokens, body.thinking, body.temperature, codes(reply)]).toEqual([
    2008,
    thinking,
    undefined,
    ["fixed-temperature"],
  ]);
});

describe("a reply's text", () => {
  const message = (phase, text) => {
    const logprobs = [{ token: text, logprob: -1, top_logprobs: [] }];
    return {
      type: "message",
      id: phase,
      role: "assistant",
      phase,
      content: [{ type: "output_text", text, annotations: [], logprobs }],
    };
  };

  test("leaves commentary out, and its tokens too", async () => {
    const output = [message("commentary", "Let me check that."), message("final_answer", "Paris")];
    const server = await serve(() => ({ json: { ...wireReply("responses", ""), output } }));
    for (const model of [direct(server, "responses"), aiSdkModel(SDK.responses(server))])
      expect(await model.generate([{ ...PLAIN, logprobs: 1 }])).toMatchObject([
        { text: "Paris", tokens: [{ text: "Paris" }] },
      ]);
  });

  test("leaves thinking out, and Anthropic's cached tokens count as input", async () => {
    const content = [
      { type: "thinking", thinking: "Cusco?" },
      { type: "text", text: "Li" },
      { type: "text", text: "ma" },
    ];
    const usage = { input_tokens: 5, cache_read_input_tokens: 20, cache_creation_input_tokens: 100, output_tokens: 3 };
    expect(await replyTo("messages", { content, usage, stop_reason: "end_turn" })).toMatchObject({
      text: "Lima",
      usage: { inputTokens: 125, reusedInputTokens: 20, cacheWriteTokens: 100, outputTokens: 3 },
    });
  });

  test.each([
    ["responses", { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }, "length"],
    ["responses", { status: "incomplete", incomplete_details: { reason: "content_filter" } }, "refusal"],
    ["responses", { output: [{ type: "message", content: [{ type: "refusal", refusal: "No." }] }] }, "refusal"],
    ["responses", { status: "completed", usage: { input_tokens: 1, output_tokens: 16 } }, "length"],
    ["responses", { status: "in_progress" }, undefined],
    ["responses", { status: "incomplete" }, undefined],
    ["messages", { stop_reason: "model_context_window_exceeded" }, "length"],
    ["messages", { stop_reason: "refusal" }, "refusal"],
    ["messages", { stop_reason: "pause_turn" }, undefined],
    ["messages", { stop_reason: "schema_enforcement_failed" }, undefined],
  ])("of %s with %j ends as %s", async (api, fields, finish) => {
    const reply = replyTo(api, { ...wireReply(api, "Lima"), ...fields });
    if (finish) expect((await reply).finish).toBe(finish);
    else await expect(reply).rejects.toThrow("not finished");
  });
});

test("the cache keys on what can change a reply, and keeps nothing whose file could change", async () => {
  const [inner, cache] = [scripted(() => "Hello"), await openCache(scratch())];
  onTestFinished(() => cache.close());
  const model = withCache(inner, cache);
  const isCached = async (request) => Boolean((await model.generate([{ ...PLAIN, ...request }]))[0].cached);
  const [url, fileId] = [{ url: "https://example.invalid/a.png" }, { fileId: "file-1" }].map((where) =>
    attaching({ mediaType: "image/png", ...where }),
  );
  const distinct = [
    {},
    { carried: { answer: { top_p: 0.5 } } },
    { carried: { api: "responses" } },
    { tools: [TOOL] },
    attaching(file("image/png", "b25l")),
    attaching(file("image/png", "dHdv")),
  ];
  for (const request of distinct) expect([await isCached(request), await isCached(request)]).toEqual([false, true]);
  expect(await isCached({ carried: { api: "chat", answer: {}, handling: { store: false } } })).toBe(true);
  for (const request of [url, fileId])
    expect([await isCached(request), await isCached(request)]).toEqual([false, false]);
});

test("an estimate counts each page of a file", () => {
  const request = attaching(file("image/png", ""), { ...file("application/pdf", ""), pages: 3 });
  expect(estimateInput(request) - estimateInput(PLAIN)).toBe(4 * 1500);
});

describe("the AI SDK", () => {
  test("tells when it drops the temperature", async () => {
    const { body, reply } = await sent((server) => aiSdkModel(openaiSdk(server)("gpt-5")), {});
    expect([body.temperature, codes(reply)]).toEqual([undefined, ["fixed-temperature"]]);
  });

  test("takes an id, to tell two servers apart", () => {
    expect(aiSdkModel(SDK.chat({ url: "http://127.0.0.1:9" }), { id: "staging" }).id).toBe("staging");
  });

  test.each([{ azure: { user: "me" } }, { openai: { user: "me" } }])(
    "asks Azure for log-probabilities beside %j",
    async (providerOptions) => {
      const model = (server) => aiSdkModel(openaiSdk(server, { name: "azure" })("gpt-4.1"), { providerOptions });
      expect((await sent(model, { logprobs: 5 })).body).toMatchObject({ user: "me", top_logprobs: 5, store: false });
    },
  );
});
