// A review's output, written out by hand, through every door that reads labels.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { describe, expect, test } from "vitest";
import { readExamples, readLabelled } from "../../src/files/labelled.js";
import { evaluate, summarize, tune, tuneScores } from "../../src/index.js";
import { audit, choose, sample } from "../../src/node.js";
import { reviewedCells } from "../../src/records/label.js";
import { answerPrint } from "../../src/records/prints.js";
import { refuseToLoseLabels } from "../../src/sources/saved-labels.js";
import { storeRows } from "../../src/tables/store-rows.js";
import { fixture, scratch } from "../support/files.js";
import { scripted, stating } from "../support/models.js";
import { serve } from "../support/serve-for-test.js";
import { completion, promptOf } from "../support/server.js";
import { edit, howsure, LABELS, modelFlags, numberIn, readCsv, shop, shopProxy } from "../support/shop.js";
import { requestIn } from "../support/three-apis.js";

const truth = (number) => LABELS[number % 2];
const guess = (number, every = 5) => truth(number + Number(number % every === 0));

/** Of 100 rows, every fifth is wrong. The first 40 were drawn, and six more wrong ones were found. Six stay wrong. */
function returned({ drawn = 40, skipped = [] } = {}) {
  return Array.from({ length: 100 }, (_, index) => {
    const number = index + 1;
    const isRead = !skipped.includes(number) && (number <= drawn || (number % 5 === 0 && number <= 70));
    const [modelAnswer, answer] = [guess(number), isRead ? truth(number) : guess(number)];
    const draw = number <= drawn ? { id: "d", place: number } : undefined;
    return {
      question: `Ticket ${number}`,
      confidence: 0.9,
      answer,
      modelAnswer,
      answeredBy: isRead ? "person" : skipped.includes(number) ? "skipped" : "model",
      reviewer: isRead ? "Ann" : undefined,
      provenance: { version: 1, draw, judged: answerPrint(modelAnswer), final: answerPrint(answer), column: "answer" },
    };
  });
}

function table(rows = returned(), change = () => ({})) {
  const path = join(scratch(), "final.csv");
  const cells = rows.map(({ question, confidence, modelAnswer, ...row }) => ({
    question,
    answer: modelAnswer,
    confidence,
    ...reviewedCells(row),
  }));
  writeFileSync(path, stringify(cells, { header: true }));
  edit(path, (row) => change(row, numberIn(row.question)));
  return path;
}

const beside = (path, name) => join(dirname(path), name);
const measured = ({ metrics, profile }) => [profile.guarantee.rows, metrics.accuracy];
const tuned = async (...args) => measured((await howsure("tune", ...args, "--max-error", "50%", "--json")).json);
const script = (every) => (prompt) => stating(prompt, guess(numberIn(prompt), every), 90);

async function asking(every = 5) {
  const server = await serve((body) => completion(script(every)(promptOf(body)), body));
  return [...modelFlags(server, "m"), "--labels", LABELS.join(), "--read", "stated", "-n", "1"];
}

