import { describe, expect, test } from "vitest";
import { review } from "../../src/review/library.js";
import { mean, range } from "../../src/util/lists.js";
import { hasShared, parseLines, read, shared } from "../support/files.js";
import { TEAMS, tickets } from "./support.js";

const byGold = { maxError: 0.05, reviewer: ({ gold }) => gold };
const wrongIn = ({ rows }) => rows.filter(({ answer, gold }) => answer !== gold).length;

test("it gives the rows in order with their final answers, and asks about each at most once", async () => {
  const [rows, asked] = [tickets(1000), []];
  const reviewer = async (row, index) => {
    asked.push(index);
    return row === rows[index] && row.gold;
  };
  const done = await review(rows, { maxError: 0.05, reviewer, concurrency: 4 });
  const isAsked = new Set(asked);
  const unread = (row, index) =>
    done.rows[index].answer === row.answer
      ? { ...row, answeredBy: "model" }
      : { question: row.question, modelAnswer: row.answer, answeredBy: "learned" };
  expect(done.rows).toMatchObject(
    rows.map((row, index) =>
      isAsked.has(index) ? { ...row, answer: row.gold, answeredBy: "reviewer" } : unread(row, index),
    ),
  );
  expect(done).toMatchObject({
    certified: true,
    read: asked.length,
    corrected: wrongIn({ rows: asked.map((row) => rows[row]) }),
  });
  expect(asked.length).toBeLessThan(550);
  for (const { label, share, low, high } of done.shares) {
    expect(share).toBe(done.rows.filter(({ answer }) => answer === label).length / 1000);
    expect(high - low).toBeLessThan(0.12);
  }
});

test("the same seed reads the same rows, and another reads others", async () => {
  const readBy = async (seed) => (await review(tickets(300), { ...byGold, seed })).rows.map((row) => row.answeredBy);
  expect(await readBy(1)).toEqual(await readBy(1));
  expect(await readBy(1)).not.toEqual(await readBy(2));
});

test.each([
  ["useless", (_, index) => (index % 97) / 97],
  ["reversed", ({ confidence }) => 1 - confidence],
  ["tied", () => 0.9],
])("the bound holds with a %s confidence", async (_, confidenceOf) => {
  const rows = tickets(300).map((row, index) => ({ ...row, confidence: confidenceOf(row, index) }));
  const broken = [];
  for (const seed of range(100)) broken.push(+(wrongIn(await review(rows, { ...byGold, seed, similar: false })) > 15));
  // Two standard errors over 10%. The test of the rule is exact.
  expect(mean(broken)).toBeLessThanOrEqual(0.16);
});

test("a row with no answer, or with one that is no choice, is always read", async () => {
  const rows = tickets(300, { error: 0 });
  [rows[3].answer, rows[4].answer, rows[5].answer, rows[6].answer] = [
    undefined,
    " ",
    "sales",
    ` ${rows[6].gold.toUpperCase()}`,
  ];
  const done = await review(rows, { ...byGold, choices: TEAMS });
  expect([wrongIn(done), done.corrected]).toEqual([0, 3]);
});

test("a skipped row counts as wrong, costs a clean file little, and too many certify nothing", async () => {
  const rows = tickets(1000, { error: 0 });
  let asked = 0;
  const few = await review(rows, {
    ...byGold,
    reviewer: ({ gold }) => ([10, 70].includes(++asked) ? undefined : gold),
  });
  expect(few).toMatchObject({ certified: true, skipped: 2 });
  expect(asked).toBeLessThan(400);
  const all = await review(rows, { ...byGold, reviewer: () => null });
  expect(all).toMatchObject({ certified: false, read: 0, summary: expect.stringMatching(/^Nothing is certified/) });
});

test.each([1, 2, 19])("with %i rows, none may be wrong, so all are read", async (count) => {
  expect(await review(tickets(count), byGold)).toMatchObject({ certified: true, read: count });
});

test("fields and lists of labels are compared whatever their order", async () => {
  const fields = range(30).map((id) => ({ question: `Row ${id}`, answer: { id, ok: true } }));
  const lists = range(30).map((id) => ({ question: `Row ${id}`, answer: ["returns", "billing"] }));
  const same = { corrected: 0, shares: [] };
  expect(await review(fields, { ...byGold, reviewer: (_, id) => ({ ok: true, id }) })).toMatchObject(same);
  expect(await review(lists, { ...byGold, choices: TEAMS, reviewer: () => ["billing", "returns"] })).toMatchObject(
    same,
  );
});

test.each([
  [{ maxError: 5 }, /maxError/],
  [{ maxError: undefined }, /maxError/],
  [{ certainty: 1 }, /certainty/],
  [{ reviewer: undefined }, /reviewer/],
  [{ choices: TEAMS, reviewer: () => "sales" }, /"sales", is not one of the choices/],
  [{ reviewer: () => Promise.reject(new Error("The call failed.")) }, /The call failed/],
])("%o is an error", async (options, message) => {
  await expect(review(tickets(50), { ...byGold, ...options })).rejects.toThrow(message);
});

describe.skipIf(!hasShared)("on recorded answers", () => {
  test("similar rows leave most of banking77 unread, with no confidence", async () => {
    const rows = parseLines(read(shared("recorded/sorted/banking77-gpt-4.jsonl")));
    const done = await review(
      // Too few for embeddings, which would need their model.
      rows.slice(0, 1400).map(({ text, ...row }) => ({ question: text, ...row })),
      byGold,
    );
    expect(done.read / done.total).toBeLessThan(0.45);
  });
});
