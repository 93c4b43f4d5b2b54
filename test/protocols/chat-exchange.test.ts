import { expect, test } from "vitest";
import { rateThrough } from "../support/rate-through.js";

test.each([
  ["eos", { confidence: 0.5 }],
  ["abort", { code: "input" }],
  ["function_call", { code: "unsupported" }],
])("a reply that ends with %s gets %j", async (finish_reason, rating) => {
  const json = { choices: [{ message: { content: "Paris" }, finish_reason }] };
  expect(await rateThrough("chat", { json })).toMatchObject(rating);
});