describe("a table", () => {
  test("tune, audit and report test the model's answers on the drawn rows, and say whose labels those are", async () => {
    const path = table();
    const profile = beside(path, "profile.json");
    const { stdout, stderr } = await howsure("tune", path, "--max-error", "50%", "-o", profile);
    expect(stderr).toContain("the 40 rows of 100");
    expect(stdout).toContain("agrees with Ann");
    expect(JSON.parse(readFileSync(profile, "utf8")).labelledBy).toEqual(["Ann"]);
    expect(await tuned(path)).toEqual([40, 0.8]);
    expect((await howsure("audit", path, "--profile", profile, "--json")).json).toMatchObject({
      rows: 0,
      tuningRows: 40,
    });
    const later = table(returned(), ({ question }) => ({ question: `${question}, again` }));
    const auditing = ["audit", later, "--profile", profile];
    expect((await howsure(...auditing, "--json")).json).toMatchObject({ rows: 40, wrong: 8 });
    expect((await howsure(...auditing)).stdout).toContain("agrees with Ann");
    const report = await howsure("report", path, "--json");
    expect([report.json.rows, report.json.methods[0].accuracy]).toEqual([40, 0.8]);
    expect(report.stderr).toContain("the 40 rows of 100");
    // The six that were found outside the draw are corrections too.
    expect(report.json.methods[0].corrections).toEqual([
      { from: guess(5), to: truth(5), count: 7, example: "Ticket 5" },
      { from: guess(10), to: truth(10), count: 7, example: "Ticket 10" },
    ]);
  });

  test("report lists the corrections of a review that drew no sample, and measures nothing", async () => {
    const { json } = await howsure("report", table(returned({ drawn: 0 })), "--json");
    expect(json).toEqual({ finding: expect.stringContaining("drawn at random"), corrections: expect.any(Array) });
  });

  test("report lists the corrections of answers that came with no confidence, and passes no limit on them", async () => {
    const path = table();
    writeFileSync(
      path,
      stringify(
        readCsv(path).map(({ confidence: _, ...row }) => row),
        { header: true },
      ),
    );
    const { stdout } = await howsure("report", path, "-o", beside(path, "page.html"));
    expect(stdout).toContain(`${guess(5)} became ${truth(5)} on 7 rows, as in "Ticket 5"`);
    expect(readFileSync(beside(path, "page.html"), "utf8")).toContain("Ticket 10");
    for (const flags of [["--redact"], ["--min-accuracy", "10%"]])
      await expect(howsure("report", path, flags)).rejects.toThrow(/no confidences/);
  });

  test.each([
    ["the model's column", "answer", () => ({})],
    ["the final answers", "howsure_final_answer", () => ({})],
    ["a copy of the final answers", "gold", (row) => ({ gold: row.howsure_final_answer.toUpperCase() })],
    ["a copy of the model's", "expected", (row) => ({ expected: row.answer })],
    ["final answers that were moved", "gold", (row) => ({ gold: row.howsure_final_answer, howsure_final_answer: "" })],
    ["verdicts by a formula", undefined, (row) => ({ correct: String(row.answer === row.howsure_final_answer) })],
  ])("%s are no labels on a row that nobody read", async (_, column, change) => {
    const path = table(returned(), change);
    expect(await tuned(path, column ? ["--expected-column", column] : [])).toEqual([40, 0.8]);
    expect(await tuned(path)).toEqual([40, 0.8]);
    expect(await readLabelled(path, { expectedColumn: column })).toHaveLength(40);
  });

  test.each([
    [40, (_, number) => ({ gold: truth(number) })],
    [0, (_, number) => ({ gold: truth(number), howsure_provenance: "" })],
    [0, (_, number) => ({ correct: number % 5 === 0 ? "no" : "yes" })],
  ])("labels that were made elsewhere are taken at their word (%i drawn)", async (drawn, change) => {
    expect(await tuned(table(returned({ drawn }), change))).toEqual([100, 0.8]);
  });

  test.each([
    ["flagged rows", () => ({})],
    ["an earlier release", () => ({ howsure_provenance: "" })],
    ["a mended answer", (_, n) => ({ howsure_provenance: "", ...(n === 75 && { howsure_final_answer: truth(n) }) })],
    ["no row read", () => ({ howsure_answered_by: "model" })],
  ])("with no drawn label, every command refuses: %s", async (_, change) => {
    const [path, good] = [table(returned({ drawn: 0 }), change), table()];
    const profile = beside(good, "profile.json");
    await howsure("tune", good, "--max-error", "50%", "-o", profile);
    const flags = await asking();
    const named = ["--expected-column", "answer"];
    for (const args of [
      ["tune"],
      ["report", "--max-ece", "1"],
      ["audit", "--profile", profile, ...named],
      ["eval", ...flags, ...named],
    ])
      await expect(howsure(args[0], path, args.slice(1))).rejects.toThrow(/drawn at random.*howsure sample[^-]*$/);
  });

  test.each([
    ["objects", (label) => JSON.stringify({ team: label }), (label) => JSON.stringify({ team: label })],
    ["lists", (label) => JSON.stringify([label, "open"]), (label) => JSON.stringify([label, "open"])],
    ["labels that the review respelled", (label) => `Category: ${label}`, (label) => label],
  ])("another tool's %s are right where the review kept them", async (_, given, final) => {
    const rows = returned().map((row) => {
      const [modelAnswer, answer] = [given(row.modelAnswer), final(row.answer)];
      const provenance = { ...row.provenance, judged: answerPrint(modelAnswer), final: answerPrint(answer) };
      return { ...row, modelAnswer, answer, provenance };
    });
    expect(await tuned(table(rows))).toEqual([40, 0.8]);
  });

  test("where every row has a label, they all count", async () => {
    expect(await tuned(table(returned({ drawn: 100 }), () => ({ howsure_provenance: "" })))).toEqual([100, 0.8]);
  });

  test("a skipped row counts as wrong, and a missing one is refused", async () => {
    const path = table(returned({ skipped: [1, 39, 40] }));
    expect((await howsure("report", path, "--json")).json.methods[0].accuracy).toBe(30 / 40);
    expect((await tuned(path))[0]).toBe(40);
    expect(await tuned(path, await asking(), "--method", "auto")).toEqual([40, 30 / 40]);
    edit(path, (row) => (row.howsure_answered_by === "person" ? {} : null));
    await expect(tuned(path)).rejects.toThrow("missing from the first 38");
  });

  test("corrected answers are not tested against the labels that corrected them", async () => {
    const path = table(returned(), (row) => ({ answer: row.howsure_final_answer }));
    await expect(tuned(path)).rejects.toThrow("model's own answers");
    for (const answerColumn of ["answer", "howsure_final_answer"])
      await expect(readLabelled(path, { answerColumn })).rejects.toThrow("corrections");
  });

  test("a verdict is void once its answer has changed", async () => {
    const path = table(returned(), (row, number) => ({
      correct: number > 40 ? "" : row.answer === truth(number) ? "yes" : "no",
      answer: guess(number, 4),
    }));
    expect(await tuned(path)).toEqual([40, 0.75]);
  });

  test("a rescoring keeps the labels, which then test the new answers", async () => {
    const [path, flags] = [table(), await asking(4)];
    expect(await tuned(path, flags, "--method", "auto")).toEqual([40, 0.75]);
    for (const name of ["again.csv", "again.jsonl"]) {
      await howsure("score", path, flags, "-o", beside(path, name));
      expect(await tuned(beside(path, name))).toEqual([40, 0.75]);
    }
    await howsure("score", path, flags, "-o", beside(path, "again.csv"));
  });

  test("a sample of it counts by its own draw, and the review's labels fill only its gaps", async () => {
    const path = table();
    const drawn = beside(path, "sample.csv");
    await howsure("sample", path, "-n", "60", "-o", drawn);
    await expect(tuned(drawn)).rejects.toThrow("Fill in");
    const isFilled = (row, index) => index === 29 || (index < 29 && row.howsure_answered_by === "model");
    edit(drawn, (row, index) => (isFilled(row, index) ? { expected: truth(numberIn(row.question)) } : {}));
    const right = readCsv(drawn).filter((row, index) => index < 30 && numberIn(row.question) % 5 !== 0).length;
    expect(await tuned(drawn)).toEqual([30, right / 30]);
    expect(await tuned(drawn, await asking(), "--method", "auto")).toEqual([30, right / 30]);
  });

  test("any label is an example, and nothing else is", async () => {
    const examples = await readExamples(table());
    expect(examples).toHaveLength(46);
    expect(examples.every(({ question, answer }) => answer === truth(numberIn(question)))).toBe(true);
  });

  test("no command writes over the only copy of a label or of a mended answer", async () => {
    const path = table();
    const source = table(returned(), () => ({ howsure_answered_by: "" }));
    await expect(howsure("score", source, await asking(), "-o", path)).rejects.toThrow("46 rows, which would be lost");
    await expect(howsure("sample", source, "-n", "5", "-o", path)).rejects.toThrow("would be lost");
    await refuseToLoseLabels(path, table());
    edit(path, (_, index) => (index === 74 ? { howsure_final_answer: "caf\xe9" } : {}));
    writeFileSync(path, readFileSync(path, "utf8"), "latin1");
    await expect(refuseToLoseLabels(path, table())).rejects.toThrow("1 row, which would be lost");
    copyFileSync(fixture("traffic-v1.sqlite"), path);
    await expect(refuseToLoseLabels(path)).rejects.toThrow("is a database");
  });
});

