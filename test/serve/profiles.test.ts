import { expect, test } from "vitest";
import { openaiCompatible, tune } from "../../src/index.js";
import { codes } from "../support/models.js";
import { serve } from "../support/serve-for-test.js";
import { completion, promptOf } from "../support/server.js";
import { proxyTo } from "../support/three-apis.js";
import { conversation, onDay, TEMPLATE, teamOf, tickets, VOTES } from "../support/tickets.js";

/** A proxy with a profile for each of these sets of options. Its model says "Neither" to a ticket about the weather. */
async function start(optionsByName) {
  const upstream = await serve((body) =>
    completion(promptOf(body).includes("weather") ? "Neither" : teamOf(promptOf(body)), body),
  );
  const model = openaiCompatible({ model: "test", baseURL: upstream.url });
  const rows = tickets(() => onDay(10))
    .slice(0, 24)
    .map(({ messages, answer: { team } }) => ({ messages, answer: team, expected: team }));
  const tuned = Object.entries(optionsByName).map(async ([name, options]) => {
    const method = { ...VOTES, reasoning: false };
    return {
      name,
      profile: (await tune(rows, { model, choices: ["billing", "shipping"], method, maxError: 0.1, ...options }))
        .profile,
    };
  });
  const { rating, post } = await proxyTo(upstream, {}, { profiles: await Promise.all(tuned) });
  const rate = (system, text = "A refund?", howsure = {}) =>
    rating("chat", { messages: conversation(system, text), howsure });
  return { upstream, rate, post };
}

test("a whole prompt goes before a template, and a request that meets neither is never certified", async () => {
  const { rate, post, upstream } = await start({ slotted: { system: TEMPLATE }, whole: {} });
  expect([(await rate(onDay(10))).profile, (await rate(onDay(11))).profile]).toEqual(["whole", "slotted"]);
  expect(await rate("Chat.", "A refund?", { threshold: 0 })).toMatchObject({
    profile: null,
    decision: "accept",
    certified: false,
  });
  const asked = await (await post("/ask", { question: "A refund?", choices: ["billing", "shipping"] })).json();
  expect([asked.profile, asked.warnings.at(-1).message]).toEqual([
    null,
    expect.stringContaining("the source of answers"),
  ]);

  const before = upstream.requests.length;
  expect(await rate(onDay(11), "The weather?", { threshold: 0 })).toMatchObject({ code: "input" });
  expect(upstream.requests.length).toBe(before + 1);
});

test("a request that meets two profiles of different tasks gets neither", async () => {
  const { rate } = await start({ a: {}, b: { instruction: "Name the team." } });
  const { profile, decision, warnings } = await rate(onDay(10));
  expect([profile, decision, warnings.at(-1).message]).toEqual([
    null,
    "review",
    expect.stringContaining("both a and b"),
  ]);
});

test("past a lone profile, no threshold lets a reply through", async () => {
  const rating = await (await start({ lone: {} })).rate("Chat.", "A refund?", { threshold: 0 });
  expect([rating.profile, rating.decision, codes(rating).at(-1)]).toEqual([null, "review", "profile-mismatch"]);
});
