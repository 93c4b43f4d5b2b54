import { appendFileSync, copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jsonLines, openReview, tickets } from "../review/support.js";
import { fixture, parseLines, read, scratch } from "../support/files.js";

const rows = tickets(200);
const gold = (index) => rows[index].gold;
const BOUND = { maxError: 0.1 };
const inCheck = ({ phase }) => phase === "check";
const indexes = (views) => views.map(({ row }) => row.index);
const checkOf = ({ review }) => review.state.steps.find(({ order }) => order).rows;

test("a restart at any point, under any output's name, shows the rows that would have come", async () => {
  const straight = indexes(await (await openReview(jsonLines(rows), BOUND)).label(gold));
  const [input, seen] = [jsonLines(rows), []];
  while (seen.length < straight.length) {
    const review = await openReview(input, { ...BOUND, output: `out-${seen.length}.csv` });
    seen.push(...indexes(await review.label(gold, (_, count) => count === 9)));
    review.close();
  }
  expect(seen).toEqual(straight);
});

test("undoing every label and giving others draws no other check, and neither does another seed", async () => {
  const input = jsonLines(rows);
  const review = await openReview(input, BOUND);
  const learned = indexes(await review.label(gold, inCheck));
  const [first] = checkOf(review);
  for (const row of learned.toReversed()) await review.session.act({ type: "undo", row });
  const again = await review.label(
    () => "billing",
    ({ row }) => !learned.includes(row.index),
  );
  expect([indexes(again), again[0].row.earlier]).toEqual([learned, gold(learned[0])]);
  expect((await review.view()).row.index).toBe(first);
  review.close();
  await expect(openReview(input, { ...BOUND, seed: 1 })).rejects.toThrow(/began with `seed` 0/);
});

test("with no store, a file that was sorted and labelled otherwise still gets the same rows in its check", async () => {
  async function drawn(list, answerOf) {
    const review = await openReview(jsonLines(list), BOUND);
    await review.label((index) => answerOf(list[index]), inCheck);
    const { order, rows: check } = review.review.state.steps.find((step) => step.order);
    return { order: order.map((index) => list[index]), check: check.map((index) => list[index]) };
  }
  const [one, other] = [await drawn(rows, (row) => row.gold), await drawn(rows.toReversed(), (row) => row.answer)];
  const [mine, theirs] = [one, other].map(({ check }) =>
    check.filter((row) => one.order.includes(row) && other.order.includes(row)),
  );
  const shared = Math.min(mine.length, theirs.length);
  expect(shared).toBeGreaterThan(10);
  expect(mine.slice(0, shared)).toEqual(theirs.slice(0, shared));
});

test("nothing that the page gets in the check tells the model's answer, and no bound is stated before the end", async () => {
  const review = await openReview(jsonLines(rows), BOUND);
  const views = await review.label(gold, ({ phase }) => phase === "finish");
  const checked = views.filter(inCheck);
  expect(indexes(checked)).toEqual(checkOf(review));
  for (const { row, recent, outcome } of checked.slice(5)) {
    expect([row.suggestion, row.confidence, outcome, recent[0].verdict]).toEqual(Array(4).fill(undefined));
    expect(row.form.choices.map(({ label }) => label)).toEqual(["billing", "returns", "shipping"]);
  }
  expect(checked[6].left - checked[16].left).toBe(10);
});

test("a stopped review writes no file and certifies nothing", async () => {
  const review = await openReview(jsonLines(rows), BOUND);
  await review.label(gold, inCheck);
  await review.session.act({ type: "stop" });
  expect(review.session.outcome).toMatchObject({ certified: false, shares: [] });
  expect([review.session.outcome.summary.includes("%"), existsSync(review.output)]).toEqual([false, false]);
});

test("skipped rows can be gone back to, until the bound holds", async () => {
  const review = await openReview(jsonLines(rows.slice(0, 30)), BOUND);
  await review.label(() => null);
  expect((await review.view()).outcome).toMatchObject({ certified: false, skipped: 4 });
  await review.session.act({ type: "unskip" });
  await review.label(gold);
  expect((await review.view()).outcome).toMatchObject({ certified: true, skipped: 0 });
});

test("half a line that a crash left is dropped, and a damaged or a newer store is refused", async () => {
  const input = jsonLines(rows);
  const first = await openReview(input, BOUND);
  await first.label(gold, (_, count) => count === 3);
  first.close();
  appendFileSync(first.store.path, '{"type":"label","ro');
  const second = await openReview(input, BOUND);
  await second.label(gold, (_, count) => count === 1);
  second.close();
  const whole = read(first.store.path);
  expect(parseLines(whole).filter(({ type }) => type === "label")).toHaveLength(4);
  writeFileSync(first.store.path, whole.replace('"label"', '"lab'));
  await expect(openReview(input, BOUND)).rejects.toThrow(/Line 3 .* is damaged/);
  writeFileSync(first.store.path, whole.replace('"version":2', '"version":3'));
  await expect(openReview(input, BOUND)).rejects.toThrow(/needs a newer howsure/);
});

test("a store that is open already is refused", async () => {
  const input = jsonLines(rows);
  await openReview(input, BOUND);
  await expect(openReview(input, BOUND)).rejects.toThrow(/already open/);
});

test("an input that changes while its review is open is not written", async () => {
  const folder = scratch();
  const review = await openReview(jsonLines(rows, folder), BOUND);
  await review.label(gold, inCheck);
  jsonLines(rows.with(7, { ...rows[7], question: "Another" }), folder);
  await review.label(gold);
  expect([(await review.view()).problem, existsSync(review.output)]).toEqual([expect.stringMatching(/changed/), false]);
});

test("a review replaces its own output, and not one that was edited since", async () => {
  const review = await openReview(jsonLines(rows.slice(0, 5)), BOUND);
  await review.label(gold);
  async function relabel(answer) {
    await review.session.act({ type: "undo", row: 0 });
    await review.label(() => answer);
    return [parseLines(read(review.output))[0].howsure_final_answer, (await review.view()).problem];
  }
  expect(await relabel("sales")).toEqual(["sales", undefined]);
  writeFileSync(review.output, read(review.output).replace("sales", "by hand"));
  expect(await relabel("other")).toEqual(["by hand", expect.stringMatching(/was changed after/)]);
  expect(await relabel("other")).toEqual(["by hand", expect.stringMatching(/was changed after/)]);
});

test("a store of version 1 goes on where it stopped", async () => {
  const folder = scratch();
  const input = fixture("review-v1/tickets.csv");
  copyFileSync(fixture("review-v1/store.jsonl"), join(folder, "tickets.csv.review"));
  const stored = parseLines(readFileSync(fixture("review-v1/store.jsonl"), "utf8"));
  const review = await openReview(input, { maxError: 0.2, folder });
  const { check } = stored.find(({ type }) => type === "freeze");
  expect(await review.view()).toMatchObject({ phase: "check", skipped: 1, row: { index: check[3] } });
});
