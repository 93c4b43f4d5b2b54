import { beforeEach, expect, test } from "vitest";
import { auroc, evaluate, score } from "../../src/index.js";
import { useEmbedder } from "../../src/similar/embedder.js";
import { byWeights, codes, scripted, stating } from "../support/models.js";
import { TOPICS, tickets, topicEmbedder } from "../support/topics.js";

beforeEach(() => useEmbedder(topicEmbedder));

const rows = tickets(120);
const given = rows.map(({ text, answer }) => ({ question: text, answer }));
const answerIn = (prompt) => rows.find(({ text }) => prompt.includes(text)).answer;
const rankingOf = (results) =>
  auroc(results.map(({ answer, confidence }, row) => ({ confidence, correct: answer === rows[row].gold })));

async function scored(input, options) {
  const all = [];
  for await (const done of score(input, { similar: true, ...options })) all.push(done.result ?? done.error);
  return all;
}

test("a column of answers is ranked with no model, and comes back as it was written", async () => {
  const results = await scored(given.map((row, index) => (index ? row : { ...row, answer: row.answer.toUpperCase() })));
  expect(results[0]).toMatchObject({ answer: rows[0].answer.toUpperCase(), scale: "rank", usage: { calls: 0 } });
  expect(rankingOf([{ ...results[0], answer: rows[0].answer }, ...results.slice(1)])).toBeGreaterThan(0.97);
  expect(Math.max(...results.map(({ confidence }) => confidence))).toBeLessThan(1);
});

test("a confidence of the row's own is moved, a blank one counts as 0, and a bad one fails its row alone", async () => {
  const own = [null, 85, ...rows.slice(2).map(() => 0.9)];
  const [blank, bad, ...others] = await scored(
    given.map((row, index) => ({ ...row, confidence: own[index] })),
    { threshold: 0.85 },
  );
  expect([blank.plain.confidence, blank.decision, codes(blank)]).toEqual([0, "review", ["blank-confidence"]]);
  expect(bad.message).toMatch(/not a number from 0 to 1/);
  expect(others.every(({ scale, plain }) => scale === "raw" && plain.confidence === 0.9)).toBe(true);
  expect(others.map(({ decision }) => decision === "accept")).toEqual(
    rows.slice(2).map(({ answer, gold }) => answer === gold),
  );
});

test("where similar rows say nothing, a warning says so and no score moves", async () => {
  const results = await scored(given.map(({ answer }) => ({ question: "the same text", answer })));
  expect(new Set(results.map(({ confidence }) => confidence))).toEqual(new Set([0.5]));
  expect(codes(results[0])).toEqual(["similar-says-nothing"]);
});

test("without the embedding model, characters are compared, with a warning", async () => {
  useEmbedder({ id: "broken", embed: () => Promise.reject(new Error("No runtime.")) });
  const results = await scored(given);
  expect(results[0].warnings).toEqual([{ code: "no-embeddings", message: expect.stringContaining("No runtime.") }]);
  expect(rankingOf(results)).toBeGreaterThan(0.95);
});

const many = [...TOPICS, ...Array.from({ length: 30 }, (_, index) => `other${index}`)];
const byLetters = (prompt) =>
  byWeights(prompt, { ...Object.fromEntries(TOPICS.map((one) => [one, 1])), [answerIn(prompt)]: 8 });

test.each([
  ["letters", TOPICS, true, byLetters],
  ["stated", TOPICS, false, (prompt) => stating(prompt, answerIn(prompt), 90)],
  ["stated", many, true, (prompt) => `Answer: ${answerIn(prompt)}\nConfidence: 90%`],
])("auto asks each row once, read by %s", async (read, choices, logprobs, script) => {
  const model = scripted(script, { capabilities: logprobs ? { logprobs } : undefined });
  const results = await scored(
    rows.map(({ text }) => text),
    { model, choices },
  );
  // One more call finds out whether the model has log-probabilities.
  expect(model.requests.length).toBeLessThanOrEqual(rows.length + (logprobs ? 0 : 1));
  expect(results[1].method).toMatchObject({ n: 1, read });
  expect(rankingOf(results)).toBeGreaterThan(0.97);
});

test("evaluate gives the scores that score does", async () => {
  const run = await evaluate(
    given.map((row, index) => ({ ...row, expected: rows[index].gold })),
    { similar: true },
  );
  const results = await scored(given);
  expect(run.rows.map(({ outcomes }) => outcomes[0][0].confidence)).toEqual(
    results.map(({ confidence }) => confidence),
  );
  expect(run.methods[0]).toMatchObject({ scale: "rank", similar: results[0].similar.strength });
});

test("free text and escalation are refused before any call", async () => {
  const model = scripted(() => "Answer: x");
  await expect(scored(["a", "b"], { model })).rejects.toThrow(/compares the labels of rows/);
  await expect(scored(["a"], { model, choices: TOPICS, escalate: model, threshold: 0.5 })).rejects.toThrow(
    /`escalate`/,
  );
  expect(model.requests).toEqual([]);
});