test("joined to its store, a review of exchanges certifies by its draw", async () => {
  const { rating, store } = await shopProxy(await shop(), "small", { choices: LABELS });
  for (let number = 1; number <= 12; number++) await rating("chat", requestIn("chat", `Ticket ${number}`));
  const path = beside(store, "final.jsonl");
  const rows = (await storeRows(store, {})).rows().map(({ values }, index) => {
    const row = returned({ drawn: 5, skipped: [4] })[index];
    return { ...values, ...reviewedCells({ ...row, provenance: { ...row.provenance, column: "howsure_answer" } }) };
  });
  writeFileSync(path, rows.map((row) => JSON.stringify(row)).join("\n"));
  const { json } = await howsure("tune", store, "--join", path, "--max-error", "50%", "--json");
  expect([...measured(json), json.profile.labelledBy]).toEqual([5, 0.75, ["Ann"]]);
});

describe("the library's rows", () => {
  const options = () => ({
    model: scripted(script(5)),
    choices: LABELS,
    method: { name: "auto", read: "stated", n: 1 },
  });
  const bare = (row) => (row.answeredBy === "model" ? { ...row, provenance: undefined } : row);

  test.each([
    ["as they are", (row) => row],
    ["with the final answer as expected", (row) => ({ ...row, expected: row.answer })],
    ["with it moved there", ({ answer, ...row }) => ({ ...row, expected: answer })],
    ["with the model's answer put back", (row) => ({ ...row, expected: row.answer, answer: row.modelAnswer })],
    ["with the model's answer as expected", (row) => ({ ...row, expected: row.modelAnswer })],
  ])("only the drawn labels count: %s", async (_, change) => {
    const rows = returned().map(bare).map(change);
    expect(measured(await tune(rows, { ...options(), maxError: 0.5 }))).toEqual([40, 0.8]);
    const summary = summarize(await evaluate(rows, options()));
    expect([summary.rows, summary.methods[0].accuracy]).toEqual([40, 0.8]);
  });

  test("right answers from elsewhere count on every row, against the model's own answers", async () => {
    const rows = returned().map((row) => ({ ...bare(row), expected: truth(numberIn(row.question)) }));
    expect(measured(await tune(rows, { ...options(), maxError: 0.5 }))).toEqual([100, 0.8]);
  });

  test("audit, choose and sample read them as they read a table", async () => {
    const rows = returned({ skipped: [1] }).map(bare);
    const { profile } = tuneScores(rows, { maxError: 0.5 });
    expect(await audit(rows, { profile })).toMatchObject({ rows: 39, wrong: 8, labelledBy: ["Ann"] });
    const models = [5, 4].map((every) => scripted(script(every), { id: `every ${every}` }));
    const { setups } = await choose(rows, { models, choices: LABELS });
    const alone = setups.filter((setup) => setup.models.length === 1).map(({ accuracy }) => accuracy);
    expect(alone.toSorted()).toEqual([29 / 40, 31 / 40]);
    const drawn = (await sample(rows, { n: 100 })).rows.map((row) => ({
      ...row,
      expected: truth(numberIn(row.question)),
    }));
    expect(await audit(drawn, { profile })).toMatchObject({ rows: 100, wrong: 20 });
  });

  test("tuneScores takes no unread row for a right one", () => {
    const rows = returned({ skipped: [1] });
    for (const given of [rows, rows.map((row) => ({ ...row, correct: row.answer === row.modelAnswer }))])
      expect(measured(tuneScores(given, { maxError: 0.5 }))).toEqual([40, 31 / 40]);
    expect(() => tuneScores(returned({ drawn: 0 }))).toThrow("drawn at random");
  });
});
