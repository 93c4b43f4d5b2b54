import { expect, test } from "vitest";
import { rateThrough } from "../support/rate-through.js";
import { CAPITAL } from "../support/upstream.js";

const find = { type: "function", name: "find", parameters: { type: "object", properties: { id: { type: "number" } } } };
const space = (name) => ({ type: "namespace", name, description: `The ${name}`, tools: [find] });
const call = { type: "function_call", call_id: "c", name: "find", namespace: "shop", arguments: '{"id":1}' };

test.each([
  [{ tools: [space("shop")] }, ["find"]],
  [{ tools: [space("crm"), space("shop")] }, ["crm__find", "shop__find"]],
  [
    {
      input: [
        { type: "additional_tools", tools: [space("shop")] },
        { role: "user", content: CAPITAL },
      ],
    },
    ["find"],
  ],
])("a call to a function in a namespace is scored (%#)", async (more, names) => {
  const variants = [{ calls: [[names.at(-1), { id: 1 }]] }];
  const { confidence, warnings, added } = await rateThrough("responses", { before: [call] }, more, { variants });
  expect([confidence, warnings, added[0].body.tools.map(({ name }) => name)]).toEqual([1, [], names]);
});

test("variants get the settings as the conversation last changed them", async () => {
  const update = (effort) => ({ type: "configuration_update", reasoning: { effort } });
  const input = [update("medium"), update("high"), { role: "user", content: CAPITAL }];
  const { confidence, added } = await rateThrough("responses", "Paris", { input, reasoning: { effort: "low" } });
  expect([confidence, added[0].body.reasoning]).toEqual([0.5, { effort: "high" }]);
});

test("a compaction in the reply takes nothing from the prompt, and one in the prompt can't be read", async () => {
  const compaction = { type: "compaction", encrypted_content: "x" };
  expect((await rateThrough("responses", { before: [compaction], text: "Paris" })).confidence).toBe(0.5);
  const input = [compaction, { role: "user", content: CAPITAL }];
  expect((await rateThrough("responses", "Paris", { input })).error).toMatch(/Through compaction, the provider holds/);
});
