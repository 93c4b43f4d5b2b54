import { expect, test } from "vitest";
import { summarize } from "../../src/index.js";
import { byWeights, scripted } from "../support/models.js";
import { madeRun, refusing, rowsOf, runOf } from "./support.js";

const findingOf = (...made) => summarize(madeRun(...made)).finding;
const right = () => ({ confidence: 0.9, correct: true });
const wrong = () => ({ confidence: 0.9, correct: false });
const none = () => ({ answer: null, confidence: 0, correct: false });

test("it leads with wrong, missing and failed answers", async () => {
  expect(findingOf(30, { a: wrong, b: wrong })).toMatch(/^Every answer is wrong, on 30 questions\. Check[^.]*\.$/);
  expect(findingOf(30, { a: wrong, b: (row) => (row ? wrong() : right()) })).toMatch(/^Nearly every answer is wrong/);
  expect(summarize(await runOf(rowsOf(30), { model: refusing(), methods: ["single", "auto"] })).finding).toMatch(
    /^40% of the questions got no answer, which counts as wrong\. On 30 questions/,
  );
  expect(findingOf(30, { a: right, b: (row) => (row < 6 ? none() : right()) })).toMatch(
    /^20% of the questions with b got/,
  );
  expect(findingOf(30, { a: none })).toBe("100% of the questions got no answer, which counts as wrong.");
  expect(findingOf(40, { a: (row) => (row < 10 ? { error: "down" } : right()) })).toMatch(/^10 of 40 questions failed/);
});

test("one refusal in many is no headline, and doesn't round away", () => {
  expect(findingOf(250, { a: (row) => (row ? right() : none()) })).toMatch(/^On 250 questions, 99.6% of the answers/);
});

test("a few rows judge nothing", () => {
  expect(findingOf(8, { a: right })).toMatch(/It takes at least 20 questions/);
});

test("each method that is named has its figure", () => {
  const wrongOn = (share) => (row) => (row % 4 < share * 4 ? wrong() : right());
  expect(findingOf(80, { a: right, b: wrongOn(0.5), c: wrongOn(0.75) })).toContain(
    "a is clearly better than b and c: a mean risk of 0.000 against 0.500 and 0.750",
  );
});

test("the winner is compared with the runner-up", async () => {
  const biased = scripted((prompt) =>
    byWeights(prompt, { scarlet: 1, emerald: 1, cobalt: 1, [/leans (\w+)/.exec(prompt)[1]]: 2 }, 4),
  );
  const run = await runOf(rowsOf(60), { model: biased, methods: ["single", "auto", "cape"] });
  expect(summarize(run).finding).toMatch(/The best, (auto|cape), is .*better than the runner-up, (auto|cape)/);
});
