import { expect, test } from "vitest";
import { ask } from "../../src/index.js";

/** Finds every claim not mentioned, so that the confidence is 0.5, times 0.7 for each word that the source lacks. */
const judge = {
  version: 1,
  id: "neutral",
  capabilities: { entailment: true },
  generate: async () => [],
  score: async (requests) => requests.map(() => ({ logLikelihoods: [-99, 0, -99] })),
};

test.each([
  ["The mill grinds wheat.", 0.5],
  ["However, it is important to note that the mill grinds wheat.", 0.5],
  ["Finally, the mill grinds wheat, like passage 3 suggests.", 0.35],
  ["Therefore, the mill grinds barley.", 0.35],
  ["The mill grinds 3 wheat.", 0.175],
])("%s has confidence %d", async (answer, expected) => {
  const { confidence } = await ask({
    judge,
    claims: true,
    question: "What?",
    context: "The mill grinds wheat.",
    answer,
  });
  expect(confidence).toBeCloseTo(expected);
});
