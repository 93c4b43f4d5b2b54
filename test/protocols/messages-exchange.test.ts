import { expect, test } from "vitest";
import { rateThrough } from "../support/rate-through.js";
import { CAPITAL } from "../support/upstream.js";

const after = (...content) => [
  { role: "user", content: "An early turn" },
  { role: "assistant", content },
  { role: "user", content: CAPITAL },
];

test.each([
  ["We spoke of maps.", /^(?!.*early turn).*We spoke of maps/],
  [null, /early turn/],
])("variants read what the model did after a compaction to %j", async (content, prompt) => {
  const messages = after({ type: "compaction", content }, { type: "text", text: "Go on." });
  const { confidence, added } = await rateThrough("messages", "Paris", { messages });
  expect([confidence, added[0].raw]).toEqual([0.5, expect.stringMatching(prompt)]);
});

test("a tool that a search found is named to the variants", async () => {
  const messages = [
    { role: "user", content: CAPITAL },
    { role: "assistant", content: [{ type: "tool_use", id: "a", name: "search", input: {} }] },
    { role: "user", content: [{ type: "tool_result", content: [{ type: "tool_reference", tool_name: "atlas" }] }] },
  ];
  const { confidence, added } = await rateThrough("messages", "Paris", { messages });
  expect([confidence, added[0].raw]).toEqual([0.5, expect.stringContaining("atlas")]);
});

test("a block of an unknown type is named in the reason", async () => {
  expect((await rateThrough("messages", "Paris", { messages: after({ type: "hologram" }) })).error).toMatch(/hologram/);
});
