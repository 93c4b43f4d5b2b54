import { stringify } from "csv-stringify/sync";
import { beforeAll, describe, expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { write } from "../../support/files.js";
import {
  at,
  label,
  loop,
  records,
  SURE,
  saved,
  score,
  scoreAndSample,
  TASK,
  ticketsFile,
  tuneFile,
  usual,
} from "../../support/loop.js";
import { cli } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";
import { leaning, promptOf } from "../../support/server.js";

scoreAndSample();
beforeAll(() => score(ticketsFile(200, usual, 400), "later.csv", "--profile", at("profile.json")));

describe("tune, on a labelled sample", () => {
  test("it makes no call, and its profile certifies new rows", () => {
    const sure = records(at("sample.csv")).filter(({ text }) => text.includes(SURE));
    expect([loop.tuned.calls, loop.tuned.coverage]).toEqual([0, expect.closeTo(sure.length / 120, 9)]);
    for (const { text, howsure_decision } of records(at("later.csv")))
      expect(howsure_decision).toBe(text.includes(SURE) ? "accept" : "review");
  });

  test("it is the profile that asking the same rows gives", async () => {
    const rows = label(records(at("sample.csv"))).map(({ text, expected }) => ({ text, expected }));
    const flags = ["--labels", "red,blue", "--instruction", "Which colour?", "--method", "auto", ...loop.server.flags];
    expect(JSON.parse((await tuneFile(saved(rows), ...flags)).stdout).profile).toEqual(loop.tuned.profile);
  });

  test("a spreadsheet may round, sort and re-encode it", async () => {
    const rows = label(records(at("sample.csv")))
      .map((row) => ({ ...row, howsure_confidence: "0,9", expected: ` ${row.expected.toUpperCase()}` }))
      .reverse();
    const german = stringify(rows, { header: true, delimiter: ";", record_delimiter: "\r\n" });
    await writeWorkbook([Object.keys(rows[0]), ...rows.map(Object.values)]).toFile(at("labelled.xlsx"));
    for (const file of [write("labelled.csv", Buffer.from(`\uFEFF${german}`, "utf16le")), at("labelled.xlsx")])
      expect(JSON.parse((await tuneFile(file)).stdout).profile.guarantee).toEqual(loop.tuned.profile.guarantee);
  });

  test("JSON Lines go round too", async () => {
    await score(
      ticketsFile(60, () => `leans red by ${SURE}`),
      "scored.jsonl",
      "--labels",
      "red,blue",
    );
    await cli(["sample", at("scored.jsonl"), "-n", "50", "-o", at("from-lines.csv")]);
    expect(JSON.parse((await tuneFile(saved(label(records(at("from-lines.csv")))))).stdout).coverage).toBe(1);
  });

  test("rows that were scored in two ways, or whose trace was cut short, are refused", async () => {
    await score(ticketsFile(30, usual, 900), "single.csv", "--labels", "red,blue", "--method", "single");
    const rows = label(records(at("sample.csv")));
    const mixed = await tuneFile(saved([...rows, ...label(records(at("single.csv")))]));
    expect(mixed).toMatchObject({ status: 2, stderr: expect.stringMatching(/more than one way/) });
    const cut = await tuneFile(saved(rows.map((row) => ({ ...row, howsure_trace: row.howsure_trace.slice(0, 255) }))));
    expect(cut).toMatchObject({ status: 2, stderr: expect.stringMatching(/howsure_trace/) });
  });
});

describe("an edited sample", () => {
  // A third of the sure answers are wrong.
  const truly = () => label(records(at("sample.csv")), 3);
  const isRight = (row) => row.expected === row.howsure_answer;

  test("answers that were corrected in place count as wrong", async () => {
    const honest = JSON.parse((await tuneFile(saved(truly()))).stdout);
    const { stdout, stderr } = await tuneFile(saved(truly().map((row) => ({ ...row, howsure_answer: row.expected }))));
    expect(JSON.parse(stdout)).toMatchObject({ threshold: null, metrics: { accuracy: honest.metrics.accuracy } });
    expect(stderr).toMatch(/howsure_answer was changed/);
  });

  test.each([
    ["deleted rows", (rows) => rows.filter(isRight), /missing from the first \d+/],
    ["a filter on the answer", (rows) => rows.filter((row) => row.howsure_answer === "red"), /missing/],
    [
      "only corrections",
      (rows) => rows.map((row) => (isRight(row) ? { ...row, expected: "" } : row)),
      /Only the rows with a wrong/,
    ],
  ])("%s: refused by name", async (_, edit, cause) => {
    expect(await tuneFile(saved(edit(truly())))).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
  });

  test("skipped rows count as wrong, at their own score", async () => {
    const skipping = (rows) => saved(rows.map((row) => (isRight(row) ? row : { ...row, expected: "" })));
    expect(JSON.parse((await tuneFile(skipping(truly()))).stdout).sentence).toMatch(
      /while \d+ skipped rows count as wrong/,
    );
    // Here only the doubtful rows are skipped, which the threshold leaves out anyway.
    const harmless = JSON.parse((await tuneFile(skipping(label(records(at("sample.csv")))))).stdout);
    expect(harmless.rawThreshold).toBe(loop.tuned.rawThreshold);
  });

  test("stopping early is fine, in any order", async () => {
    const rows = label(records(at("sample.csv"))).map((row, place) => (place < 70 ? row : { ...row, expected: "" }));
    const { profile } = JSON.parse((await tuneFile(saved(rows.toSorted((a, b) => a.id - b.id)))).stdout);
    expect(profile.guarantee).toMatchObject({ rows: 70, rawThreshold: loop.tuned.rawThreshold });
  });

  test("a verdict doesn't pass to another model's answer", async () => {
    const contrary = await serve((body) =>
      leaning({ ...body, messages: [{ content: promptOf(body).replace("leans red", "leans blue") }] }),
    );
    const judged = records(at("sample.csv")).map((row) => ({ ...row, expected: row.howsure_answer, correct: "yes" }));
    const reds = judged.filter(({ expected }) => expected === "red").length;
    await cli(["score", saved(judged), ...TASK, "-o", at("weaker.csv"), ...contrary.flags]);
    expect(JSON.parse((await tuneFile(at("weaker.csv"))).stdout).metrics.accuracy).toBeCloseTo(1 - reds / 120);
    const verdictsAlone = await tuneFile(saved(records(at("weaker.csv")).map((row) => ({ ...row, expected: "" }))));
    expect(JSON.parse(verdictsAlone.stdout).threshold).toBe(null);
  });
});

describe("asking again", () => {
  test("another model gets the same task", async () => {
    const other = await serve(leaning);
    const { stdout } = await tuneFile(
      saved(label(records(at("sample.csv")).slice(0, 40))),
      "-m",
      "other",
      "--base-url",
      other.url,
    );
    const { profile, search } = JSON.parse(stdout);
    expect([profile.task, profile.method.name, search]).toEqual([loop.tuned.profile.task, "auto", undefined]);
    expect(other.requests).toHaveLength(40 * 4);
  });

  test.each([
    ["score", () => ["score", ticketsFile(2), "--profile", at("profile.json")]],
    ["ask", () => ["ask", "Is it red?", "--profile", at("profile.json")]],
    ["tune", () => ["tune", saved(label(records(at("sample.csv")))), "--instruction", "What hue?"]],
  ])("%s gives the -m to add, and calls no stored address", async (_, args) => {
    loop.server.requests.length = 0;
    const { status, stderr } = await cli(args());
    expect([status, loop.server.requests]).toEqual([2, []]);
    expect(stderr).toContain(`Add -m test --base-url ${loop.server.url}.`);
  });

  test("one model's replies certify nothing about another's", async () => {
    const file = saved(
      label(records(at("sample.csv"))).map(({ text, expected, howsure_answer: output }) => ({
        text,
        output,
        expected,
      })),
    );
    const given = ["--answer-column", "output", "--base-url", loop.server.url];
    await tuneFile(file, ...TASK, "--method", "single", ...given, "-m", "old", "-o", at("old.json"));
    const refused = await tuneFile(file, "--profile", at("old.json"), ...given, "-m", "new");
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/given answers go with old@/) });
  });
});

test("report reads a labelled sample", async () => {
  const { stdout } = await cli(["report", saved(label(records(at("sample.csv")))), "--json"]);
  expect(JSON.parse(stdout).methods[0]).toMatchObject({ name: "auto", accuracy: loop.tuned.metrics.accuracy });
});
