import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import {
  each,
  edit,
  howsure,
  LABELS,
  modelFlags,
  numberIn,
  ownRequests,
  REFUND,
  readCsv,
  rightLabel,
  shop,
  shopProxy,
} from "../support/shop.js";
import { APIS, requestIn } from "../support/three-apis.js";

const BOUND = ["--max-error", "30%", "--json"];

const ticket = (number, system = "Sort the ticket.", more = {}) => ({
  messages: [
    { role: "system", content: system },
    { role: "user", content: `Ticket ${number}` },
  ],
  ...more,
});

/** Records 20 requests, draws them all and labels them. */
async function labelled(request, { upstream: given, api = "chat", label = rightLabel, ...settings } = {}) {
  const upstream = given ?? (await shop());
  const { rating, store } = await shopProxy(upstream, "small", settings);
  await each(1, 20, (number) => rating(api, request(number)));
  const file = (name) => join(dirname(store), name);
  await howsure("sample", store, "-n", "20", "-o", file("sample.csv"));
  edit(file("sample.csv"), label);
  upstream.requests.length = 0;
  return { upstream, file, sample: file("sample.csv"), profile: file("profile.json") };
}

test("the server's own flags cause no call", async () => {
  const { upstream, sample } = await labelled(ticket, { choices: LABELS });
  const same = [...modelFlags(upstream, "small"), "--labels", "billing,shipping", "--system", "Sort the ticket."];
  expect((await howsure("tune", sample, same, BOUND)).json.coverage).toBe(0.8);
  expect(upstream.requests.length).toBe(0);
});

test("a failed rating counts as wrong until it is rated again, and a reply that was cut off goes to review", async () => {
  let isDown = true;
  const upstream = await shop(({ raw, isVariant }) => {
    if (isDown && isVariant && /Ticket [1-4]\b/.test(raw))
      return { status: 500, json: { error: { message: "Down." } } };
    if (!isVariant && /Ticket 7\b/.test(raw)) return { text: "I would rather not say." };
  });
  const { sample } = await labelled(ticket, { upstream, choices: LABELS });
  const strict = BOUND;
  expect(await howsure("tune", sample, strict)).toMatchObject({
    status: 1,
    json: { failedRows: 4, rawThreshold: null },
  });
  isDown = false;
  const { json } = await howsure("tune", sample, strict, "--method", "auto", modelFlags(upstream, "small"));
  expect(json).toMatchObject({ failedRows: 0, coverage: 0.75, profile: { guarantee: { rows: 20 } } });
  expect(ownRequests(upstream).length).toBe(0);
});

test("a new prompt is sent with the request's own settings, and its profile holds for that prompt alone", async () => {
  const own = { temperature: 0.2, top_p: 0.5, max_tokens: 50, reasoning_effort: "low", provider: { zdr: true } };
  const { upstream, sample, profile } = await labelled((number) => ticket(number, undefined, own), { choices: LABELS });
  const flags = [...modelFlags(upstream, "small"), "--system", "Be careful.", "--max-error", "30%", "-o", profile];
  const { stdout } = await howsure("tune", sample, flags);
  expect(stdout).toMatch(/old: small +16 of 20 +80% +0 +80%\nnew: small +18 of 20 +90% +0 +100%/);
  expect(ownRequests(upstream).find(({ raw }) => numberIn(raw) === 1).body).toMatchObject(
    ticket(1, "Be careful.", own),
  );
  const { rating } = await shopProxy(upstream, "small", { profiles: [profile] });
  expect(await rating("chat", ticket(25, "Be careful.", own))).toMatchObject({ decision: "accept", certified: true });
  expect(await rating("chat", ticket(21))).toMatchObject({ decision: "review", certified: false });
});

