import { expect, test } from "vitest";
import { classesOf } from "../../src/files/classes.js";
import { readLabelled } from "../../src/files/labelled.js";
import { checkRows } from "../../src/jobs/run-labelled.js";
import { write } from "../support/files.js";

test.each([
  [
    ["1.0", "1.0", 1, "0", "0,0", null, " "],
    ["0", "1"],
  ],
  [["late\u00a0fee", "late  fee", "\u200Blate fee", "Late fee."], ["late fee"]],
  [["won't", "won’t", "ｗｏｎ't"], ["won't"]],
  [
    ["a", "['a']", ["b"], '{"choices":["b"]}', [{ user_id: "1", value: "a", status: "submitted" }]],
    ["a", "b"],
  ],
  [
    ["None", "N/A", "C#", "C", "C++", "-1", "1", "A-", "A"],
    ["-1", "1", "A", "A-", "C", "C#", "C++", "N/A", "None"],
  ],
])("the classes of %j", (values, classes) => expect(classesOf(values)).toEqual(classes));

test.each(["a;b", "a, b", "a#b", "['a' 'b']", "{'a', 'b'}", 'c("a", "b")', '{"choices":["a","b"]}', "('a', 'b')"])(
  "%s lists two labels",
  (cell) => {
    expect(classesOf([cell, "none", "[]", "set()"], { multiple: true })).toEqual(["a", "b"]);
    expect(() => classesOf(["a", "b", cell])).toThrow(/row 3: .*looks like a list/);
  },
);

test.each([
  ...["NaN", "nan", "#N/A", "NULL", "<NA>", "NA", "\\N", "#REF!", "#DIV/0!"].map((cell) => [cell, /missing value/]),
  ["late_fee", /another spelling of "late fee"/],
  ["01", /another spelling of "1"/],
  ["[late fee, 1]", /can't be read as labels/],
  ["'late fee'", /can't be read as labels/],
  ['{"taxonomy":[["a","b"]]}', /no final label/],
  ['[{"value":"a"},{"value":"b"}]', /annotations that differ/],
])("%s is refused by name", (cell, message) => {
  for (const multiple of [false, true]) expect(() => classesOf(["late fee", "1", cell], { multiple })).toThrow(message);
});

const load = (rows, options) =>
  readLabelled(write("in.json", JSON.stringify(rows.map((row) => ({ text: "?", ...row })))), options);

test("right and given answers are read as the labels that they spell", async () => {
  const rows = [
    { label: "1.0", said: '{"choices":["NA"]}' },
    { label: "NA", said: "['1']" },
  ];
  expect(await load(rows, { answerColumn: "said", ignoreChoices: true, knownLabels: ["1", "NA"] })).toMatchObject([
    { answer: "NA", expected: { right: ["1"] } },
    { answer: "1", expected: { right: ["NA"] } },
  ]);
  const several = await load([{ label: "a#b" }, { label: "none" }, { label: [] }], { multiple: true });
  expect(several[0].expected.right).toEqual([["a", "b"]]);
  expect(() => checkRows(several, { model: () => "", multiple: true })).not.toThrow();
});

test("a missing value is no free text, unless it is listed or is a choice", async () => {
  await expect(load([{ expected: "NaN" }])).rejects.toThrow(/item 1: "NaN" stands for a missing/);
  await expect(load([{ expected: "x", said: "#N/A" }], { answerColumn: "said" })).rejects.toThrow(/missing value/);
  expect(await load([{ expected: '["NaN"]' }, { expected: "NaN", choices: ["0", "NaN"] }])).toMatchObject([
    { expected: { right: ["NaN"] } },
    { expected: { right: ["NaN"] } },
  ]);
});
