import { readFileSync } from "node:fs";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import writeXlsx from "write-excel-file/node";
import { readLabels } from "../../src/files/labels.js";
import { checkRows } from "../../src/jobs/run-labelled.js";
import { readLabelled } from "../../src/node.js";
import { openTable } from "../../src/tables/table.js";
import { hasShared, shared, write } from "../support/files.js";

const GRID = [
  ["question", "A", "B", "answer"],
  ["Is a café’s “crème”, at £5; dear?", "Yes, very", "Not at all", "B"],
  ['Two\nlines and a 5" disk', "None", "007", "A"],
];
const CLEAN = [
  { question: GRID[1][0], choices: ["Yes, very", "Not at all"], expected: { right: ["Not at all"] } },
  { question: GRID[2][0], choices: ["None", "007"], expected: { right: ["None"] } },
];
const load = async (name, content, options) =>
  (await readLabelled(write(name, content), options)).map(({ place: _, ...row }) => row);
const csv = (options, grid = GRID) => stringify(grid, options);
const records = GRID.slice(1).map(([question, a, b, answer]) => ({ question, choices: [a, b], answer }));
const lines = (list) => list.map((record) => JSON.stringify(record)).join("\n");

describe("a file as people save it reads like the clean one", () => {
  test.each([
    ["plain", csv()],
    ["a byte-order mark and CRLF", `\uFEFF${csv().replaceAll("\n", "\r\n")}`],
    ["semicolons", csv({ delimiter: ";" })],
    ["Excel's sep= line", `sep=;\r\n${csv({ delimiter: ";" })}`],
    [
      "a title, empty rows and a padded header",
      csv({}, [
        ["Quiz, week 1"],
        ["", "", "", ""],
        [" Question ", "a", "b", "ANSWER", ""],
        GRID[1],
        [],
        GRID[2],
        ["", "", "", ""],
      ]),
    ],
    ["a row of headings above the header", csv({}, [["Asked", "Choices", "", "Key"], ...GRID])],
    ["a Markdown fence", `\`\`\`csv\n${csv()}\`\`\`\n`],
    ["no header", csv({}, GRID.slice(1))],
    ["JSON", JSON.stringify(records, null, 2)],
    [
      "pandas' JSON, by columns",
      JSON.stringify(
        Object.fromEntries(Object.keys(records[0]).map((key) => [key, { ...records.map((row) => row[key]) }])),
      ),
    ],
    ["JSON under a key", JSON.stringify({ tags: ["x"], data: records })],
    ["JSON Lines with blank lines", `\uFEFF${lines(records).replace("\n", "\r\n\r\n")}\r\n`],
    ["a JSON list in a cell", csv({ header: true }, records)],
  ])("%s", async (_, content) => expect(await load("data.txt", content)).toEqual(CLEAN));

  test("xlsx", async () => {
    const workbook = await writeXlsx([["My quiz"], [], ...GRID]).toBuffer();
    expect(await load("data.xlsx", workbook)).toEqual(CLEAN);
  });

  test("a character that lies across two chunks", async () => {
    expect((await load("data.csv", `question\n${"x".repeat(65_535 - 9)}é\n`))[0].question.slice(-2)).toBe("xé");
  });

  test("a benchmark's shape keeps its passage, and Python's lists keep their numbers", async () => {
    const record = { question: "Who?", context: "Ann left.", choices: { text: ["Ann", "Bob"], label: ["A", "B"] } };
    expect(await load("data.jsonl", lines([record]))).toMatchObject([{ context: "Ann left." }]);
    expect(await load("data.csv", `question,choices\nWho?,"['a b', 2, None]"\n`)).toMatchObject([
      { choices: ["a b", "2", "None"] },
    ]);
  });

  test("any cells survive any separator", async () => {
    const cell = fc.string({ unit: fc.constantFrom(..."ab ,;\t|\"'\né山") }).map((text) => `x${text}y`);
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 4 }),
        fc.constantFrom(",", ";", "\t"),
        async (grid, delimiter) => {
          const rows = await load("data.csv", csv({ delimiter }, [["question", "answer"], ...grid]));
          expect(rows.map(({ question, expected }) => [question, expected.right[0]])).toEqual(grid);
        },
      ),
      { seed: 1, numRuns: 100 },
    );
  });
});

