import { expect, test } from "vitest";
import { kindOf } from "../../src/traffic/kinds.js";

const kindWith = (schema) =>
  kindOf({ route: "/v1/responses", model: "m", asked: {}, method: {}, exchange: { turns: [], tools: [], schema } });

test("two spellings of a reply's schema are one kind, and another schema is another", () => {
  const [item, count] = [{ type: "string" }, { type: "integer" }];
  const kind = kindWith({ type: "object", properties: { item, count }, required: ["item", "count"] });
  expect(kindWith({ $schema: "x", required: ["count", "item"], properties: { count, item }, type: "object" })).toBe(
    kind,
  );
  expect(kindWith({ type: "object", properties: { item, count: item }, required: ["item", "count"] })).not.toBe(kind);
});
