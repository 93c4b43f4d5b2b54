import Anthropic from "@anthropic-ai/sdk";
import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { withRating } from "../../../src/serve/event-stream.js";
import { PROXIED } from "../../../src/serve/formats/routes.js";
import {
  APIS,
  outputMessage,
  PATHS,
  PNG,
  provider,
  proxyTo,
  requestIn,
  streamText,
  TWO_OF_THREE,
  WIRE,
} from "../../support/three-apis.js";
import { CAPITAL } from "../../support/upstream.js";

const STATED = { method: { read: "stated" } };

async function rate(api, reply, more = {}, variants = TWO_OF_THREE, settings = STATED) {
  const upstream = await provider(reply, variants);
  const { rating } = await proxyTo(upstream, settings);
  return { ...(await rating(api, requestIn(api, CAPITAL, undefined, more))), added: upstream.added() };
}

describe.each(APIS)("a stream of %s", (api) => {
  const events = WIRE[api].events(WIRE[api].whole({ text: "Zürich" }));

  test("keeps every byte but the score's, however it is cut and whatever ends its lines", async () => {
    const format = PROXIED[`/v1${PATHS[api]}`];
    const cuts = fc.array(fc.nat(2000), { maxLength: 30 }).map((places) => [0, ...places.sort((a, b) => a - b)]);
    const keeps = fc.asyncProperty(cuts, fc.constantFrom("\n", "\r\n", "\r"), async (places, lineEnd) => {
      const sent = `: waiting\n\nid: 7\n${streamText(events)}`
        .replace('"model":', '"n": 1.0,  "model":')
        .replaceAll("\n", lineEnd);
      const parts = places.map((place, index) => Buffer.from(sent).subarray(place, places[index + 1]));
      let got = "";
      for await (const text of withRating(parts, {
        format,
        redact: String,
        waits: true,
        rate: async () => ({ code: "x" }),
      }))
        got += text;
      expect(got.split(/"howsure":\{"code":"x"\},|,"howsure":\{"code":"x"\}/)).toEqual([
        expect.any(String),
        expect.any(String),
      ]);
      expect(got.replace(/"howsure":\{"code":"x"\},|,"howsure":\{"code":"x"\}/, "")).toBe(sent);
    });
    await fc.assert(keeps, { seed: 1, numRuns: 60 });
  });

  test("that breaks off is an error in the real client", async () => {
    const { origin, baseURL } = await proxyTo(await provider({ events: events.slice(0, 3) }));
    const [openai, body] = [new OpenAI({ baseURL, apiKey: "k" }), requestIn(api, CAPITAL)];
    const whole = {
      chat: () => openai.chat.completions.stream(body).finalChatCompletion(),
      responses: () => openai.responses.stream(body).finalResponse(),
      messages: () => new Anthropic({ baseURL: origin, apiKey: "k" }).messages.stream(body).finalMessage(),
    };
    await expect(whole[api]()).rejects.toThrow(/broke off/);
  });
});

test("a streamed chat reply has its usage once, in the last chunk, beside the score", async () => {
  const { post } = await proxyTo(await provider("Paris", TWO_OF_THREE), STATED);
  const text = await (await post("chat", requestIn("chat", CAPITAL, undefined, { stream: true }))).text();
  const chunks = [...text.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));
  expect(chunks.filter(({ usage }) => usage)).toEqual([chunks.at(-1)]);
  expect(chunks.at(-1)).toMatchObject({ usage: { total_tokens: 25 }, howsure: { confidence: 0.5 } });
});

