import { join } from "node:path";
import { expect, test } from "vitest";
import { rowsThatCount } from "../../../src/records/draw.js";
import { gradeRecords } from "../../../src/records/test-rows.js";
import { openFile } from "../../../src/review/file/open.js";
import { openScoreOutput, readRecords } from "../../../src/sources/score-output.js";
import { sample as draw } from "../../../src/steps/sample.js";
import { openInput } from "../../../src/tables/input.js";
import { writeTable } from "../../../src/tables/write-table.js";
import { fixture, scratch, write } from "../../support/files.js";
import { jsonLines, openReview } from "../support.js";

const open = (path, options) => openFile(path, { hasGoal: true, ...options });
const answersOf = ({ items }) => items.map(({ answer }) => answer);
const csv = (...lines) => write("in.csv", `${lines.join("\n")}\n`);
async function valuesIn(path) {
  const rows = [];
  for await (const { values } of (await openScoreOutput(path, {})).rows()) rows.push(values);
  return rows;
}

test("labels are read as meant, and a missing one is no answer", async () => {
  const path = csv("text,gpt,confidence", "a,Yes ,85", "b,Yes,100", "c,no,", "d,NaN,7", "e,yes,0", "f,no,1");
  const source = await open(path, { answerColumn: "gpt" });
  expect(answersOf(source)).toEqual(["Yes", "Yes", "no", null, "Yes", "no"]);
  expect(source.items.map(({ confidence }) => confidence)).toEqual([0.85, 1, undefined, 0.07, 0, 0.01]);
  const withTotal = await open(csv("text,answer,confidence", "a,x,0.8", "b,x,0.9", "Total,,1.7"));
  expect(withTotal.items.map(({ confidence }) => confidence)).toEqual([0.8, 0.9]);
});

test.each([
  ["choice", [1, 2, 2, 1], [1, 2, 2, 1]],
  ["multiple", ["['b', 'a']", "[]", "['a']"], [["a", "b"], [], ["a"]]],
  ["fields", ['{"a": 1}', "{'a': 2}", "Sorry."], [{ a: 1 }, { a: 2 }, null]],
  ["number", [1.5, 2, 7], [1.5, 2, 7]],
  ["text", ["Oslo", "Rome", ""], ["Oslo", "Rome", null]],
])("a column of answers is known as %s", async (kind, cells, answers) => {
  const source = await open(jsonLines(cells.map((answer, index) => ({ text: `Row ${index}`, answer }))));
  expect([source.form.kind, answersOf(source)]).toEqual([kind, answers]);
});

test("a row's own choices are shown in words, and written as the file's letters", async () => {
  const review = await openReview(csv("question,choices,answer", "Metal?,Iron|Wood,B", "Fish?,Cat|Cod,B"), {
    maxError: 0,
  });
  const views = await review.label((index, { row }) => row.form.choices[index].value);
  expect(views.flatMap(({ row }) => row.form.choices.map(({ label }) => label)).sort()).toEqual([
    "Cat",
    "Cod",
    "Iron",
    "Wood",
  ]);
  expect((await valuesIn(review.output)).map((row) => row.howsure_final_answer)).toEqual(["A", "B"]);
});

test.each([
  [["text,gpt", "a,b"], true, /no column of answers/],
  [["text,answer,label", "a,b,c"], true, /both "answer" and "label"/],
  [["text,answer", "a,b"], false, /no sample, and nothing in it was sent to review/],
])("%j is refused", async (lines, hasGoal, message) => {
  await expect(open(csv(...lines), { hasGoal })).rejects.toThrow(message);
});

test.each(["csv", "jsonl", "xlsx", "parquet"])(
  "the finished file can be %s, with every column kept",
  async (format) => {
    const input = csv("id,text,answer", "007,é,a", "008,=1+1,a");
    const review = await openReview(input, { maxError: 0, output: `out.${format}` });
    await review.label((index) => ["a", "b"][index]);
    expect(await valuesIn(review.output)).toMatchObject([
      { id: "007", text: "é", answer: "a", howsure_final_answer: "a", howsure_answered_by: "person" },
      { id: "008", text: "=1+1", answer: "a", howsure_final_answer: "b", howsure_answered_by: "person" },
    ]);
  },
);

test("without a bound, only the rows that were sent to review are shown, the most doubtful first", async () => {
  const header = "text,howsure_answer,howsure_confidence,howsure_decision";
  const review = await openReview(csv(header, "a,x,0.6,review", "b,x,0.9,accept", "c,y,0.3,review", "d,,,"));
  expect((await review.label(() => "y")).map(({ row }) => row.question)).toEqual(["d", "c", "a"]);
  expect((await valuesIn(review.output)).map((row) => row.howsure_answered_by)).toEqual([
    "person",
    "model",
    "person",
    "person",
  ]);
});

const WRONG = {
  labels: ({ form }, answer) => form.choices.find(({ value }) => value !== answer).value,
  schema: (_, answer) => ({ ...answer, total: -1 }),
  claims: () => "",
};

test.each(["labels-csv", "labels-jsonl", "schema-csv", "schema-jsonl", "claims-csv", "claims-jsonl"])(
  "a sample of %s is labelled in the order drawn, and is graded as labelled, with its traces kept",
  async (name) => {
    const [kind, format] = name.split("-");
    const rows = (await draw(fixture(`d7b3fcd/files/${name}/scored.${format}`), { n: 8 })).rows.map((values) => ({
      values,
    }));
    const sample = join(scratch(), `sample.${format}`);
    await writeTable(sample, rows.toReversed(), { columns: Object.keys(rows[0].values) });
    const review = await openReview(sample, { output: `labelled.${format}` });
    const answers = answersOf(review.source);
    const views = await review.label(
      (index, { row }) => (index % 2 ? answers[index] : WRONG[kind](row, answers[index])),
      (_, count) => count === 4,
    );
    await review.session.act({ type: "stop" });
    expect(views.map(({ row }) => [row.index, row.isBlind])).toEqual(
      [7, 6, 5, 4].map((index) => [index, kind === "labels"]),
    );
    const traces = async (path) => (await valuesIn(path)).map((row) => row.howsure_trace);
    expect(await traces(review.output)).toEqual(await traces(sample));
    const { records } = rowsThatCount(await readRecords(await openInput(review.output), {}));
    expect((await gradeRecords(records, {})).rows.map(({ correct }) => correct)).toEqual([true, false, true, false]);
  },
);

test("a sample of an earlier release is known by its last column", async () => {
  const sample = csv("text,howsure_answer,howsure_decision,howsure_trace,expected", "a,x,review,,x", "b,x,accept,,");
  expect((await open(sample, { hasGoal: false })).queue).toEqual({ kind: "sample", labelled: [0] });
});