test("a prompt with a slot takes in the prompts that fit it, and a new one gets what the slot held", async () => {
  const prompt = (number) => `Sort the ticket. The customer is ${["Ann", "Bo Li"][number % 2]}. Be brief.`;
  const { upstream, sample, profile } = await labelled((number) => ticket(number, prompt(number)), { choices: LABELS });
  await expect(howsure("tune", sample)).rejects.toThrow(/2 kinds.*{{slot}}/);
  await howsure(
    "tune",
    sample,
    "--system",
    "Sort the ticket. The customer is {{name}}. Be brief.",
    BOUND,
    "-o",
    profile,
  );
  expect(upstream.requests.length).toBe(0);
  const { rating } = await shopProxy(upstream, "small", { profiles: [profile] });
  expect(await rating("chat", ticket(21, prompt(0).replace("Ann", "Cy")))).toMatchObject({
    decision: "accept",
    certified: true,
  });

  upstream.requests.length = 0;
  const flags = [
    "--system",
    "Be careful. This is from {{name}}.",
    "--profile",
    profile,
    ...modelFlags(upstream, "small"),
  ];
  expect((await howsure("tune", sample, flags, BOUND)).json.comparison).toMatchObject({ rows: 20, fixed: 2 });
  const sent = new Set(ownRequests(upstream).map(({ body }) => body.messages[0].content));
  expect([...sent].sort()).toEqual(["Be careful. This is from Ann.", "Be careful. This is from Bo Li."]);
});

test("a verdict stays with the answer that it judged, and new replies can be judged afterwards", async () => {
  const label = (row) => ({ correct: row.howsure_answer === rightLabel(row).expected ? "yes" : "no" });
  const { upstream, sample, file } = await labelled(ticket, { choices: LABELS, label });
  const { json } = await howsure("tune", sample, modelFlags(upstream, "large"), "--replayed", file("new.csv"), BOUND);
  // The two that the new model gets right had only a "no", for another answer.
  expect(json.comparison).toMatchObject({ rows: 20, new: { right: 16 }, fixed: 0, unjudged: 2 });
  const blank = readCsv(file("new.csv")).filter(({ correct, expected }) => !correct && !expected);
  expect(blank.map(({ question }) => question).sort()).toEqual(["Ticket 15", "Ticket 5"]);
  edit(file("new.csv"), label);
  const { json: after } = await howsure("tune", file("new.csv"), BOUND);
  expect([after.metrics.accuracy, after.profile.pins.servedBy]).toEqual([0.9, ["large-1"]]);
});

test("a new model's failed calls count as wrong", async () => {
  const upstream = await shop(({ body, raw }) =>
    body.model === "large" && /Ticket 1[1-3]/.test(raw)
      ? { status: 500, json: { error: { message: "Down." } } }
      : undefined,
  );
  const { sample } = await labelled(ticket, { upstream, choices: LABELS });
  const { json, status } = await howsure("tune", sample, modelFlags(upstream, "large"), BOUND);
  expect([status, json.comparison.new, json.profile.guarantee.rows]).toMatchObject([
    1,
    { right: 15, failedRows: 3 },
    20,
  ]);
});

test("calls and replies in words each get a profile that rates them as they were recorded", async () => {
  const refund = (number, tools = [REFUND]) => requestIn("chat", `Refund ${number}`, tools);
  const { upstream, sample, profile, file } = await labelled(refund);
  const { json, stderr } = await howsure("tune", sample, "--max-error", "35%", "--json", "-o", profile);
  // Of 15 calls, those for the orders 5, 10 and 20 are wrong.
  expect(json).toMatchObject({
    coverage: 0.8,
    profile: { version: 2, fields: { order: { guarantee: { rows: 15 } } } },
  });
  const [, words] = /(\S*:words)/.exec(stderr);
  await howsure("tune", sample, "--kind", words, "--max-error", "50%", "-o", file("words.json"));
  const { rating } = await shopProxy(upstream, "small", { profiles: [profile, file("words.json")] });
  const certified = { decision: "accept", certified: true, warnings: [] };
  expect(await rating("chat", refund(21))).toMatchObject({ ...certified, toolChoice: { answer: ["refund"] } });
  expect(await rating("chat", refund(23))).toMatchObject({ ...certified, toolChoice: { answer: [] } });
  expect(await rating("chat", refund(25))).toMatchObject({ decision: "review", certified: true });
  for (const other of [refund(21, [REFUND, { name: "cancel" }]), requestIn("chat", "Refund 23")])
    expect(await rating("chat", other)).toMatchObject({ decision: "review", certified: false });
});