describe("variants take over", () => {
  test.each([
    [
      "chat",
      {
        store: false,
        reasoning_effort: "high",
        service_tier: "flex",
        safety_identifier: "s",
        chat_template_kwargs: { enable_thinking: false },
        provider: { zdr: true },
      },
      { web_search_options: {}, plugins: [{ id: "web" }], stop: "x", parallel_tool_calls: false },
    ],
    [
      "responses",
      { store: false, reasoning: { effort: "high" }, previous_response_id: "resp_0", text: { verbosity: "low" } },
      { background: false },
    ],
    [
      "messages",
      {
        thinking: { type: "adaptive" },
        output_config: { effort: "low" },
        metadata: { user_id: "u" },
        inference_geo: "us",
      },
      { mcp_servers: [{ name: "m" }], container: "c" },
    ],
  ])("the settings of a request to %s, but none that runs a tool", async (api, kept, dropped) => {
    const { added } = await rate(api, "Paris", { ...kept, ...dropped });
    expect(added).toHaveLength(3);
    for (const { body } of added) {
      expect(body).toMatchObject(kept);
      expect(Object.keys(dropped).filter((name) => name in body)).toEqual([]);
    }
  });

  test("the settings for privacy in a judge's calls too, without the stored turns", async () => {
    const more = { store: false, user: "u", previous_response_id: "resp_0" };
    const upstream = await provider("Paris", ["Answer: Lyon"]);
    await (await proxyTo(upstream, { method: "sampling" })).rating(
      "responses",
      requestIn("responses", CAPITAL, undefined, more),
    );
    const [{ body }] = upstream.judged();
    expect([body.store, body.user, body.previous_response_id]).toEqual([false, "u", undefined]);
  });

  test.each([
    ["responses", { instructions: "Reply in French." }],
    [
      "responses",
      {
        input: [
          { role: "developer", content: [{ type: "input_text", text: "Reply in French." }] },
          { role: "user", content: CAPITAL },
        ],
      },
    ],
    ["messages", { system: "Reply in French." }],
    ["messages", { system: [{ type: "text", text: "Reply in French." }] }],
    ["messages", { howsure: { context: "Reply in French." } }],
  ])("the system prompt and the context (%#)", async (api, more) => {
    expect((await rate(api, "Paris", more)).added.map(({ raw }) => raw.includes("Reply in French."))).toEqual([
      true,
      true,
      true,
    ]);
  });

  test.each([true, false])("the client's own strict: %s", async (strict) => {
    const schema = {
      type: "object",
      properties: { a: { type: "number" } },
      required: ["a"],
      additionalProperties: false,
    };
    const response_format = { type: "json_schema", json_schema: { name: "x", schema, strict } };
    const { added } = await rate("chat", '{"a":1}', { response_format }, ['{"a":1}'], { method: "sampling", n: 1 });
    expect(added.map(({ body }) => body.response_format.json_schema.strict ?? false)).toEqual([strict]);
  });

  const [url, data] = ["https://pictures.invalid/a.png", Buffer.from("%PDF-1.7 scanned").toString("base64")];
  const file = { filename: "a.pdf", file_data: `data:application/pdf;base64,${data}` };
  test.each([
    ["chat", { type: "image_url", image_url: { url, detail: "low" } }],
    ["chat", { type: "file", file }],
    ["responses", { type: "input_file", ...file }],
    ["responses", { type: "input_image", file_id: "file-1", detail: "high" }],
    ["messages", { type: "document", source: { type: "base64", media_type: "application/pdf", data } }],
    ["messages", { type: "image", source: { type: "url", url } }],
  ])("a file that is the whole message, as it was sent (%#)", async (api, part) => {
    const key = api === "responses" ? "input" : "messages";
    const { added } = await rate(api, "Paris", { [key]: [{ role: "user", content: [part] }] });
    expect(added.map(({ body }) => body[key][0].content[0])).toMatchObject([part, part, part]);
  });

  test("a picture that a tool returned", async () => {
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PNG.toString("base64") } };
    const messages = [
      { role: "user", content: CAPITAL },
      { role: "assistant", content: [{ type: "tool_use", id: "a", name: "map", input: {} }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: [image] }] },
    ];
    const { added } = await rate("messages", "Paris", { messages });
    expect(added.map(({ body }) => body.messages[0].content[0])).toMatchObject([image, image, image]);
  });
});

test.each([false, true])("thinking and commentary are not the answer (streamed: %s)", async (stream) => {
  const before = [
    { type: "thinking", thinking: "Cusco?", signature: "s" },
    { type: "text", text: "Li" },
  ];
  expect((await rate("messages", { before, text: "ma" }, { stream })).answer).toBe("Lima");
  const commentary = [outputMessage("Let me check.", { phase: "commentary" })];
  expect((await rate("responses", { before: commentary, text: "Lima" }, { stream })).answer).toBe("Lima");
});

