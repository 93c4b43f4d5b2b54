import { expect, test } from "vitest";
import { ask, evaluate, summarize } from "../../src/index.js";
import { codes, replying, scripted } from "../support/models.js";
import { provider, proxyTo, requestIn } from "../support/three-apis.js";
import { conversation, onDay, SCHEMA, sorted, sorter, tickets, tuneTickets, VOTES } from "../support/tickets.js";

const object = (properties) => ({ type: "object", properties });
const TEXT = { type: "string" };
const ORDER = object({
  vendor: object({ name: TEXT, note: TEXT }),
  items: { type: "array", items: object({ price: { type: "number" }, note: TEXT }) },
});
const order = (note, ...prices) =>
  JSON.stringify({ vendor: { name: "Acme", note }, items: prices.map((price) => ({ price, note })) });
const askOrder = (fields, more = {}) => {
  const model = replying(order("a", 1, 2), order("b", 2, 1), order("c", 1, 2), order("d", 1));
  return ask({
    model,
    question: "Read it.",
    schema: ORDER,
    fields,
    method: { read: "vote", n: 4 },
    threshold: 0.7,
    ...more,
  });
};

test.each([
  [undefined, 0.25],
  [["vendor"], 0.25],
  [["vendor.name"], 1],
  [["items[].price"], 0.75],
  [["vendor.name", "items.price"], 0.75],
])("with the fields %j, the confidence is %d", async (fields, confidence) => {
  expect(await askOrder(fields)).toMatchObject({ confidence, decision: confidence > 0.7 ? "accept" : "review" });
});

test("a field that doesn't count keeps its value and its figure, and has no decision", async () => {
  const { answer, fields, agreed } = await askOrder(["vendor.name"], { sourced: true, context: "From Acme." });
  expect(answer.vendor).toEqual({ name: "Acme", note: "a" });
  expect(fields["vendor.note"]).toEqual({
    answer: "a",
    confidence: 0,
    others: ["b", "c", "d"],
    source: null,
    counts: false,
  });
  expect([fields["vendor.name"].decision, agreed]).toEqual(["accept", 4]);
});

test("a name that the schema lacks is refused with the names, and so are fields without a schema", async () => {
  await expect(askOrder(["vendor.nme"])).rejects.toThrow(
    /"vendor.nme".*vendor, vendor.name, vendor.note, items, items.price, items.note\./,
  );
  await expect(askOrder([])).rejects.toThrow(/at least one field/);
  await expect(askOrder(["a"], { schema: undefined })).rejects.toThrow(/this question has none/);
});

test("where the schema names nothing, a misspelt name makes every field count", async () => {
  const schema = { type: "object" };
  expect((await askOrder(["vendor.name"], { schema })).confidence).toBe(1);
  const misspelt = await askOrder(["vendor.name", "itms"], { schema });
  expect([misspelt.confidence, codes(misspelt)]).toEqual([0.25, ["absent-fields"]]);
});

test("replies that agree on what counts need no third call", async () => {
  const model = scripted((prompt) => `${JSON.stringify(sorted(prompt))}\nConfidence: 90%`);
  const calls = async (fields) =>
    (await ask({ model, question: "A refund?", schema: SCHEMA, fields, method: { read: "stated" } })).usage.calls;
  expect([await calls(undefined), await calls(["team"])]).toEqual([3, 2]);
});

test("only they are graded, and without them the run names the field that holds rows back", async () => {
  const run = (fields) =>
    evaluate(tickets(), { model: sorter(), schema: SCHEMA, fields, method: VOTES, threshold: 0.8 });
  const [all, some] = [await run(undefined), await run(["team"])];
  expect(summarize(all).methods[0]).toMatchObject({ accuracy: 0, accepted: { coverage: 0 } });
  expect(summarize(some).methods[0]).toMatchObject({ accuracy: 1, accepted: { coverage: 1 } });
  expect(all.warnings.at(-1).message).toMatch(
    /"summary" sends the most rows to review: it is the least sure in 40 of 40 rows/,
  );
  expect(some.warnings).toEqual([]);
});

test("a profile keeps them, and holds for no others", async () => {
  const { profile } = await tuneTickets();
  expect([profile.version, profile.task.fields, Object.keys(profile.fields)]).toEqual([2, ["team"], ["team"]]);
  const asking = { model: sorter(), messages: conversation(onDay(30), "A refund?"), answer: sorted("refund") };
  expect(await ask({ ...asking, profile })).toMatchObject({ decision: "accept", certified: true });
  const { profile: ofAll } = await tuneTickets({ fields: undefined });
  for (const other of [
    { profile, fields: ["team", "summary"] },
    { profile: ofAll, fields: ["team"] },
  ]) {
    const { decision, certified, warnings } = await ask({ ...asking, ...other });
    expect([decision, certified, warnings.at(-1).message]).toEqual([
      "review",
      false,
      expect.stringMatching(/differs: the fields that count\.$/),
    ]);
  }
  const mixed = tickets().map((row, index) => ({ ...row, fields: index % 2 ? ["team"] : ["team", "summary"] }));
  await expect(tuneTickets({}, mixed)).rejects.toThrow(/differ in the fields that count/);
});

test("of a tool's arguments, only those that are named count, unless none is", async () => {
  const tools = [
    { name: "email", parameters: object({ to: TEXT, body: TEXT }) },
    { name: "search", parameters: object({ query: TEXT }) },
  ];
  const email = (body, to = "ann") => ({ calls: [["email", { to, body }]] });
  const upstream = await provider(email("Hi"), [email("a"), email("b"), email("c"), email("d"), email("Hi", "bo")]);
  const { rating } = await proxyTo(upstream);
  const rate = (...fields) => rating("chat", requestIn("chat", "Write to Ann.", tools, { howsure: { fields } }));
  expect(await rate("to")).toMatchObject({ confidence: 0.8, fields: { body: { confidence: 0.2, counts: false } } });
  expect([(await rate("email.to")).confidence, (await rate("query")).confidence]).toEqual([0.8, 0.2]);
  expect((await rate("too")).error).toMatch(/`howsure.fields` names "too".*to, body, query\./);
});