test("a tool is the same in any spelling of its schema, and another if it allows other arguments", async () => {
  const { order, note } = REFUND.parameters.properties;
  const written = { type: "object", properties: { order, note }, required: ["order", "note"] };
  const respelled = {
    $schema: "http://json-schema.org/draft-07/schema#",
    required: ["note", "order"],
    properties: { note, order },
    type: "object",
  };
  const refund = (number, parameters = number % 2 ? written : respelled) =>
    requestIn("chat", `Refund ${number}`, [{ name: "refund", parameters }]);
  const withNote = ({ raw }) => ({ calls: [["refund", { order: numberIn(raw), note: "Broken" }]] });
  const upstream = await shop(withNote);
  const recording = await shopProxy(upstream, "small", { fields: ["order"] });
  await each(1, 8, (number) => recording.rating("chat", refund(number)));
  const [sample, profile] = ["sample.csv", "profile.json"].map((name) => join(dirname(recording.store), name));
  expect((await howsure("sample", recording.store, "-n", "8", "-o", sample, "--json")).json.kinds).toHaveLength(1);
  edit(sample, () => ({ correct: "yes" }));
  await howsure("tune", sample, "--max-error", "40%", "-o", profile);
  const { rating } = await shopProxy(upstream, "small", { profiles: [profile] });
  for (const same of [written, respelled])
    expect(await rating("chat", refund(21, same))).toMatchObject({ decision: "accept", certified: true });
  for (const change of [{ required: ["order"] }, { additionalProperties: false }])
    expect(await rating("chat", refund(21, { ...written, ...change }))).toMatchObject({ certified: false });
});

test("only the arguments that count are graded, and their profile brings those along", async () => {
  let notes = 0;
  const upstream = await shop(({ raw }) => ({
    calls: [["refund", { order: numberIn(raw), note: `Note ${notes++}` }]],
  }));
  const refund = (number) => requestIn("chat", `Refund ${number}`, [REFUND]);
  const label = ({ question }) => ({ expected: `{"order": ${numberIn(question)}}` });
  const { sample, profile } = await labelled(refund, { upstream, label, fields: ["order"] });
  expect((await howsure("tune", sample, BOUND, "-o", profile)).json.coverage).toBe(1);
  const { rating } = await shopProxy(upstream, "small", { profiles: [profile] });
  expect(await rating("chat", refund(21))).toMatchObject({ decision: "accept", certified: true });
});

const [LOOKUP, FOUND] = ['{"of":"sender"}', "A gold customer"];
const AFTER_A_TOOL = {
  chat: (id) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id, type: "function", function: { name: "find", arguments: LOOKUP } }],
    },
    { role: "tool", tool_call_id: id, content: FOUND },
  ],
  responses: (id) => [
    { type: "function_call", call_id: id, name: "find", arguments: LOOKUP },
    { type: "function_call_output", call_id: id, output: FOUND },
  ],
  messages: (id) => [
    { role: "assistant", content: [{ type: "tool_use", id, name: "find", input: JSON.parse(LOOKUP) }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: FOUND }] },
  ],
};

test.each(APIS)("through %s, earlier turns and a tool's result are replayed in that API's own form", async (api) => {
  const key = api === "responses" ? "input" : "messages";
  const request = (number) => ({
    ...requestIn(api, "", [{ name: "find", parameters: { type: "object" } }]),
    [key]: [
      { role: "user", content: `Hello, I am number ${number}.` },
      { role: "assistant", content: "Hello." },
      { role: "user", content: `Ticket ${number}` },
      ...AFTER_A_TOOL[api]("call-1"),
    ],
  });
  const { upstream, sample, profile } = await labelled(request, { api, choices: LABELS });
  await howsure("tune", sample, modelFlags(upstream, "large"), BOUND, "-o", profile);
  const [{ body }] = ownRequests(upstream);
  expect(body[key].slice(3)).toEqual(AFTER_A_TOOL[api](expect.stringMatching(/^c\d{8}$/)));
  const { rating } = await shopProxy(upstream, "large", { profiles: [profile] });
  expect(await rating(api, request(25))).toMatchObject({ decision: "accept", certified: true });
});
