import { expect, test } from "vitest";
import { review } from "../../src/node.js";
import { parseLines, read, write } from "../support/files.js";
import { jsonLines, openReview, tickets } from "./support.js";

const rows = tickets(240);
const byGold = { maxError: 0.05, reviewer: ({ gold }) => gold, similar: false };

test("a question that has a label from an earlier review is not asked again, and an unread one may be", async () => {
  const earlier = await review(rows.slice(0, 160), byGold);
  const known = earlier.rows.filter(({ answeredBy }) => answeredBy === "reviewer").map(({ question }) => question);
  const asked = [];
  const reviewer = ({ question, gold }) => asked.push(question) && gold;
  const done = await review(rows.slice(80).toReversed(), { maxError: 0, reviewer, learnFrom: earlier.rows });
  const shared = rows.slice(80, 160).map(({ question }) => question);
  expect(asked.filter((question) => known.includes(question))).toEqual([]);
  expect(asked.filter((question) => shared.includes(question)).length).toBeGreaterThan(20);
  expect(done.read - asked.length).toBe(known.filter((question) => shared.includes(question)).length);
  await expect(review(rows, { ...byGold, learnFrom: rows })).rejects.toThrow(/has no label/);
});

test("earlier files' labels reach the learner, and only a reviewer's answers are among them", async () => {
  const first = await openReview(jsonLines(rows.slice(0, 100)), { maxError: 0.1 });
  const { length } = await first.label((row) => rows[row].gold);
  const elsewhere = write("old.csv", "text,label\nA new kind,sales\nTicket 100,returns\n");
  const texts = jsonLines(rows.slice(100).map(({ question }) => ({ question })));
  const second = await openReview(texts, { maxError: 0, learnFrom: [first.output, elsewhere] });
  const { earlier, classes } = second.review.parts.job;
  expect(classes).toEqual(["billing", "returns", "sales", "shipping"]);
  expect(earlier).toHaveLength(length + 1);
  expect(earlier.at(-1)).toEqual({ text: "A new kind", answer: null, label: "sales" });
  const views = await second.label(() => "billing");
  expect([views.length, parseLines(read(second.output))[0].howsure_final_answer]).toEqual([139, "returns"]);
  const unreviewed = jsonLines(rows.map(({ question, answer }) => ({ question, answer })));
  await expect(openReview(jsonLines(rows), { maxError: 0, learnFrom: [unreviewed] })).rejects.toThrow(/is neither/);
});

test("the commonest corrections come first, each with an example", async () => {
  const answers = ["a", "a", "a", "b", "b", "b"].map((answer, row) => ({ question: `Row ${row}`, answer }));
  const { corrections } = await review(answers, { maxError: 0, reviewer: (_, row) => "babaab"[row] });
  expect(corrections.map(({ from, to, count }) => [from, to, count]).sort()).toEqual([
    ["a", "b", 2],
    ["b", "a", 2],
  ]);
  expect(corrections.find(({ from }) => from === "a").example).toMatch(/^Row [02]$/);
});
