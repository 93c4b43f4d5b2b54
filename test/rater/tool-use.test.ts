import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareArguments } from "../../src/compare/arguments.js";
import { openaiCompatible, tune } from "../../src/index.js";
import { APIS, chunksOf, outputMessage, provider, proxyTo, requestIn, TWO_OF_THREE } from "../support/three-apis.js";

const TOOLS = ["weather", "ping", "add", "route", "open"].map((name) => ({ name, parameters: { type: "object" } }));
const calling = (...calls) => ({ calls });
const [OSLO, BERN] = [
  ["weather", { city: "Oslo" }],
  ["weather", { city: "Bern" }],
];
const TEA = ["add", { item: "tea" }];

async function rate(api, reply, variants, more = {}, settings = {}) {
  const upstream = await provider(reply, variants);
  const { rating } = await proxyTo(upstream, settings);
  return { ...(await rating(api, requestIn(api, "Go on.", TOOLS, more))), upstream };
}

describe.each(APIS)("on %s, a call against its variants", (api) => {
  test.each([
    [
      "keys in another order",
      [["open", { filter: { size: "M", colour: "red" } }]],
      [["open", { filter: { colour: "red", size: "M" } }]],
      1,
    ],
    ["parallel calls in another order", [OSLO, BERN], [BERN, OSLO], 1],
    ["twice against twice", [TEA, TEA], [TEA, TEA], 1],
    ["twice against once", [TEA, TEA], [TEA], 0],
    ["once against twice", [TEA], [TEA, TEA], 0],
    ["a list reversed", [["route", { stops: ["Oslo", "Bern"] }]], [["route", { stops: ["Bern", "Oslo"] }]], 0],
    ["another case", [["open", { path: "Notes.txt" }]], [["open", { path: "notes.txt" }]], 0],
    ["an argument more", [OSLO], [["weather", { city: "Oslo", days: 9 }]], 0],
    ["null against nothing", [["open", { mode: null }]], [["open", {}]], 0],
    ["another tool with the same arguments", [OSLO], [["route", { city: "Oslo" }]], 0],
    ["no arguments", [["ping", ""]], [["ping", {}]], 1],
    ["no arguments against no call", [["ping", ""]], undefined, 0],
  ])("%s", async (_, calls, others, confidence) => {
    const variants = [others ? { calls: others } : "No call is needed."];
    expect(await rate(api, { calls }, variants, { stream: true })).toMatchObject({ confidence });
  });

  test("no call is a choice too: a variant that calls a tool counts against the reply", async () => {
    const variants = [TWO_OF_THREE[0], { text: "Answer: Paris", calls: [OSLO] }, TWO_OF_THREE[2]];
    const rated = await rate(api, "Paris", variants);
    expect(rated).toMatchObject({ answer: "Paris", confidence: 0.5, toolChoice: { answer: [] } });
    expect(rated.toolChoice.confidence).toBeCloseTo(2 / 3);
    expect(rated.upstream.added().map(({ body }) => body.tools.length)).toEqual([5, 5, 5]);
  });
});

test("several calls have their fields under each tool's name", async () => {
  const variants = [
    calling(OSLO, BERN),
    calling(["weather", { city: "Rome" }], OSLO),
    calling(OSLO),
    calling(BERN, OSLO),
    "No.",
  ];
  expect(await rate("chat", calling(OSLO, BERN), variants)).toMatchObject({
    answer: { weather: [{ city: "Oslo" }, { city: "Bern" }] },
    confidence: 0.4,
    toolChoice: { answer: ["weather", "weather"], confidence: 0.6 },
    fields: {
      "weather.length": { confidence: 0.6 },
      "weather[0].city": { confidence: 0.8 },
      "weather[1].city": { confidence: 0.4 },
    },
  });
});

