import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { sameLeaf } from "../../src/compare/field-values.js";
import { ask } from "../../src/index.js";
import { codes, replying } from "../support/models.js";

const schema = z.object({
  vendor: z.object({ name: z.string() }),
  total: z.number(),
  date: z.string(),
  note: z.string().nullable(),
  items: z.array(z.object({ name: z.string(), price: z.number() })),
});
const [pen, ink] = [
  { name: "pen", price: 2 },
  { name: "ink", price: 5 },
];
const invoice = { vendor: { name: "Acme" }, total: 1200, date: "2024-03-04", note: null, items: [pen, ink] };
const asJson = (reply) => (typeof reply === "string" ? reply : JSON.stringify(reply));
const extract = (replies, more = {}) =>
  ask({
    question: "An invoice",
    schema,
    model: replying(...replies.map(asJson)),
    method: { read: "vote", n: replies.length },
    ...more,
  });
const confidences = ({ fields }) =>
  Object.fromEntries(Object.entries(fields).map(([path, { confidence }]) => [path, confidence]));

test("key order, item order, spelling and missing fields make no difference", async () => {
  const result = await extract([
    invoice,
    { items: [ink, pen], date: "March 4, 2024", total: "$1,200.00", vendor: { name: "ACME " } },
    `Here it is:\n\`\`\`json\n${JSON.stringify({ ...invoice, date: "4 Mar 2024", remark: "extra" })}\n\`\`\``,
  ]);
  expect(result).toMatchObject({ answer: invoice, confidence: 1, agreed: 3 });
});

test("each field has its own share, and the whole is as sure as the weakest", async () => {
  const result = await extract(
    [
      { ...invoice, total: 120 },
      { ...invoice, items: [{ ...ink, price: 6 }, pen] },
      { ...invoice, items: [pen] },
      { ...invoice, vendor: { name: "Apex" } },
      '{"vendor": ',
    ],
    { threshold: 0.6 },
  );
  expect(result.answer).toEqual(invoice);
  expect(confidences(result)).toEqual({
    "vendor.name": 0.6,
    total: 0.6,
    date: 0.8,
    note: 0.8,
    "items.length": 0.6,
    "items[0].name": 0.8,
    "items[0].price": 0.8,
    "items[1].name": 0.6,
    "items[1].price": 0.4,
  });
  expect(result).toMatchObject({ confidence: 0.4, unanswered: 0.2, decision: "review" });
  expect([result.fields.total.decision, result.fields["items[1].price"].decision]).toEqual(["accept", "review"]);
});

test("an item that only some replies have lowers the list's confidence", async () => {
  const shorter = { ...invoice, items: [pen] };
  expect((await extract([shorter, shorter, shorter, invoice])).fields["items.length"]).toEqual({
    answer: 1,
    confidence: 0.75,
    others: [2],
  });
});

test("a given document comes back unchanged", async () => {
  const answer = { ...invoice, total: 999 };
  const result = await extract([invoice, invoice], { answer });
  expect(result.answer).toBe(answer);
  expect(result).toMatchObject({
    confidence: 0,
    fields: { total: { answer: 999, confidence: 0 }, date: { confidence: 1 } },
  });
});

test("replies that agree on something that the schema forbids are no answer", async () => {
  const result = await extract([
    { ...invoice, total: "lots" },
    { ...invoice, total: "lots" },
  ]);
  expect(result).toMatchObject({ answer: null, confidence: 0 });
  expect(codes(result)).toEqual(["schema-mismatch"]);
});

test("with JSON Schema, an optional field that is null or missing is one answer, and an error object is none", async () => {
  const plain = { type: "object", properties: { id: { type: "string" }, po: { type: "string" } } };
  const result = await extract([{ id: "007", po: null }, { id: "007" }, { id: "7" }, { error: "no" }], {
    schema: plain,
  });
  expect(result.answer).toEqual({ id: "007" });
  expect(result.fields).toEqual({
    id: { answer: "007", confidence: 0.5, others: ["7"] },
    po: { answer: null, confidence: 0.75 },
  });
});

const optional = { type: "object", properties: { name: { type: ["string", "null"] } } };
test.each([
  [{ $ref: "#/$defs/it", $defs: { it: optional } }, { error: "unreadable" }],
  [{ type: "array", items: optional }, [{ error: "unreadable" }]],
  [{ type: "object", properties: { vendor: optional } }, { vendor: { Name: "Acme" } }],
  [{ type: "array" }, "I can't help with that, see policy [1]."],
])("reply %# is no vote for an empty document", async (own, reply) => {
  expect(await extract([reply], { schema: own })).toMatchObject({ answer: null, confidence: 0 });
});

test("a given document that breaks the schema is not sure, however many replies agree", async () => {
  const { total: _, ...answer } = invoice;
  const result = await extract([answer, answer], { answer, threshold: 0.5 });
  expect([result.confidence, result.decision, result.fields.total.confidence, codes(result)]).toEqual([
    0,
    "review",
    0,
    ["schema-mismatch"],
  ]);
});

test("a long id keeps its digits", async () => {
  expect((await extract(['{"name": 12345678901234567}'], { schema: optional })).answer).toEqual({
    name: "12345678901234567",
  });
});

test("a list at the top, and a schema's own transform", async () => {
  const result = await extract(
    [
      ["a", "b"],
      ["b", "a"],
      ["a", "c"],
    ],
    { schema: z.array(z.string().transform((text) => text.toUpperCase())) },
  );
  expect(result.answer).toEqual(["A", "B"]);
  expect(confidences(result)).toEqual({ length: 1, "[0]": 1, "[1]": expect.closeTo(2 / 3) });
});

test.each([
  ["03/04/2024", "2024-03-04"],
  ["03/04/2024", "2024-04-03"],
  ["$5", "€5"],
  ["007", 7],
  [0, null],
  [false, null],
  ["-5", 5],
  ["1.10", "1.1.0"],
])("%j is not %j", (a, b) => expect(sameLeaf(a, b)).toBe(false));

test("equal replies are always certain, whatever their keys", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.dictionary(
        fc.oneof(fc.string(), fc.constantFrom("__proto__", "constructor", "a.b")),
        fc.jsonValue({ maxDepth: 2 }),
      ),
      async (document) => {
        const result = await extract([document, document], { schema: { type: "object" } });
        expect(result.confidence).toBe(1);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test("a required field under another name is no vote for null", async () => {
  const { note: _, ...others } = invoice;
  expect(await extract([{ ...others, remark: "Paid" }, invoice])).toMatchObject({ confidence: 0.5, unanswered: 0.5 });
});