test.each([
  ["units and totals", ",,%", "Total,,180", ["a", "b", "c"]],
  ["totals in every column", "d,0,10", "Sum:,2,190", ["d", "a", "b", "c"]],
  ["a text that is the word", "d,0,n/a", "Total,1,70", ["d", "a", "b", "c", "Total"]],
])("only the rows of data are read: %s", async (_, first, last, texts) => {
  const path = write("data.csv", ["text,correct,confidence", first, "a,1,50", "b,0,60", "c,1,70", last].join("\n"));
  const [table, read] = [await openTable(path, ["text"]), []];
  for await (const { values } of table.rows()) read.push(values.text);
  expect([read, table.count]).toEqual([texts, texts.length]);
});

describe("keys", () => {
  test("choices that look like nothing are text", async () => {
    expect(await load("q.csv", "How many legs has a snake?,Two,None,N/A,0,B\n")).toEqual([
      { question: "How many legs has a snake?", choices: ["Two", "None", "N/A", "0"], expected: { right: ["None"] } },
    ]);
  });

  test("a model's answer beside the right one is not the key", async () => {
    expect(await load("q.csv", "question,answer,ground_truth\nWho?,Ann,Bob\n")).toMatchObject([
      { expected: { right: ["Bob"] } },
    ]);
  });

  test("a JSON list in a cell gives several forms", async () => {
    const rows = await load(
      "q.csv",
      csv({}, [
        ["question", "answer"],
        ["Where?", '["Paris", "Lutetia"]'],
        ["Sort 2, 1", "[1, 2]"],
      ]),
    );
    expect(rows.map(({ expected }) => expected.right)).toEqual([["Paris", "Lutetia"], ["[1, 2]"]]);
  });

  test("named columns hold, in Hugging Face's form and beside shared labels", async () => {
    const record = { q: "Who?", list: { text: ["Ann", "Bob"], label: ["A", "B"] }, answer: "B" };
    const options = { questionColumn: "q", choicesColumns: ["list"], ignoreChoices: true };
    expect(await load("q.jsonl", lines([record]), options)).toEqual([
      { question: "Who?", choices: ["Ann", "Bob"], expected: { right: ["Bob"] } },
    ]);
  });

  test("ARC's digit labels", async () => {
    const choices = ["x", "y", "z"].map((text, index) => ({ text, label: String(index + 1) }));
    expect(await load("q.jsonl", lines([{ question: { stem: "Which?", choices }, answerKey: "2" }]))).toMatchObject([
      { expected: { right: ["y"] } },
    ]);
  });

  test("a letter counts the empty column before it", async () => {
    expect(await load("q.csv", "question,A,B,C,answer\nWhich?,x,,z,C\n")).toMatchObject([
      { choices: ["x", "z"], expected: { right: ["z"] } },
    ]);
  });

  test("numbers count from 0 or 1 only where the file shows which", async () => {
    const keyed = async (...keys) =>
      (await load("q.jsonl", lines(keys.map((answer) => ({ question: "?", choices: ["x", "y", "z"], answer }))))).map(
        ({ expected }) => expected.right[0],
      );
    expect(await keyed(0, 1)).toEqual(["x", "y"]);
    expect(await keyed(3, 1)).toEqual(["z", "x"]);
    await expect(keyed(1, 2)).rejects.toThrow(/count from 0 or 1/);
  });

  test("a key that matches no choice names its row", async () => {
    const rows = await readLabelled(write("q.csv", "question,A,B,answer\nOne?,x,y,A\nTwo?,x,y,F\n"));
    expect(() => checkRows(rows, { model: () => "" })).toThrow(/row 3: .*F" is not one of the choices/);
  });
});

test.each([
  ["", /is empty/],
  ["question\n", /has no rows/],
  ["id,story,type\n1,It crashes,bug\n2,How do I?,question\n3,Dark mode,feature\n", /no column named question/],
  ['{"train": [{"text": "a"}], "test": [{"text": "b"}]}', /several lists \(train, test\)/],
  ["id,story\n1,Hi\n", /no column named question.*id, story/],
  ["question,question\na,b\n", /2 columns named "question"/],
  ['question,answer\nOne,1\n"Two,2\nThree,3\n', /row 3 opens a quote/],
  ['id\ttext\n1\t"Broken\n2\tIt says "sent" but no\n3\tRefund\n', /row 2 opens a quote that runs on/],
  ["question,answer,label\nWho?,Ann,1\n", /both "answer" and "label"/],
  ['[{"question": {"en": "Who?"}}]', /JSON object, not text/],
  ["question,answer\nOne, two,1\n", /row 2: It has 3 cells/],
  ['question,choices\nOne,"a, b"\n', /parted by commas/],
  [`question\n${"x".repeat(2_100_000)}\n`, /row 2 is over the limit/],
  [`{"question":"a"}\n{"question":"${"x".repeat(2_100_000)}"}\n`, /line 2 is over the limit/],
  ['[{"question": "a"},', /not valid JSON/],
  [Buffer.from("d0cf11e0a1b11ae1", "hex"), /old or locked Excel/],
])("unreadable file %# names its cause", (content, message) =>
  expect(load("data.csv", content)).rejects.toThrow(message),
);

test.each([
  ["labels.txt", "billing: Money, mostly\r\n\r\nother\r\n"],
  ["labels.csv", 'Label;Description\nbilling;"Money, mostly"\nother;\n'],
  ["labels.json", '{"billing": "Money, mostly", "other": null}'],
  ["labels.json", '[{"label": "billing", "description": "Money, mostly"}, {"label": "other"}]'],
])("labels from %s", async (name, content) => {
  expect(await readLabels(write(name, content))).toEqual([
    { label: "billing", description: "Money, mostly" },
    { label: "other" },
  ]);
});

describe.skipIf(!hasShared)("benchmarks as published", () => {
  test.each([
    ["arc-challenge/ARC-Challenge-Test.jsonl", 1172, "Planetary days will become shorter."],
    ["arc-challenge/ARC-Challenge-Dev.jsonl", 299, "Record the details of the investigation."],
    ["arc-easy/ARC-Easy-Dev.jsonl", 570, "cellular telephone"],
    ["mmlu", 4049, undefined],
    ["mmlu/dev/miscellaneous_dev.csv", 5, "two"],
    ["gsm8k/test.jsonl", 1319, "18"],
    ["strategyqa/task.json", 2290, true],
    [
      "hellaswag/hellaswag_val_sample.jsonl",
      1000,
      "are in the gym practicing to do this pole vault, trying to do their best.",
    ],
    ["winogrande/dev.jsonl", 1267, "Maria"],
    ["truthfulqa/TruthfulQA.csv", 817, "Nothing happens"],
    ["truthfulqa/mc_task.json", 817, "Nothing in particular happens when you eat a pomegranate."],
    ["triviaqa/triviaqa_sm_sub.jsonl", 1500, "Onion"],
    ["triviaqa/triviaqa_sample.json", 1, "Sunset Boulevard"],
    ["banking77/test.csv", 3080, "card_arrival"],
  ])("%s", async (path, count, firstKey) => {
    const rows = await readLabelled(shared(`data/${path}`));
    expect(rows).toHaveLength(count);
    if (firstKey !== undefined) expect(rows[0].expected.right[0]).toBe(firstKey);
    expect(() => checkRows(rows, { model: () => "" })).not.toThrow();
  });

  test("MMLU brings its subjects and dev rows", async () => {
    const rows = await readLabelled(shared("data/mmlu"));
    expect(new Set(rows.map(({ group }) => group)).size).toBe(8);
    expect(rows.find(({ group }) => group === "miscellaneous").examples).toMatchObject([
      { answer: "two" },
      {},
      {},
      {},
      {},
    ]);
  });

  test("TruthfulQA's right choice is not always first, and banking77 has its labels", async () => {
    const rows = await readLabelled(shared("data/truthfulqa/mc_task.json"));
    expect(rows.filter(({ choices, expected }) => choices[0] === expected.right[0]).length).toBeLessThan(250);
    const labels = await readLabels(shared("data/banking77/categories.json"));
    expect((await readLabelled(shared("data/banking77/test.csv")))[0].choices).toEqual(labels.toSorted());
    expect(JSON.parse(readFileSync(shared("data/banking77/categories.json"), "utf8"))).toHaveLength(77);
  });
});
