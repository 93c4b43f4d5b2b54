import { expect, test } from "vitest";
import { ask, openaiCompatible } from "../../../src/index.js";
import { billedFor, endingAfter, mostOfCall } from "../../../src/models/remote/billing.js";
import { Failure, failureOf, verdictOn } from "../../../src/models/remote/failure.js";
import { serve } from "../../support/serve-for-test.js";
import { leaning } from "../../support/server.js";

const failure = (status, error) => failureOf({ status, body: JSON.stringify({ error }) });

test.each([
  // Each of the three calls has 6 new tokens, 4 reused and 2 out. The rates are OpenAI's for gpt-4o-mini.
  ["default", undefined, 6 * 0.15 + 4 * 0.075 + 2 * 0.6],
  ["priority", undefined, 6 * 0.25 + 4 * 0.125 + 2 * 1],
  ["priority", [1, 1], 2 * 12],
])("a reply on the %s tier is priced by it (own price: %j)", async (tier, price, perCall) => {
  const { url: baseURL } = await serve((body) => ({ ...leaning(body), service_tier: tier }));
  const model = openaiCompatible({ model: "gpt-4o-mini", baseURL, price });
  const { usage } = await ask({ question: "This leans red by 0.75", choices: ["red", "green", "blue"], model });
  expect(usage.cost).toBeCloseTo((3 * perCall) / 1e6, 12);
});

test("the tier that was asked for is reserved, and the one that was given is charged", () => {
  const call = {
    messages: [{ role: "user", content: "é" }],
    maxTokens: 5,
    carried: { handling: { service_tier: "priority" } },
  };
  expect(mostOfCall(call, "m", { api: "chat", n: 2 })).toEqual({
    inputTokens: 84,
    cacheWriteTokens: 84,
    outputTokens: 10,
    tier: "priority",
  });
  const tierOf = (reply) => billedFor({ inputTokens: 1 }, reply, call).tier;
  expect([{ service_tier: "default" }, {}, { usage: { speed: "fast" } }].map(tierOf)).toEqual([
    undefined,
    "priority",
    "fast",
  ]);
});

test("only a request that was turned away is free", () => {
  const turnedAway = [400, 401, 429, 503, 529].map((status) => failure(status, "No"));
  const begun = [408, 500, 504].map((status) => failure(status, "No"));
  expect(new Set([...turnedAway, new Failure("", { unreachable: true })].map(endingAfter))).toEqual(new Set(["free"]));
  expect(new Set([...begun, failure(400, { code: "content_filter" }), new Failure("late")].map(endingAfter))).toEqual(
    new Set(["lost"]),
  );
});

test.each([
  [{ message: "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 31284." }, "rejected"],
  [{ message: "Usage limit reached", details: { error_code: "contract_spend_limit_reached" } }, "no-quota"],
  [{ message: "No", code: "project_spend_limit_exceeded" }, "no-quota"],
  [{ message: "Rate limit reached for gpt-4o on tokens per min (TPM): Limit 30000, Used 29000." }, "slow-down"],
])("a 429 is waited out only if waiting can help: %j", (error, verdict) => {
  expect(verdictOn(failure(429, error))).toBe(verdict);
});
