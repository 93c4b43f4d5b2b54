import { expect, test } from "vitest";
import { tune } from "../../src/index.js";
import { createRater } from "../../src/rater/rater.js";
import { audit } from "../../src/records/audit.js";
import { byLeaning, claiming, scripted } from "../support/models.js";

const choices = ["red", "blue"];
const rowsOf = (count, make) => Array.from({ length: count }, (_, index) => ({ expected: "red", ...make(index) }));

async function recordsOf(rows, options) {
  const rater = createRater(options);
  const rated = await Promise.all(rows.map((row) => rater.rate(row)));
  return rated.map((record, index) => ({ ...record, label: { expected: { right: [rows[index].expected] } } }));
}

test("a question that was common in tuning still counts in new traffic", async () => {
  const traffic = (name, usual) =>
    rowsOf(100, (index) =>
      index % 10 < 3
        ? { question: "It leans red by 0.9", expected: usual }
        : { question: `${name} ${index} leans red by 0.9` },
    );
  const model = scripted(byLeaning);
  const { profile } = await tune(traffic("Old", "red"), { model, choices, method: "single", maxError: 0.1 });
  expect(await audit(await recordsOf(traffic("Old", "red"), { model, profile }), profile)).toMatchObject({ rows: 0 });
  const found = await audit(await recordsOf(traffic("New", "blue"), { model, profile }), profile);
  expect(found).toMatchObject({ verdict: "broken", wrong: 30, tuningRows: 0 });
});

test("a cascade is audited only on rows that its own threshold escalated", async () => {
  const models = { model: scripted(byLeaning), escalate: claiming("dear", ["red", 99]) };
  const rows = (name) =>
    rowsOf(60, (index) => ({ question: `${name} ${index} leans ${index % 2 ? "red by 0.9" : "blue by 0.6"}` }));
  const { profile } = await tune(rows("Old"), { ...models, choices, method: "single", maxError: 0.1 });
  expect(await audit(await recordsOf(rows("New"), { ...models, profile }), profile)).toMatchObject({
    accepted: 60,
    wrong: 0,
  });
  await expect(audit(await recordsOf(rows("New"), { ...models, profile, threshold: 0.999 }), profile)).rejects.toThrow(
    /escalating/,
  );
});

test("rows whose instruction changed halfway are refused", async () => {
  const model = scripted(byLeaning);
  const rows = rowsOf(40, (index) => ({ question: `Item ${index} leans red by 0.9` }));
  const { profile } = await tune(rows, { model, choices, instruction: "Which?", method: "single", maxError: 0.1 });
  const mixed = rows.map((row, index) => ({ ...row, instruction: index ? "Guess." : "Which?" }));
  await expect(audit(await recordsOf(mixed, { model, profile }), profile)).rejects.toThrow(/differs: the instruction/);
});

test("a row without a stated confidence is never accepted, unless most tuning rows had none", async () => {
  const rows = (name) => rowsOf(80, (index) => ({ question: `${name} ${index}?` }));
  const mute = (pattern) =>
    scripted((_prompt, { messages }) =>
      pattern.test(messages[0].content) ? "Answer: red" : "Answer: red\nConfidence: 40%",
    );
  for (const [model, accepted] of [
    [mute(/ \d*[05]\?/), 64],
    [mute(/./), 80],
  ]) {
    const { profile, coverage } = await tune(rows("Old"), {
      model,
      choices,
      method: { name: "auto", read: "stated" },
      maxError: 0.1,
    });
    const records = await recordsOf(rows("New"), { model, profile });
    expect(records.filter(({ result }) => result.decision === "accept")).toHaveLength(accepted);
    expect([coverage * 80, (await audit(records, profile)).accepted]).toEqual([accepted, accepted]);
  }
});
