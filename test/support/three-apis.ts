import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { onTestFinished } from "vitest";
import { openaiCompatible } from "../../src/index.js";
import { createApp } from "../../src/serve/app.js";
import { serve } from "./serve-for-test.js";

export const APIS = ["chat", "responses", "messages"];
export const PATHS = { chat: "/chat/completions", responses: "/responses", messages: "/messages" };

/** Whether howsure wrote the request, and not the application. */
const isAdded = ({ raw }) => /Reply with|List up to|Think step by step/.test(raw);

const isJudging = ({ raw }) => raw.includes("First answer");

const halves = (text) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];
const argumentsOf = ([, values]) => (typeof values === "string" ? values : JSON.stringify(values));

// Each format writes `{text, calls: [[name, arguments]]}` whole and as events, as its provider does.
const chat = {
  whole: ({ text = null, calls }) => ({
    id: "reply-1",
    object: "chat.completion",
    created: 1,
    model: "served-1",
    choices: [
      {
        index: 0,
        message: {
          role: "assistant",
          content: text,
          tool_calls: calls?.map((call, index) => ({
            id: `call-${index}`,
            type: "function",
            function: { name: call[0], arguments: argumentsOf(call) },
          })),
        },
        finish_reason: calls ? "tool_calls" : "stop",
      },
    ],
    usage: { prompt_tokens: 20, completion_tokens: 5, total_tokens: 25 },
  }),
  events({ choices: [{ message, finish_reason }], usage }) {
    const calls = (message.tool_calls ?? []).flatMap(({ function: call, ...rest }, index) => [
      { index, ...rest, function: { name: call.name, arguments: "" } },
      ...halves(call.arguments).map((piece) => ({ index, function: { arguments: piece } })),
    ]);
    const deltas = [
      ...(message.content ? halves(message.content) : []).map((content) => ({ content })),
      ...calls.map((call) => ({ tool_calls: [call] })),
    ];
    return [...chunksOf(deltas, finish_reason), { ...CHUNK, choices: [], usage }, "[DONE]"];
  },
};

const CHUNK = { id: "reply-1", object: "chat.completion.chunk", created: 1, model: "served-1" };

export function chunksOf(deltas, finish) {
  const chunk = (delta, finish_reason = null) => ({ ...CHUNK, choices: [{ index: 0, delta, finish_reason }] });
  return [chunk({ role: "assistant" }), ...deltas.map((delta) => chunk(delta)), chunk({}, finish)];
}

export const outputMessage = (text, more = {}, annotations = []) => ({
  type: "message",
  id: `msg_${text.length}`,
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text, annotations }],
  ...more,
});

const responses = {
  whole: ({ text, calls = [], before = [], ...more }) => ({
    id: "reply-1",
    object: "response",
    created_at: 1,
    model: "served-1",
    status: "completed",
    output: [
      ...before,
      ...(text === undefined ? [] : [outputMessage(text)]),
      ...calls.map((call, index) => ({
        type: "function_call",
        id: `fc_${index}`,
        call_id: `call-${index}`,
        status: "completed",
        name: call[0],
        arguments: argumentsOf(call),
      })),
    ],
    usage: { input_tokens: 20, output_tokens: 5, total_tokens: 25 },
    ...more,
  }),
  events(response) {
    const items = response.output.flatMap((item, output_index) => {
      const place = { output_index, item_id: item.id, content_index: 0 };
      const [part] = item.content ?? [];
      const start = part ? { content: [] } : { arguments: "" };
      const kind = part ? "output_text" : "function_call_arguments";
      return [
        { type: "response.output_item.added", output_index, item: { ...item, ...start } },
        ...(part ? [{ type: "response.content_part.added", ...place, part: { ...part, text: "" } }] : []),
        ...halves(part?.text ?? item.arguments).map((delta) => ({ type: `response.${kind}.delta`, ...place, delta })),
        { type: `response.${kind}.done`, ...place, text: part?.text, arguments: item.arguments },
        { type: "response.output_item.done", output_index, item },
      ];
    });
    const created = { type: "response.created", response: { ...response, status: "in_progress", output: [] } };
    return [created, ...items, { type: `response.${response.status}`, response }].map((event, sequence_number) => ({
      ...event,
      sequence_number,
    }));
  },
};

