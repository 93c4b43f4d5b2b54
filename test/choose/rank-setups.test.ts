import { expect, test } from "vitest";
import { askCandidates } from "../../src/choose/ask-candidates.js";
import { rankSetups } from "../../src/choose/rank-setups.js";
import { scripted, stating } from "../support/models.js";

const choices = ["red", "blue", "grey"];
const rows = Array.from({ length: 20 }, (_, row) => ({ question: `Row ${row}?`, expected: "red" }));

/** Right at 90%, except on the rows for which `mistake` gives a label and a percentage. Each call has 12 tokens. */
const candidate = (id, price, mistake) =>
  scripted((prompt) => stating(prompt, ...(mistake(Number(/Row (\d+)/.exec(prompt)[1])) || ["red", 90])), {
    id,
    pricing: async () => (usage) => (usage.inputTokens + usage.outputTokens) * price,
  });
const candidates = () => [
  candidate("cheap", 1, (row) => row < 5 && ["blue", 60]),
  candidate("cocky", 1, (row) => row >= 14 && ["grey", 95]),
  candidate("dear", 10, (row) => row === 10 && ["blue", 70]),
];

async function ranked(some) {
  const models = candidates();
  const replies = await askCandidates(some, models, { choices });
  expect(models.map(({ requests }) => requests.length)).toEqual([20, 20, 20]);
  return rankSetups(replies, ["cheap", "cocky", "dear"], 0.01);
}
const find = (setups, kind, ...names) => setups.find((one) => one.kind === kind && `${one.models}` === `${names}`);

test("each set-up's figures, worked out by hand", async () => {
  const setups = await ranked(rows);
  // 15 right at 90%, then 5 wrong: the risk is 0 up to 75% of the rows, and 25% on the last quarter.
  expect(find(setups, "single", "cheap")).toMatchObject({ accuracy: 0.75, passes: 0.75, meanRisk: 0.0625, cost: 12 });
  expect(find(setups, "single", "cocky")).toMatchObject({ accuracy: 0.7, passes: 0 });
  // The two agree on 9 rows. On 5 more the right answer wins at 45%, below the 6 wrong ones at 47.5%.
  expect(find(setups, "panel", "cheap", "cocky")).toMatchObject({ accuracy: 0.7, passes: 0.45, calls: 2, cost: 24 });
  expect(find(setups, "cascade", "cheap", "dear")).toMatchObject({ threshold: 0.9, passes: 1, calls: 1.25, cost: 42 });
  expect(setups.at(-1).models).toEqual(["cocky"]);
  const costs = setups.filter(({ isBestAtItsCost }) => isBestAtItsCost).map(({ cost }) => cost);
  expect([costs.at(-1), costs.every((cost, index) => index === 0 || cost < costs[index - 1])]).toEqual([12, true]);
});

test("without labels there is an order, and no accuracy", async () => {
  const setups = await ranked(rows.map(({ question }) => ({ question })));
  expect(setups.filter(({ kind }) => kind === "single").map(({ models }) => models[0])).toEqual([
    "dear",
    "cheap",
    "cocky",
  ]);
  expect(setups.flatMap(({ accuracy, passes, meanRisk }) => accuracy ?? passes ?? meanRisk ?? [])).toEqual([]);
});
