import { expect, test } from "vitest";
import { range } from "../../src/util/lists.js";
import { jsonLines, openReview, TEAMS, tickets } from "../review/support.js";
import { parseLines, read } from "../support/files.js";

const rows = tickets(200);
const OPTIONS = { maxError: 0.1, similar: false };
const gold = (index) => rows[index].gold;
const inFinish = ({ phase }) => phase === "finish" || phase === "done";
const freezes = ({ store }) => store.entries.filter(({ order }) => order).length;
const finals = ({ output }) => parseLines(read(output)).map((row) => row.howsure_final_answer);
const names = async ({ view }) => (await view()).labels.map(({ label }) => label);

test("a new name changes nothing but the name, on every row and after a restart", async () => {
  const straight = await openReview(jsonLines(rows), OPTIONS);
  await straight.label(gold);
  const [input, named] = [jsonLines(rows), (label) => (label === "billing" ? "money" : label)];
  const first = await openReview(input, OPTIONS);
  await first.label(gold, ({ phase }) => phase === "check");
  await first.session.act({ type: "relabel", from: "billing", to: "money", description: "Charges" });
  await first.label(
    (index) => named(gold(index)),
    (_, count) => count === 5,
  );
  first.close();
  const second = await openReview(input, OPTIONS);
  expect((await second.view()).row.form.choices[0]).toEqual({ label: "money", value: "money", description: "Charges" });
  await second.label((index) => named(gold(index)));
  expect([finals(second), second.session.outcome.summary]).toEqual([
    finals(straight).map(named),
    straight.session.outcome.summary,
  ]);
});

test("merging two of the model's labels keeps every answer and draws another check, and mending a typo draws none", async () => {
  const opened = await openReview(jsonLines(rows), OPTIONS);
  await opened.label(
    () => "biling",
    (_, count) => count === 1,
  );
  const before = await opened.label(gold, inFinish);
  await opened.session.act({ type: "relabel", from: "biling", to: "Billing" });
  expect([await names(opened), inFinish(await opened.view()), freezes(opened)]).toEqual([TEAMS, true, 1]);
  await opened.session.act({ type: "relabel", from: "returns", to: "shipping" });
  const after = await opened.label((index) => gold(index).replace("returns", "shipping"));
  expect(after.filter(({ row }) => before.some((one) => one.row.index === row.index))).toEqual([]);
  expect([freezes(opened), [...new Set(finals(opened))].sort()]).toEqual([2, ["billing", "shipping"]]);
  expect(opened.session.outcome.certified).toBe(true);
});

test("a label can be added to a fixed list, but the model's own must stay where they are to be graded", async () => {
  const input = jsonLines(rows.slice(0, 2).map((row) => ({ ...row, answer: "billing", expected: "" })));
  const first = await openReview(input, { known: { choices: TEAMS } });
  await first.session.act({ type: "relabel", to: "sales" });
  await expect(first.session.act({ type: "relabel", to: "Sales" })).rejects.toThrow(/already/);
  await expect(first.session.act({ type: "relabel", from: "billing", to: "sales" })).rejects.toThrow(/must stay/);
  first.close();
  const second = await openReview(input, { known: { choices: TEAMS } });
  await second.label(() => "sales");
  expect(finals(second)).toEqual(["sales", "sales"]);
});

test("in lists of labels, a merge reaches the rows that nobody read", async () => {
  const lists = range(60).map((row) => ({ question: `Q${row}`, answer: row % 2 ? "a; b" : "b; c" }));
  const opened = await openReview(jsonLines(lists), {
    maxError: 0.5,
    known: { choices: ["a", "b", "c"], multiple: true },
  });
  await opened.session.act({ type: "relabel", from: "b", to: "a" });
  await opened.label((row) => (row % 2 ? ["a"] : ["a", "c"]));
  expect([finals(opened), opened.session.outcome.corrected]).toEqual([
    range(60).map((row) => (row % 2 ? "a" : "a; c")),
    0,
  ]);
});
