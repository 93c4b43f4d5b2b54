// `review` reads and compares answers as their types do, and gives back those that nobody read.
import { expect, test } from "vitest";
import { review } from "../../src/node.js";
import { formOf } from "../../src/review/answers/form.js";
import { answerReader } from "../../src/review/answers/read.js";
import { range } from "../../src/util/lists.js";
import { parseLines, read, write } from "../support/files.js";
import { openReview } from "./support.js";

const COLOURS = ["blue", "green", "red"];
const column = (labels, odd) => range(90).map((row) => (row % 30 === 7 ? odd : labels[row % labels.length]));
const labelsOf = (form) => form.choices?.map(({ label }) => label);

test.each([
  "NO_LABEL",
  "ERROR",
  "<unknown>",
  "<unk>",
  "parse_error",
  "Failed",
  "???",
  "Error: 429 Too Many Requests for the colour red",
  "openai.APITimeoutError: Request timed out.",
  "I can't help with that.",
  "This one is hard, since the light is poor and two colours show",
  "red or blue",
  "x".repeat(300),
])("%s is no label, and no answer", (odd) => {
  const form = formOf(column(COLOURS, odd), false, {});
  expect([labelsOf(form), answerReader(form)(odd)]).toEqual([COLOURS, null]);
});

test.each([
  [["error", "info"], "warning"],
  [["card_arrival", "refund"], "top_up_failed"],
  [["negative", "positive"], "very positive"],
  [["ham", "spam"], "unknown"],
  [["-1", "0"], "1"],
])("%j and %s are all labels", (labels, rare) => {
  expect(labelsOf(formOf(column(labels, rare), false, {})).sort()).toEqual([...labels, rare].sort());
});

test.each(["Category: red", "Label: Red", "**red**", "RED.", "Answer: red"])("%s is red", (odd) => {
  for (const known of [{}, { choices: COLOURS }]) {
    const form = formOf(column(COLOURS, odd), false, known);
    expect([labelsOf(form), answerReader(form)(odd)]).toEqual([COLOURS, "red"]);
  }
});

test.each([
  [
    "free text",
    (row) => `the old mill number ${row}`,
    (row) => `The Old Mill number ${row}.`,
    (row) => `A mill ${row}`,
  ],
  ["labels", (row) => (row % 4 ? "red" : "RED"), () => "Red", () => "blue"],
  ["numbers", (row) => 1000 + row, (row) => `${(1000 + row).toLocaleString("en")}`, (row) => row],
  [
    "fields",
    (row) => ({ n: row, on: "2024-03-15" }),
    (row) => ({ on: "15 March 2024", n: row }),
    (row) => ({ n: row }),
  ],
])("%s are corrected only where they differ by their type's rule", async (_, answerOf, same, other) => {
  const rows = range(40).map((row) => ({ question: `Row ${row}`, answer: answerOf(row) }));
  const corrected = async (reviewer) =>
    (await review(rows, { maxError: 0, reviewer: (_, row) => reviewer(row) })).corrected;
  expect([await corrected(same), await corrected(other)]).toEqual([0, 40]);
});

test.each([
  ['["Bern","Rome","Bern"]', {}],
  ["[1,1,99]", {}],
  ['{"id": 12345678901234567890, "n": 1.50}', {}],
  ["security; docs", { multiple: true }],
])("an unread %s comes back as it was", async (cell, known) => {
  const lines = range(60).map((row) => `Row ${row},"${cell.replaceAll('"', '""')}"`);
  const opened = await openReview(write("in.csv", ["text,answer", ...lines].join("\n")), { maxError: 0.3, known });
  await opened.label((row) => opened.source.items[row].answer);
  const unread = parseLines(read(opened.output)).filter((row) => row.howsure_answered_by === "model");
  expect([...new Set(unread.map((row) => row.howsure_final_answer))]).toEqual([cell]);
});

test("a long integer in a JSON line's field stays a number, with all its digits", async () => {
  const lines = range(60).map((row) => `{"text":"Row ${row}","answer":{"id":12345678901234567890}}\n`);
  const opened = await openReview(write("in.jsonl", lines.join("")), { maxError: 0.3 });
  await opened.label((row) => opened.source.items[row].answer);
  expect(read(opened.output).match(/"howsure_final_answer":\{"id":12345678901234567890\}/g)).toHaveLength(60);
});