test("with claims, a refusal has nothing to check, whatever tools were offered", async () => {
  const more = { howsure: { claims: true, context: "Elm shut in 1931." }, tools: [{ type: "function", name: "ping" }] };
  const { confidence, warnings } = await rate(
    "responses",
    "That information is not in the documents provided.",
    more,
    [],
    {},
  );
  expect([confidence, warnings.map(({ code }) => code)]).toEqual([0, ["nothing-to-check", "tool-choice-unrated"]]);
});

const cut = { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } };
test.each([
  ["responses", { text: "Par", ...cut }, { stream: true }, "input"],
  ["responses", { before: [{ type: "reasoning" }], ...cut }, {}, "input"],
  ["responses", "Par", { max_output_tokens: 5 }, "input"],
  ["responses", { status: "queued" }, { background: true }, "input"],
  ["messages", { text: "Par", stop_reason: "max_tokens" }, { stream: true }, "input"],
  ["messages", { text: "Paris", stop_reason: "pause_turn" }, {}, "input"],
  ["responses", "Paris", { conversation: "conv_1" }, "unsupported"],
  ["responses", "Paris", { prompt: { id: "pmpt_1" } }, "unsupported"],
  [
    "responses",
    "Paris",
    {
      input: [
        { type: "item_reference", id: "msg_1" },
        { role: "user", content: "And?" },
      ],
    },
    "unsupported",
  ],
  [
    "responses",
    "Paris",
    { previous_response_id: "r", input: [{ type: "function_call_output", call_id: "a", output: "1" }] },
    "unsupported",
  ],
  [
    "messages",
    "ris",
    {
      messages: [
        { role: "user", content: CAPITAL },
        { role: "assistant", content: "Pa" },
      ],
    },
    "unsupported",
  ],
])(
  "a reply that is unfinished, or whose prompt can't be seen, gets a reason and no call (%#)",
  async (api, reply, more, code) => {
    expect(await rate(api, reply, more)).toEqual({ code, error: expect.any(String), added: [] });
  },
);

test("Anthropic's client gets errors in its own form, the proxy's and the upstream's", async () => {
  const json = { type: "error", error: { type: "overloaded_error", message: "upstream-key waits" } };
  const upstream = await provider({ status: 529, json, headers: { "request-id": "req-9" } });
  const { origin, post } = await proxyTo(upstream, {}, { key: "client-key" });
  const failure = (apiKey, more) =>
    new Anthropic({ baseURL: origin, apiKey, maxRetries: 0 }).messages
      .create(requestIn("messages", CAPITAL, undefined, more))
      .catch((error) => error);
  expect(await failure("wrong")).toMatchObject({
    status: 401,
    error: { type: "error", error: { type: "authentication_error" } },
  });
  expect(await failure("client-key", { howsure: { attach: ["a.png"] } })).toMatchObject({
    status: 400,
    error: { error: { type: "invalid_request_error" } },
  });
  expect(await failure("client-key")).toMatchObject({
    status: 529,
    requestID: "req-9",
    error: { error: { message: "[key] waits" } },
  });
  await post("messages", requestIn("messages", CAPITAL), { "x-api-key": "client-key", "anthropic-beta": "b1" });
  expect(upstream.requests.at(-1).headers).toMatchObject({ "anthropic-beta": "b1", "x-api-key": "upstream-key" });
  expect((await post("/ask", { question: CAPITAL, attach: ["a.png"] }, { "x-api-key": "client-key" })).status).toBe(
    400,
  );
});

test.each(APIS)("%s follows the OpenAPI description", async (api) => {
  const { origin, post } = await proxyTo(await provider("Paris", TWO_OF_THREE), STATED);
  const { requestBody, responses } = (await (await fetch(`${origin}/openapi.json`)).json()).paths[`/v1${PATHS[api]}`]
    .post;
  const fits = ({ content }, value) =>
    new Validator(content["application/json"].schema, "2020-12").validate(JSON.parse(JSON.stringify(value))).valid;
  const body = requestIn(api, CAPITAL, undefined, { howsure: { claims: false, sourced: false } });
  const reply = await (await post(api, body)).json();
  expect([fits(requestBody, body), fits(requestBody, { ...body, howsure: { model: "x" } })]).toEqual([true, false]);
  expect([fits(responses[200], reply), fits(responses[200], { howsure: { confidence: 2 } })]).toEqual([true, false]);
});
