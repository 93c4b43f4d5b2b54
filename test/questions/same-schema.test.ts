import { zodSchema } from "ai";
import { expect, test } from "vitest";
import { z } from "zod";
import * as z3 from "zod/v3";
import { sameSchema } from "../../src/questions/same-schema.js";

const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const STRING = { type: "string" };

const BY_HAND = object(
  {
    count: { type: "integer" },
    kind: { const: "ticket" },
    note: { type: ["null", "string"], description: "Free text" },
    team: { enum: ["shipping", "billing", null] },
    place: { $ref: "#/$defs/place" },
    tags: { type: "array", items: STRING },
  },
  {
    required: ["team", "place", "note", "kind", "count"],
    $defs: { place: object({ city: STRING }, { required: [] }) },
  },
);

const withZod = (z) =>
  z.object({
    team: z.enum(["billing", "shipping"]).nullable(),
    note: z.string().nullable().describe("Free text"),
    kind: z.literal("ticket"),
    count: z.number().int(),
    place: z.object({ city: z.string().optional() }),
    tags: z.array(z.string()).optional(),
  });

test.each([
  ["zod", () => z.toJSONSchema(withZod(z))],
  ["zod's input", () => z.toJSONSchema(withZod(z), { io: "input", reused: "ref" })],
  ["the AI SDK with zod 4", () => zodSchema(withZod(z)).jsonSchema],
  ["the AI SDK with zod 3", () => zodSchema(withZod(z3)).jsonSchema],
])("a schema written by hand is the one that %s writes", async (_, written) => {
  expect(sameSchema(BY_HAND, await written())).toBe(true);
});

test.each([
  [object({ a: STRING }), object({ a: STRING, b: STRING })],
  [object({ a: STRING }), object({ a: STRING }, { required: ["a"] })],
  [object({ a: STRING }), object({ a: STRING }, { additionalProperties: true })],
  [object({ a: STRING }), object({ a: { type: ["string", "null"] } })],
  [object({ a: STRING }), object({ a: { ...STRING, description: "In French" } })],
  [object({ a: { enum: ["x", "y"] } }), object({ a: { enum: ["x", "z"] } })],
  [object({ a: { enum: ["x", null] } }), object({ a: { ...STRING, enum: ["x", null] } })],
  [object({ a: { type: "integer" } }), object({ a: { type: "integer", minimum: 0 } })],
  [object({ $schema: STRING }), object({ $id: STRING })],
  [{ prefixItems: [STRING, { type: "number" }] }, { prefixItems: [{ type: "number" }, STRING] }],
  [
    object({ a: { $ref: "#/$defs/a" } }, { $defs: { a: STRING } }),
    object({ a: { $ref: "#/$defs/a" } }, { $defs: { a: {} } }),
  ],
])("what changes the answer makes another schema: %#", (a, b) => {
  expect(sameSchema(a, b)).toBe(false);
});

test("references that lead back, or to one target by many ways, are followed once", () => {
  const tree = (defs, leaf) => {
    const to = (level) => ({ $ref: `#/${defs}/${level}` });
    const levels = Array.from({ length: 60 }, (_, level) => object({ a: to(level + 1), b: to(level + 1), top: to(0) }));
    return { ...to(0), [defs]: { ...levels, 60: leaf } };
  };
  expect(sameSchema(tree("$defs", STRING), tree("definitions", STRING))).toBe(true);
  expect(sameSchema(tree("$defs", STRING), tree("$defs", { type: "number" }))).toBe(false);
});
