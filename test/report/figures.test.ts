import fc from "fast-check";
import { expect, test } from "vitest";
import { summarize } from "../../src/index.js";
import { reportPage } from "../../src/report/page.js";
import { reportText } from "../../src/report/tables.js";
import { clip } from "../../src/util/format.js";
import { read, write } from "../support/files.js";
import { howsure } from "../support/shop.js";
import { madeRun, refusing, rowsOf, runOf, times } from "./support.js";

const textOf = (page) => page.replace(/<(style|script|svg)[\s\S]*?<\/\1>|<(".*?"|[^>])*>/g, " ").replace(/\s+/g, " ");

test("labels get their table even where few of them repeat", async () => {
  const run = madeRun(40, { a: () => ({ confidence: 0.9, correct: true }) }, (row) => ({ expected: `L${row % 33}` }));
  expect(textOf(reportPage(run))).toMatch(/By label.*The other 21/);
  expect(
    textOf(
      reportPage(
        await runOf(
          rowsOf(3)
            .slice(0, 3)
            .map((row) => ({ ...row, expected: /leans (\w+)/.exec(row.question)[1] })),
        ),
      ),
    ),
  ).toMatch(/By label/);
});

test("with several seeds, shares come from the exact counts, and mistakes from every seed", () => {
  const run = madeRun(4, { a: () => ({}) }, (row) => ({ question: `Q${row}`, expected: "b" }));
  // Of 12 answers, 4 are sure. Two of those are wrong, and neither is in the first seed.
  const outcome = (row, seed) => ({
    answer: "a",
    confidence: row === seed || row + seed === 5 ? 0.9 : 0.5,
    correct: !(seed > 0 && row === seed),
  });
  for (const [row, one] of run.rows.entries()) one.outcomes = [times(3, (seed) => outcome(row, seed))];
  const text = textOf(reportPage(run));
  expect(text).toContain("1.3 of 4 rows pass (33.3%), and 0.7 of those are wrong (50.0%). The other 2.7 go");
  expect(text.match(/line \d, wrong in \d of 3 seeds/g)).toEqual([
    "line 3, wrong in 1 of 3 seeds",
    "line 4, wrong in 1 of 3 seeds",
  ]);
  expect(text).toContain("a became b on 2 rows");
});

test("the share that is accepted names the run's threshold, and the slider opens there", async () => {
  const run = await runOf(rowsOf(20), { threshold: 0.42 });
  expect(reportText(summarize(run))).toContain("At a confidence of 42% or above, single accepts 100% of the answers");
  expect(textOf(reportPage(run))).toMatch(/Accept at 42% or above 20 of 20 rows pass/);
  expect(textOf(reportPage({ ...run, threshold: undefined }))).toMatch(
    /confidence of 50%.*Accept at 50% or above 20 of 20/,
  );
  expect(textOf(reportPage(await runOf(rowsOf(20), { threshold: 0.97 })))).toMatch(/Accept at 97% or above 0 of 20/);
});

test("one question's count of replies is not shown as the run's", async () => {
  expect(textOf(reportPage(await runOf(rowsOf(5), { model: refusing() })))).toMatch(/Some replies/);
});

test("in another tool's table, a blank prediction is no answer, unless a blank was wanted", async () => {
  const path = write("t.csv", "answer,prediction,confidence,correct\na,a,0.6,1\na,,0.9,0\na, ,,0\n,,0.8,1\n");
  const { json } = await howsure("report", path, "--json", "-o", `${path}.html`);
  expect(json.methods[0]).toMatchObject({ unanswered: 2, accuracy: 0.5 });
  expect(read(`${path}.html`)).toContain('data-stops="2 of 4 rows pass');
});

test("--redact holds for the page, the text and the JSON, which number the groups alike", async () => {
  const lines = times(
    6,
    (row) => `secret ${row},secret a,secret ${row % 3 ? "b" : "a"},0.9,${row % 3 ? 0 : 1},secret ${row % 3}`,
  );
  const path = write("t.csv", `text,prediction,gold,confidence,correct,team\n${lines.join("\n")}\n`);
  const report = (...flags) => howsure("report", path, "--group-by", "team", ...flags);
  expect((await report()).stdout).toContain('secret a became secret b on 4 rows, as in "secret 1"');
  const { json } = await report("--redact", "--json", "-o", `${path}.html`);
  expect(JSON.stringify(json) + (await report("--redact")).stdout + read(`${path}.html`)).not.toContain("secret");
  expect(json.methods[0].groups.map(({ name }) => name)).toEqual(["group 2", "group 3", "group 1"]);
  expect(read(`${path}.html`).match(/group \d/g)).toEqual(["group 2", "group 3", "group 1"]);
  const files = madeRun(1, { a: () => ({ confidence: 1, correct: false }) }, () => ({ place: "secret.pdf" }));
  expect(reportPage(files, { redact: true })).not.toContain("secret");
});

test("a long text is cut with a mark, and between whole characters", () => {
  const characters = fc.array(fc.constantFrom("a", "😀", "👩‍👩‍👧", "🇫🇷", "e\u0301"), { maxLength: 60, size: "max" });
  const holds = (all, length) => {
    const text = all.join("");
    if (text.length <= length) return clip(text, length) === text;
    const [head, tail] = clip(text, length).split(" […] ");
    expect(all.map((_, end) => all.slice(0, end).join(""))).toContain(head);
    expect(all.map((_, start) => all.slice(start + 1).join(""))).toContain(tail);
    expect(head.length + tail.length).toBeLessThanOrEqual(length);
  };
  fc.assert(fc.property(characters, fc.integer({ min: 5, max: 80 }), holds), { seed: 1 });
});
