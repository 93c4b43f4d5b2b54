// A label outlasts changes to its file, says where it came from, and never weakens a later check.
import { rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tuneScores } from "../../src/index.js";
import { review, tuneFile } from "../../src/node.js";
import { mean, range } from "../../src/util/lists.js";
import { seededRandom, shuffled } from "../../src/util/random.js";
import { parseLines, read, scratch } from "../support/files.js";
import { jsonLines, openReview, TEAMS, tickets } from "./support.js";

const rows = tickets(300);
const truth = new Map(tickets(300).map(({ question, gold }) => [question, gold]));
const right = (_, { row }) => truth.get(row.question) ?? "billing";
const questions = (views) => views.map(({ row }) => row.question);
const inFinish = ({ phase }) => phase === "finish";
const written = ({ output }) => parseLines(read(output));
const provenanceOf = (row) => JSON.parse(row.howsure_provenance);

/** Reviews the rows as the file in.jsonl of a folder, and gives the questions that were shown. */
async function sitting(list, folder, options, until) {
  const opened = await openReview(jsonLines(list, folder), { maxError: 0.05, ...options });
  const shown = questions(await opened.label(right, until));
  opened.close();
  return { ...opened, shown };
}

describe("a file that changes", () => {
  test("sorted, or with another column, it goes on with the same rows", async () => {
    const { shown: straight } = await sitting(rows, scratch());
    const folder = scratch();
    const { shown } = await sitting(rows, folder, {}, (_, count) => count === 60);
    const changed = shuffled(seededRandom(1), rows).map((row, place) => ({ ...row, note: `Seen on day ${place}` }));
    expect([...shown, ...(await sitting(changed, folder)).shown]).toEqual(straight);
  });

  test.each([
    ["one answer", rows.with(3, { ...rows[3], answer: TEAMS.find((team) => team !== rows[3].answer) })],
    ["more rows", [{ question: "New", answer: "billing", confidence: 0.5, gold: "billing" }, ...rows]],
  ])("with %s changed, no row is asked twice, and the check is another", async (_, changed) => {
    const [folder, notices] = [scratch(), []];
    const first = await sitting(rows, folder, {}, inFinish);
    const second = await sitting(changed, folder, { onNotice: (notice) => notices.push(notice) });
    expect(second.shown.filter((question) => first.shown.includes(question))).toEqual([]);
    expect(second.session.outcome).toMatchObject({ certified: true, read: first.shown.length + second.shown.length });
    expect(second.review.state.steps.find(({ order }) => order).rows.length).toBeGreaterThan(10);
    expect(notices).toEqual([expect.stringMatching(/check is drawn again/)]);
  });

  test("a label doesn't go to a row whose other text is new", async () => {
    const pair = (reply) =>
      range(8).map((row) => ({ question: `Q${row}`, reply: `${reply} ${row}`, answer: "billing" }));
    const [folder, options] = [scratch(), { maxError: 0, known: { choices: TEAMS } }];
    await sitting(pair("Old"), folder, options);
    expect((await sitting(pair("New"), folder, options)).shown).toHaveLength(8);
  });

  test("whatever the order of a file with copies, each row keeps its id", async () => {
    const list = range(12).map((id) => ({ id, question: `Q${id % 4}`, answer: TEAMS[id % 3] }));
    async function ids(some) {
      const opened = await openReview(jsonLines(some), { maxError: 0 });
      return Object.fromEntries(opened.review.parts.job.ids.map((id, row) => [id, some[row].id]));
    }
    const usual = await ids(list);
    expect(Object.keys(usual)).toHaveLength(12);
    const isSame = async (some) => void expect(await ids(some)).toEqual(usual);
    await fc.assert(fc.asyncProperty(fc.shuffledSubarray(list, { minLength: 12 }), isSame), { seed: 1, numRuns: 5 });
  });

  test("a verdict stays with the answer that it judged", async () => {
    const list = range(6).map((row) => ({ question: `Q${row}`, answer: `Reply ${row}`, correct: "" }));
    const folder = scratch();
    async function judge(some) {
      const opened = await openReview(jsonLines(some, folder));
      const shown = questions(await opened.label((_, { row }) => row.suggestion));
      opened.close();
      return shown;
    }
    await judge(list);
    expect(await judge(list.with(2, { ...list[2], answer: "Another reply" }))).toEqual(["Q2"]);
  });
});

