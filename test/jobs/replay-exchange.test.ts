import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { openaiCompatible } from "../../src/index.js";
import { replayExchange } from "../../src/jobs/replay-exchange.js";
import { LATEST_PROMPTS } from "../../src/prompts/versions.js";
import { sdkExchange } from "../../src/protocols/ai-sdk-exchange.js";
import { hasUnpairedResults } from "../../src/protocols/tool-results.js";
import { messagesOf } from "../../src/protocols/tool-turns.js";
import { stored } from "../support/recording.js";
import { each, edit, howsure, LABELS, modelFlags, ownRequests, rightLabel, shop, shopProxy } from "../support/shop.js";
import { APIS } from "../support/three-apis.js";

const CITIES = ["Oslo", "Cairo"];
const RESULTS = { Oslo: "snow", Cairo: "sand" };
const SIGNATURE = { google: { thought_signature: "c2lnbmVk" } };
const THOUGHT = { type: "thinking", thinking: "Both are needed.", signature: "c2VhbGVk" };

/** Two calls, and their results in the order of `answered`. */
function conversation(api, answered = CITIES.toReversed(), number = 1) {
  const user = { role: "user", content: `Ticket ${number}` };
  const call = (city) => ({ name: "weather", arguments: JSON.stringify({ city }) });
  const calls = CITIES.map((id, place) => ({
    id,
    function: call(id),
    ...(place === 0 && { extra_content: SIGNATURE }),
  }));
  const uses = CITIES.map((id) => ({ type: "tool_use", id, name: "weather", input: { city: id } }));
  return {
    chat: {
      messages: [
        user,
        { role: "assistant", tool_calls: calls, reasoning_content: THOUGHT.thinking },
        ...answered.map((id) => ({ role: "tool", tool_call_id: id, content: RESULTS[id] })),
      ],
    },
    responses: {
      input: [
        user,
        ...CITIES.map((id) => ({ type: "function_call", call_id: id, ...call(id) })),
        ...answered.map((id) => ({ type: "function_call_output", call_id: id, output: RESULTS[id] })),
      ],
    },
    messages: {
      max_tokens: 64_000,
      thinking: { type: "enabled", budget_tokens: 30_000 },
      messages: [
        user,
        { role: "assistant", content: [THOUGHT, ...uses] },
        {
          role: "user",
          content: answered.map((id) => ({ type: "tool_result", tool_use_id: id, content: RESULTS[id] })),
        },
      ],
    },
  }[api];
}

async function recording(api, body = conversation(api)) {
  const upstream = await shop(({ isVariant }) =>
    !isVariant ? { text: "shipping", before: api === "messages" ? [THOUGHT] : [] } : undefined,
  );
  const { rating, store } = await shopProxy(upstream, "small", { choices: LABELS });
  await rating(api, body);
  const [recorded] = await stored(store);
  const variants = upstream.requests.slice(1).map(({ raw }) => raw);
  /** The request for a new reply, as that model's server gets it. */
  async function replay(
    model = openaiCompatible({ model: "small", baseURL: upstream.url, api }),
    server = upstream,
    old = recorded,
  ) {
    await replayExchange(old, { options: { model, choices: LABELS }, api, writes: true });
    return ownRequests(server).at(-1);
  }
  return { recorded, variants, replay, upstream };
}

test.each(APIS)("through %s, each result stays with its call in the variants and in a replay", async (api) => {
  const { variants, replay } = await recording(api);
  expect(variants).toEqual((await recording(api, conversation(api, CITIES))).variants);
  expect(variants[0]).toMatch(/Oslo.*Cairo.*snow.*sand/);
  expect((await replay()).raw).toMatch(/(c\d{8}).*Oslo.*(c\d{8}).*Cairo.*\1.{1,30}snow.*\2.{1,30}sand/);
});

test("the same holds for the AI SDK, whose results come in one message", () => {
  const part = (type, more) => (id) => ({ type, toolCallId: id, toolName: "weather", ...more(id) });
  const signed = { google: { thoughtSignature: "c2lnbmVk" } };
  const asked = part("tool-call", (city) => ({ input: { city }, providerOptions: city === "Oslo" ? signed : {} }));
  const answered = part("tool-result", (city) => ({
    output: { type: "content", value: [RESULTS[city], " today"].map((text) => ({ type: "text", text })) },
  }));
  for (const order of [CITIES, CITIES.toReversed()]) {
    const prompt = [
      { role: "assistant", content: CITIES.map(asked) },
      { role: "tool", content: order.map(answered) },
    ];
    const [calls, results] = messagesOf(
      sdkExchange({ prompt }, { provider: "p", content: [] }).turns,
      LATEST_PROMPTS,
      true,
    );
    expect(results.tool.results.map(({ text }) => text)).toEqual(["snow today", "sand today"]);
    expect(calls.tool.calls.map((call) => call.signed)).toEqual([{ extra_content: SIGNATURE }, undefined]);
  }
});

test("signatures go back to the provider that made them, and to no other", async () => {
  const { replay } = await recording("chat");
  const [, own] = (await replay()).body.messages;
  expect(own).toMatchObject({ reasoning_content: THOUGHT.thinking, tool_calls: [{ extra_content: SIGNATURE }, {}] });
  const other = await shop();
  const sentTo = async (model) => (await replay(openaiCompatible({ model, baseURL: other.url }), other)).raw;
  expect(await sentTo("large")).not.toMatch(/extra_content|reasoning_content/);
  expect((await sentTo("gemini-3-pro")).match(/"thought_signature":"\w+"/g)).toEqual([
    '"thought_signature":"skip_thought_signature_validator"',
  ]);
});

test("a replay through Messages has the recorded limit, and the thinking before its calls", async () => {
  const { replay, upstream } = await recording("messages");
  const model = openaiCompatible({ model: "large", baseURL: upstream.url, api: "messages" });
  // By the second, the model is known to reason.
  for (const { body } of [await replay(model), await replay(model)]) {
    expect(body).toMatchObject({ max_tokens: 64_000, thinking: { budget_tokens: 30_000 } });
    expect(body.messages[1].content[0]).toEqual(THOUGHT);
  }
});

test("results without ids are refused for a replay only if they could be paired two ways", async () => {
  const call = (city) => ({ type: "tool-call", name: "weather", arguments: city });
  const turns = (cities, texts) => [
    { role: "assistant", parts: cities.map(call) },
    ...texts.map((text) => ({ role: "tool", parts: [{ type: "text", text }] })),
  ];
  const cases = [
    turns(CITIES, ["a", "b"]),
    turns(CITIES, ["a", "a"]),
    turns(["Oslo", "Oslo"], ["a", "b"]),
    turns(["Oslo"], ["a"]),
  ];
  expect(cases.map(hasUnpairedResults)).toEqual([true, false, false, false]);

  const upstream = await shop();
  const { rating, store } = await shopProxy(upstream, "small", { choices: LABELS });
  const withoutIds = (body) => JSON.parse(JSON.stringify(body, (key, value) => (/id$/.test(key) ? undefined : value)));
  await each(1, 20, (number) => rating("chat", withoutIds(conversation("chat", CITIES, number))));
  const sample = join(dirname(store), "sample.csv");
  await howsure("sample", store, "-n", "20", "-o", sample);
  edit(sample, rightLabel);
  expect((await howsure("tune", sample, "--max-error", "50%", "--json")).json.failedRows).toBe(0);
  upstream.requests.length = 0;
  await expect(howsure("tune", sample, "--max-error", "50%", modelFlags(upstream, "large"))).rejects.toThrow(
    "without the ids",
  );
  expect(upstream.requests).toEqual([]);
});
