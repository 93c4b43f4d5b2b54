import { expect, test } from "vitest";
import { openFile } from "../../../src/review/file/open.js";
import { jobOf } from "../../../src/review/source.js";
import { range } from "../../../src/util/lists.js";
import { jsonLines } from "../support.js";

const MOODS = ["calm", "glad", "sad"];
const people = (row) => MOODS[row % 3];
const model = (row) => MOODS[(row + +(row % 7 === 0)) % 3];
const open = (more, options) =>
  openFile(jsonLines(range(63).map((row) => ({ text: `Line ${row}`, ...more(row) }))), { hasGoal: true, ...options });

test.each([
  ["zeta", (row) => ({ label: people(row), zeta: model(row) })],
  ["run_b", (row) => ({ answer: people(row), run_b: model(row) })],
  ["out", (row) => ({ label: row % 3, out: model(row) })],
])("a second column, %s, that could be the model's answers is refused, whatever its name", async (name, more) => {
  await expect(open(more)).rejects.toThrow(new RegExp(`both "(label|answer)" and "${name}"`));
});

test("the reviewer and the learner get all of the row, apart from what gives the answer away", async () => {
  const source = await open((row) => ({
    id: `T-${row}`,
    premise: `It rained on day ${row}`,
    amount: row * 3,
    channel: row % 2 ? "mail" : "phone",
    answer: model(row),
    human_label: people(row),
    raw: `I think that it is ${model(row)}`,
    code: MOODS.indexOf(model(row)),
    reasoning: "It reads that way",
    probability: row / 100,
  }));
  expect(source.items[1]).toMatchObject({ name: "T-1", question: "Line 1" });
  expect(source.items[1].columns).toEqual({ premise: "It rained on day 1", amount: "3", channel: "mail" });
  expect(jobOf(source, { ids: [], whose: {} }).texts[1]).toContain("It rained on day 1");
  expect(source.guesses).toEqual([
    'The model\'s answers are in "answer".',
    'An answer is one of 3 labels: "calm", "glad", "sad".',
    'The reviewer sees "text", "premise", "amount", "channel".',
    'Held back, since that could give the answer away: "human_label", "raw", "code", "reasoning", "probability".',
  ]);
});

test("the answer that a verdict is about is shown, with its reference and its target, whatever their names", async () => {
  const more = (row) => ({
    ...{ verdict: model(row), answer: `City ${row}`, correct_answer: `Town ${row}`, model_output: String(row + 2) },
    ...{ target: row % 2 ? "Tax" : "Trade", gold: row % 3, pred: row / 100 },
  });
  const { items } = await open(more, { answerColumn: "verdict" });
  expect(items[1].columns).toEqual({ answer: "City 1", correct_answer: "Town 1", model_output: "3", target: "Tax" });
});