test("a tighter bound goes on with the same draw, and a looser one needs nothing more", async () => {
  const reads = { afresh: [], tightened: [] };
  for (const seed of range(5)) {
    reads.afresh.push((await sitting(rows, scratch(), { seed, maxError: 0.02 })).shown.length);
    const folder = scratch();
    await sitting(rows, folder, { seed });
    reads.tightened.push((await sitting(rows, folder, { maxError: 0.02 })).session.outcome.read);
    expect((await sitting(rows, folder)).shown).toEqual([]);
  }
  expect(mean(reads.tightened)).toBeLessThan(1.15 * mean(reads.afresh));
});

describe("an output", () => {
  test("says who gave each label and when, which were skipped, and which rows are a uniform draw", async () => {
    const opened = await openReview(jsonLines(rows), { maxError: 0.05 });
    const views = await opened.label((index, view) => (view.labelled === 2 ? null : rows[index].gold));
    const [all, skipped] = [written(opened), views[2].row.index];
    expect(all.flatMap((row, index) => (row.howsure_answered_by === "skipped" ? index : []))).toEqual([skipped]);
    const labels = all.filter((row) => row.howsure_answered_by === "person");
    expect(labels).toHaveLength(views.length - 1);
    for (const row of labels) {
      expect(row.howsure_reviewer).toMatch(/\w/);
      expect(provenanceOf(row)).toMatchObject({ time: expect.stringMatching(/^\d{4}-/), suggested: false });
    }
    const drawn = all.filter((row) => provenanceOf(row).draw);
    expect(drawn.map((row) => provenanceOf(row).draw.place).sort((a, b) => a - b)).toEqual(
      range(drawn.length + 1).slice(1),
    );
    expect(drawn.filter((row) => row.howsure_answered_by === "model")).toEqual([]);
    expect(drawn.length).toBeGreaterThan(40);
  });

  test.each([{}, { answerColumn: "answer" }])(
    "keeps every label and mend in a second review, with %o",
    async (flags) => {
      const first = written(await sitting(rows, scratch(), { maxError: 0.01 }));
      const mended = first.findIndex((row) => row.howsure_answered_by === "model");
      first[mended].howsure_final_answer = "sales";
      const second = written(await sitting(first, scratch(), { ...flags, maxError: 0.3 }));
      const labelled = range(300).filter((row) => row === mended || first[row].howsure_answered_by === "person");
      const finals = (all) => labelled.map((row) => all[row].howsure_final_answer);
      expect(finals(second)).toEqual(finals(first));
      expect(labelled.filter((row) => second[row].howsure_answered_by !== "person")).toEqual([]);
    },
  );

  test("that was rescored takes the new answers for the rows that nobody read", async () => {
    const first = written(await sitting(rows, scratch(), { maxError: 0.15 }));
    const second = written(
      await sitting(
        first.map((row) => ({ ...row, answer: row.gold })),
        scratch(),
      ),
    );
    expect(second.filter((row) => row.howsure_final_answer !== row.gold)).toEqual([]);
  });

  test("of a model's review is checked by people like any other answers", async () => {
    const byModel = rows.map((row) => ({ ...row, howsure_final_answer: row.answer, howsure_answered_by: "reviewer" }));
    const opened = await sitting(byModel, scratch());
    expect(opened.session.outcome).toMatchObject({ certified: true, read: opened.shown.length });
    expect(opened.shown.length).toBeGreaterThan(100);
  });

  test("of a model's review keeps the corrected lists that people agree with", async () => {
    const byModel = rows.slice(0, 10).map(({ question }) => ({
      ...{ question, answer: ["billing"] },
      ...{ howsure_final_answer: TEAMS, howsure_answered_by: "reviewer" },
    }));
    const known = { choices: TEAMS, multiple: true };
    const opened = await openReview(jsonLines(byModel), { maxError: 0, known, answerColumn: "answer" });
    await opened.label(() => TEAMS);
    expect(written(opened).map((row) => row.howsure_final_answer)).toEqual(byModel.map(() => TEAMS));
  });

  test("with its final answers copied over the model's, measures no model, also after another review", async () => {
    const first = written(await sitting(rows.slice(0, 80), scratch(), { maxError: 0.15 }));
    const copied = first.map((row) => ({ ...row, answer: row.howsure_final_answer }));
    const edited = copied.with(0, { ...copied[0], answer: TEAMS.find((team) => team !== copied[0].answer) });
    for (const path of [jsonLines(edited), (await sitting(copied, scratch())).output])
      await expect(tuneFile(path, {})).rejects.toThrow("model's own answers");
  });

  test("with failures among its answers, plain or dressed, counts those as wrong", async () => {
    const answerAt = (row, at) => `${at % 3 ? "" : "Category: "}${at % 5 ? row.gold : "NO_LABEL"}`;
    const list = rows.slice(0, 40).map((row, at) => ({ ...row, answer: answerAt(row, at) }));
    const { source, output } = await sitting(list, scratch(), { maxError: 0 });
    expect(source.form.choices.map(({ label }) => label)).toEqual(TEAMS);
    expect((await tuneFile(output, {})).metrics.accuracy).toBe(0.8);
  });

  test.each([
    ["put in capitals", (answer) => answer.toUpperCase()],
    ["renamed", (answer) => answer.replace("billing", "money")],
  ])("whose final answers were all %s gains no label by that", async (_, change) => {
    const first = written(await sitting(rows.slice(0, 80), scratch(), { maxError: 0.2 }));
    const changed = first.map((row) => ({ ...row, howsure_final_answer: change(row.howsure_final_answer) }));
    const { source } = await openReview(jsonLines(changed), { maxError: 0.2 });
    expect(source.items.map(({ reviewed }) => reviewed?.answeredBy === "person")).toEqual(
      first.map((row) => row.howsure_answered_by === "person"),
    );
  });

  test("is not written over once its store is gone", async () => {
    const folder = scratch();
    const { store, output } = await sitting(rows.slice(0, 20), folder);
    rmSync(store.path);
    await expect(sitting(rows.slice(0, 20), folder)).rejects.toThrow(/would be lost/);
    writeFileSync(output, "");
    await sitting(rows.slice(0, 20), folder);
  });
});