test("long ids differ in their last digit, and arguments that break their schema get 0", async () => {
  const id = (digit) => calling(["open", `{"id": 1234567890123456789${digit}}`]);
  expect(await rate("chat", id(1), [id(2)])).toMatchObject({ confidence: 0, toolChoice: { confidence: 1 } });
  const tools = [{ type: "function", function: { name: "weather", parameters: { required: ["days"] } } }];
  expect(await rate("chat", calling(OSLO), undefined, { tools })).toMatchObject({
    confidence: 0,
    warnings: [{ code: "schema-mismatch" }],
  });
});

test("two values agree on every argument exactly when they are equal", () => {
  const value = fc
    .dictionary(
      fc.constantFrom("a", "b"),
      fc.letrec((tie) => ({
        one: fc.oneof(
          { maxDepth: 2 },
          fc.constantFrom(null, 0, "0", "x", "X"),
          fc.array(tie("one"), { maxLength: 2 }),
          fc.dictionary(fc.constant("a"), tie("one")),
        ),
      })).one,
    )
    .map((made) => JSON.parse(JSON.stringify(made)));
  const agree = (a, b) => compareArguments(a, [b]).every(({ agrees }) => agrees[0]);
  const isEqual = (a, b) => JSON.stringify(a, ["a", "b"]) === JSON.stringify(b, ["a", "b"]);
  fc.assert(
    fc.property(value, value, (a, b) => agree(a, structuredClone(a)) && agree(a, b) === isEqual(a, b)),
    { seed: 1, numRuns: 2000 },
  );
});

describe("a call in chunks", () => {
  const piece = (index, id, name, text) => ({ index, id, function: { name, arguments: text } });
  const streamed = (pieces, finish = "tool_calls") => ({
    events: [
      ...chunksOf(
        pieces.map((one) => ({ tool_calls: [one] })),
        finish,
      ),
      "[DONE]",
    ],
  });
  const [oslo, bern] = ['{"city":"Oslo"}', '{"city":"Bern"}'];
  const both = { weather: [{ city: "Oslo" }, { city: "Bern" }] };
  const rest = (index, text) => piece(index, undefined, undefined, text);

  test.each([
    [[piece(1, "a", "weather", '{"ci'), rest(1, 'ty":"Z\\u00'), rest(1, 'fcrich"}')], { city: "Zürich" }],
    [
      [
        piece(0, "a", "weather", '{"city":'),
        piece(1, "b", "weather", '{"city":'),
        rest(0, '"Oslo"}'),
        rest(1, '"Bern"}'),
      ],
      both,
    ],
    [[piece(0, "a", "weather", oslo), piece(0, "b", "weather", bern)], both],
    [
      [
        piece(undefined, "a", "weather", oslo),
        piece(undefined, "b", "weather", '{"city":'),
        rest(undefined, '"Bern"}'),
      ],
      both,
    ],
    [[piece(0, "a", "ping", ""), piece(0, "b", "weather", bern)], { ping: [{}], weather: [{ city: "Bern" }] }],
    [[piece(0, "a", "weather", '{"city":'), piece(0, "a", "weather", '"Oslo"}')], { city: "Oslo" }],
  ])("is put together (%#)", async (pieces, answer) => {
    expect((await rate("chat", streamed(pieces), ["No."], { stream: true })).answer).toEqual(answer);
  });

  test.each([
    [[piece(0, "a", "weather", oslo), rest(0, oslo)], "tool_calls"],
    [[piece(0, "a", "weather", '{"city":"Os')], "tool_calls"],
    [[piece(0, "a", "weather", '{"city":"Os')], "length"],
    [[piece(0, "a", "unknown", oslo)], "tool_calls"],
  ])("is never repaired (%#)", async (pieces, finish) => {
    const { code, upstream } = await rate("chat", streamed(pieces, finish), ["No."], { stream: true });
    expect([code, upstream.added()]).toEqual(["input", []]);
  });
});