const messages = {
  whole: ({ text, calls = [], before = [], ...more }) => ({
    id: "reply-1",
    type: "message",
    role: "assistant",
    model: "served-1",
    content: [
      ...before,
      ...(text === undefined ? [] : [{ type: "text", text }]),
      ...calls.map((call, index) => ({
        type: "tool_use",
        id: `call-${index}`,
        name: call[0],
        input: JSON.parse(argumentsOf(call) || "{}"),
      })),
    ],
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: 20, output_tokens: 5 },
    ...more,
  }),
  events({ content, stop_reason, ...message }) {
    const blocks = content.flatMap((block, index) => {
      const [empty, deltas] = block.input
        ? [
            { input: {} },
            ["", ...halves(JSON.stringify(block.input))].map((partial_json) => ({
              type: "input_json_delta",
              partial_json,
            })),
          ]
        : block.text
          ? [{ text: "" }, halves(block.text).map((text) => ({ type: "text_delta", text }))]
          : [{}, []];
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    return [
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      ...blocks,
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 5 } },
      { type: "ping" },
      { type: "message_stop" },
    ];
  },
};

export const WIRE = { chat, responses, messages };

export function streamText(events) {
  const frame = (event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`;
  return events.map(frame).join("");
}

/**
 * A server with all three routes. The application's request gets `reply`, and the variants get those of `variants` in
 * turn. Each is text, `{text, calls}`, `{events}`, `{stream}` with the raw text, or `{status, json}`. A judge hears "No".
 */
export async function provider(reply, variants = [reply]) {
  let turn = 0;
  const server = await serve(async (body, { request, response }) => {
    const wire = WIRE[APIS.find((api) => request.url.endsWith(PATHS[api]))];
    const raw = JSON.stringify(body);
    const chosen = await (isJudging({ raw }) ? "No" : isAdded({ raw }) ? variants[turn++ % variants.length] : reply);
    const said = typeof chosen === "string" ? { text: chosen } : chosen;
    if (said.json) return said;
    if (!body.stream) return { json: wire.whole(said), headers: { "request-id": "req-1" } };
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(said.stream ?? streamText(said.events ?? wire.events(wire.whole(said))));
  });
  const judged = () => server.requests.filter(isJudging);
  return { ...server, judged, added: () => server.requests.filter((one) => isAdded(one) && !isJudging(one)) };
}

/** The proxy in this process, which starts faster than the command does. */
export async function proxyTo(upstream, settings = {}, options = {}) {
  const model = openaiCompatible({ model: "test", baseURL: upstream.url, apiKey: "upstream-key", retries: 0 });
  const limits = { timeoutMs: 60_000, maxN: 16, maxRequests: 512, maxBodyBytes: 4e6 };
  const quiet = { onRating() {}, onWarning() {}, log() {} };
  const { profile, ...shared } = settings;
  const models = [{ settings: { model, ...shared }, bare: model }];
  const profiles = profile ? [{ name: "profile.json", profile }] : [];
  const app = createApp({ models, profiles, ...limits, ...quiet, ...options });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false })).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const post = (api, body, headers = {}) =>
    fetch(`${origin}/v1${PATHS[api] ?? api}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  /** The score in a reply, whole or streamed. */
  async function rating(api, body) {
    const text = await (await post(api, body)).text();
    const found = JSON.parse(body.stream ? /^data: (.*"howsure".*)$/m.exec(text)[1] : text);
    return (found.response ?? found).howsure;
  }
  return { origin, baseURL: `${origin}/v1`, post, rating };
}

/** One question in each format, with these function tools. */
export function requestIn(api, text, tools, more = {}) {
  const messages = [{ role: "user", content: text }];
  const bodies = {
    chat: { messages, tools: tools?.map((tool) => ({ type: "function", function: tool })) },
    responses: { input: text, tools: tools?.map((tool) => ({ type: "function", ...tool })) },
    messages: {
      messages,
      max_tokens: 99,
      tools: tools?.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    },
  };
  return { model: "any", ...bodies[api], ...more };
}

/** A real picture of one pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

/** What variants say in the tests of plain replies: the two that agree with "Paris" state 90% and 60%, of three. */
export const TWO_OF_THREE = [
  "Answer: Paris\nConfidence: 90%",
  "Answer: Lyon\nConfidence: 80%",
  "Answer: Paris\nConfidence: 60%",
];