test("a sorted table with an empty column of labels is read in a drawn order, which outlasts new answers", async () => {
  const [folder, list] = [scratch(), rows.map((row) => ({ ...row, correct: "" }))];
  async function places(some, count) {
    const opened = await openReview(jsonLines(some, folder));
    const views = await opened.label(right, (_, seen) => seen === count);
    await opened.session.act({ type: "stop" });
    opened.close();
    const drawn = written(opened).filter((row) => provenanceOf(row).draw);
    expect(drawn.map(({ correct }) => correct)).toEqual(drawn.map((row) => (row.answer === row.gold ? "yes" : "no")));
    return [mean(views.map(({ row }) => row.index)), drawn.length];
  }
  const [middle, drawn] = await places(list, 50);
  expect([Math.abs(middle - 150) < 40, drawn]).toEqual([true, 50]);
  expect(
    (
      await places(
        list.map((row) => ({ ...row, answer: "billing" })),
        10,
      )
    )[1],
  ).toBe(60);
});

describe("in the library", () => {
  const byGold = { reviewer: ({ gold }) => gold, similar: false };
  const wrongIn = (done) => done.rows.filter(({ answer, gold }) => answer !== gold).length;

  test.each([
    ["as they came", (row) => row],
    [
      "with only their final answers",
      ({ question, answer, confidence, gold }) => ({ question, answer, confidence, gold }),
    ],
  ])("a second review of the finished rows, %s, certifies truly", async (_, change) => {
    const flat = tickets(400).map((row) => ({ ...row, confidence: 0.9 }));
    const broken = [];
    for (const seed of range(60)) {
      const first = await review(flat, { ...byGold, seed, maxError: 0.12 });
      broken.push(+(wrongIn(await review(first.rows.map(change), { ...byGold, seed, maxError: 0.05 })) > 20));
    }
    // Two standard errors over 10%.
    expect(mean(broken)).toBeLessThanOrEqual(0.18);
  });

  test("a label is not asked for again, but a skip is, and so is an answer that a program replaced", async () => {
    const some = rows.slice(0, 10);
    // An earlier skip would end the review, since it puts the target out of reach.
    const order = [];
    const first = await review(some, {
      maxError: 0,
      reviewer: ({ gold }, row) => (order.push(row) < 10 ? gold : null),
    });
    const [labelled, skipped] = [order[0], order[9]];
    expect([first.rows[labelled], first.rows[skipped]]).toMatchObject([
      { answeredBy: "reviewer", modelAnswer: some[labelled].answer },
      { answeredBy: "skipped", answer: some[skipped].answer },
    ]);
    const asked = [];
    const again = first.rows.with(labelled, { ...first.rows[labelled], answer: "sales" });
    await review(again, { maxError: 0, reviewer: ({ gold }, row) => asked.push(row) && gold });
    expect(asked.toSorted()).toEqual([labelled, skipped].toSorted());
  });

  const accuracyOf = (list) => tuneScores(list).metrics.accuracy;
  const allRead = (list) => review(list, { ...byGold, maxError: 0, choices: TEAMS });
  const some = rows.slice(0, 40);
  const rightShare = (list) => mean(list.map(({ answer, gold }) => +(answer === gold)));

  test.each(["answer", "modelAnswer"])(
    "a rescoring into %s keeps every label, and is what gets measured",
    async (key) => {
      const next = some.map((row, index) => ({ ...row, answer: index % 10 ? row.gold : "returns", confidence: 0.123 }));
      const rescored = (await allRead(some)).rows.map((row, at) => ({
        ...row,
        [key]: next[at].answer,
        confidence: 0.123,
      }));
      const second = await review(rescored, { maxError: 0, reviewer: () => expect.unreachable() });
      expect(second.rows.map(({ modelAnswer }) => modelAnswer)).toEqual(next.map(({ answer }) => answer));
      expect([rescored, second.rows].map(accuracyOf)).toEqual([rightShare(next), rightShare(next)]);
    },
  );

  test("a mended label, a new row or new confidences don't turn the labels into the model's answers", async () => {
    const { rows: done } = await allRead(some);
    expect(() => accuracyOf(done.with(3, { ...done[3], answer: "sales" }))).toThrow("row 4 has changed");
    expect(accuracyOf([...done, { question: "New" }])).toBe(rightShare(some));
    expect(accuracyOf(done.map((row) => ({ ...row, confidence: 0.5 })))).toBe(rightShare(some));
  });

  test("an answer that the review read as the label counts as right", async () => {
    const done = await allRead(some.map((row) => ({ ...row, answer: `The category is ${row.answer}.` })));
    const measured = [accuracyOf(done.rows), (await tuneFile(done.rows, {})).metrics.accuracy];
    expect(measured).toEqual([rightShare(some), rightShare(some)]);
  });

  test("the labels of a search are no sample, even without the unread rows", async () => {
    const done = await review(rows, { ...byGold, minRecall: { billing: 0.8 } });
    expect(() => accuracyOf(done.rows.filter(({ answeredBy }) => answeredBy === "reviewer"))).toThrow("at random");
  });

  test("the summary says that a target needs every row, that a class is empty, and corrects no missing answer", async () => {
    const bare = some.map(({ question, gold }) => ({ question, gold }));
    const done = await review(bare, {
      ...byGold,
      maxError: 0.01,
      minRecall: { fraud: 0.9 },
      choices: [...TEAMS, "fraud"],
    });
    expect(done.notices).toContain("An error of 1% needs nearly every row of this file.");
    expect(done.summary).toContain("None is fraud. 40 rows were read.");
  });
});

test("a finished review that is told to learn nothing from texts gives up its learned answers", async () => {
  const topics = ["The invoice is too high", "I sent the parcel back", "The courier never came"];
  const list = range(300).map((row) => ({ question: `${topics[row % 3]}, case ${row}`, answer: TEAMS[row % 3 || 1] }));
  const [folder, learned] = [scratch(), []];
  for (const similar of [true, false]) {
    const opened = await openReview(jsonLines(list, folder), { maxError: 0.1, known: { choices: TEAMS }, similar });
    await opened.label((row) => TEAMS[row % 3]);
    opened.close();
    learned.push(written(opened).filter((row) => row.howsure_answered_by === "learned").length);
  }
  expect([learned[0] > 30, learned[1]]).toEqual([true, 0]);
});