test("a forced tool is forced on the variants, and they see what earlier calls returned", async () => {
  const messages = [
    { role: "user", content: "Go on." },
    { role: "assistant", content: [{ type: "tool_use", id: "a", name: "ping", input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: [{ type: "text", text: "pong" }] }] },
  ];
  const tool_choice = { type: "tool", name: "weather", disable_parallel_tool_use: true };
  const { upstream } = await rate("messages", calling(OSLO), undefined, { messages, tool_choice });
  const seen = upstream
    .added()
    .map(({ body, raw }) => [body.tool_choice, raw.includes("Called ping with {}\\ntool: pong")]);
  expect(seen).toEqual(Array(5).fill([tool_choice, true]));
});

describe("the provider's own tools", () => {
  const search = { type: "web_search_call", id: "ws_1", status: "completed" };
  const tools = [{ type: "web_search" }, { type: "function", ...TOOLS[0] }];
  const bash = [{ type: "bash_20250124", name: "bash" }];

  test("are offered to no variant, and the message after them is rated", async () => {
    const before = [{ type: "reasoning", id: "rs_1", summary: [] }, search];
    const rated = await rate("responses", { text: "Paris", before }, TWO_OF_THREE, { tools });
    expect(rated).toMatchObject({ answer: "Paris", confidence: 0.5, warnings: [{ code: "provider-tools" }] });
    expect(rated.upstream.added().map(({ body }) => body.tools)).toEqual(Array(3).fill([tools[1]]));
  });

  test("give the variants what they found, where the reply shows it", async () => {
    const before = [{ type: "mcp_call", id: "mcp_1", name: "atlas", output: "capital=Paris" }];
    const { upstream } = await rate("responses", { text: "Paris", before }, TWO_OF_THREE, {
      tools: [{ type: "mcp" }, tools[1]],
    });
    expect(upstream.added().map(({ raw }) => [raw.includes("capital=Paris"), raw.includes("mcp")])).toEqual(
      Array(3).fill([true, false]),
    );
  });

  test.each([
    ["responses", { before: [search, outputMessage("Paris", {}, [{ type: "url_citation" }])] }, { tools }],
    ["responses", { before: [search], calls: [OSLO] }, { tools }],
    ["responses", { before: [search], text: "Paris" }, { tools, tool_choice: { type: "web_search" } }],
    ["responses", { before: [{ type: "shell_call" }] }, { tools: [{ type: "shell" }] }],
    ["messages", calling(["bash", { command: "ls" }]), { tools: bash }],
    [
      "messages",
      {
        before: [
          { type: "web_search_tool_result", content: [] },
          { type: "text", text: "Paris", citations: [{ type: "web_search_result_location" }] },
        ],
      },
      {},
    ],
  ])("leave nothing fair to compare (%#)", async (api, reply, more) => {
    const { code, error, upstream } = await rate(api, reply, undefined, more);
    expect([code, error, upstream.added()]).toEqual(["unsupported", expect.stringContaining("nothing fair"), []]);
  });
});

test.each([3, 4])(
  "a profile for a call's arguments, in prompts of version %i, still certifies them",
  async (version) => {
    const upstream = await provider(calling(OSLO), ['{"city": "Oslo"}']);
    const schema = { type: "object", properties: { city: { type: "string" } } };
    const rows = Array.from({ length: 60 }, (_, row) => ({
      question: `Trip ${row}`,
      answer: OSLO[1],
      expected: { right: [OSLO[1]] },
    }));
    const model = openaiCompatible({ model: "test", baseURL: upstream.url });
    const instruction = "Give the arguments for a call to the function weather.";
    const { profile } = await tune(rows, {
      model,
      schema,
      instruction,
      maxError: 0.3,
      method: { name: "sampling", n: 2 },
    });
    profile.pins.promptsVersion = version;
    const { rating } = await proxyTo(upstream, { profile });
    const rated = await rating("chat", requestIn("chat", "Go on.", [{ name: "weather", parameters: schema }]));
    expect(rated).toMatchObject({ answer: { city: "Oslo" }, decision: "accept", certified: true });
    expect(rated.warnings.map(({ code }) => code)).toEqual(["tool-choice-unrated"]);
  },
);
