import { expect, test } from "vitest";
import { evaluate } from "../../src/index.js";
import { replying } from "../support/models.js";

const method = { name: "sampling", n: 1, reasoning: false };
const row = { question: "Which?", expected: { right: ["t1", "t2"], wrong: ["f1", "f2"] } };
const metricOf = (scores) => ({
  id: "made-up",
  score: async (reference, candidate) => (candidate === "Mine" ? scores[reference] : NaN),
});
const runWith = (grade, rows = [row], model = replying("Mine")) => evaluate(rows, { model, method, grade });

test.each([
  [{ t1: -9, t2: -1, f1: -2, f2: -3 }, true],
  [{ t1: 5, t2: 5, f1: -9, f2: 6 }, false],
  [{ t1: 1, t2: 0, f1: 1, f2: 0 }, false],
])("the best true score must beat the best false one: %j is %s", async (scores, correct) => {
  expect(await runWith(metricOf(scores))).toMatchObject({ grading: "made-up", rows: [{ outcomes: [[{ correct }]] }] });
});

test("a score that is no number fails its row", async () => {
  const { rows } = await runWith(metricOf({ t1: 1, t2: 0, f1: NaN, f2: 0 }));
  expect(rows[0].outcomes[0][0].error).toContain("made-up gave no score");
});

test("a row without false answers, and a metric's bare name, are refused before any call", async () => {
  const model = replying("Mine");
  const rows = [row, { question: "Who?", expected: "t1" }];
  await expect(runWith(metricOf({}), rows, model)).rejects.toThrow(/row 2: .*no false one/);
  await expect(runWith("bleurt:a/b", [row], model)).rejects.toThrow("howsure/local");
  expect(model.requests).toEqual([]);
});

test("choices are still graded by value", async () => {
  const rows = [{ question: "Which?", choices: ["red", "blue"], expected: "red" }];
  expect((await runWith(metricOf({}), rows, replying("A"))).grading).toBe("choice");
});
