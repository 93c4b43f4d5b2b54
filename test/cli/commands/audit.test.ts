import { beforeAll, describe, expect, test } from "vitest";
import { write } from "../../support/files.js";
import {
  at,
  label,
  records,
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
import { completion } from "../../support/server.js";

scoreAndSample();
beforeAll(() => score(ticketsFile(200, usual, 400), "later.csv", "--profile", at("profile.json")));

describe("audit", () => {
  const audit = (rows, ...flags) => cli(["audit", saved(rows), "--profile", at("profile.json"), ...flags]);

  test.each([
    ["holds", 200, Infinity, 0, { accepted: 150, wrong: 0 }],
    ["broken", 200, 4, 1, { accepted: 150, wrong: 50 }],
    ["undecided", 16, Infinity, 0, { accepted: 12, wrong: 0 }],
  ])("%s", async (verdict, count, wrongEvery, exit, counts) => {
    const { status, stdout } = await audit(label(records(at("later.csv")).slice(0, count), wrongEvery), "--json");
    expect([status, JSON.parse(stdout)]).toEqual([exit, expect.objectContaining({ verdict, ...counts })]);
  });

  test("blank labels are counted, and a label that is no answer is named with its row", async () => {
    const rows = label(records(at("later.csv")));
    const blank = await audit(rows.map((row, index) => (index < 80 ? row : { ...row, expected: "" })));
    expect(blank.stdout).toMatch(/Of 80 labelled rows, the profile accepts 60.*120 rows have no label/);
    rows[4].expected = "purple";
    expect(await audit(rows)).toMatchObject({ status: 2, stderr: expect.stringMatching(/(row|line) 6.*purple/) });
  });

  test("rows that another method scored say nothing of the bound", async () => {
    await score(ticketsFile(40), "another.csv", "--labels", "red,blue", "--method", "sampling");
    const refused = await audit(label(records(at("another.csv"))));
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/What differs: .*method/) });
  });

  test("the rows that made the profile are left out, even when they are scored again", async () => {
    const rows = label(records(at("sample.csv")));
    await score(saved(rows), "rescored.csv", "--profile", at("profile.json"));
    for (const again of [rows, records(at("rescored.csv"))]) {
      const { stdout, stderr } = await audit(again, "--json");
      expect(JSON.parse(stdout)).toMatchObject({ verdict: "undecided", rows: 0, tuningRows: 120 });
      expect(stderr).toMatch(/made from 120 of these rows/);
    }
  });

  test("it goes by the profile's threshold, whatever decided the rows", async () => {
    await score(ticketsFile(200, usual, 400), "plain.csv", ...TASK, "--threshold", "0.5");
    const rows = label(records(at("plain.csv")));
    expect(JSON.parse((await audit(rows, "--json")).stdout)).toMatchObject({ accepted: 150, wrong: 0 });
    const untraced = await audit(rows.map(({ howsure_trace: _, ...row }) => row));
    expect(untraced).toMatchObject({ status: 2, stderr: expect.stringMatching(/no howsure_trace/) });
  });

  test("a common wrong question breaks the bound", async () => {
    const common = (index) => (index % 10 < 3 ? "Again leans red by 0.95" : `Case ${index} leans red by 0.95`);
    const tickets = Array.from({ length: 200 }, (_, index) => ({ text: common(index) }));
    await score(saved(tickets), "common.csv", "--profile", at("profile.json"));
    const rows = records(at("common.csv")).map((row) => ({
      ...row,
      expected: row.text.startsWith("Again") ? "blue" : "red",
    }));
    expect(JSON.parse((await audit(rows, "--json")).stdout)).toMatchObject({
      verdict: "broken",
      accepted: 200,
      wrong: 60,
    });
  });

  test("skipped rows keep it from holding, and don't break it", async () => {
    const rows = label(records(at("later.csv"))).map((row, index) =>
      index % 4 === 2 ? { ...row, expected: "" } : row,
    );
    expect(JSON.parse((await audit(rows, "--json")).stdout)).toMatchObject({ verdict: "undecided", wrong: 0 });
  });
});

test("each certified field gets a verdict", async () => {
  const reader = await serve(() => completion('{"city": "Lima", "days": 3}'));
  const schema = write(
    "schema.json",
    '{"type":"object","properties":{"city":{"type":"string"},"days":{"type":"number"}}}',
  );
  const asking = ["--schema", schema, "--method", "sampling", "-n", "2", ...reader.flags];
  const trips = (from, cityOf) =>
    saved(
      Array.from({ length: 60 }, (_, id) => ({
        text: `Trip ${from + id}`,
        expected: JSON.stringify({ city: cityOf(id), days: 3 + (id % 2) }),
      })),
    );
  await tuneFile(
    trips(0, () => "Lima"),
    ...asking,
    "-o",
    at("fields.json"),
  );
  await cli([
    "score",
    trips(100, (id) => (id % 2 ? "Lima" : "Cusco")),
    "--profile",
    at("fields.json"),
    "-o",
    at("trips.csv"),
    ...reader.flags,
  ]);
  const { status, stdout } = await cli(["audit", at("trips.csv"), "--profile", at("fields.json"), "--json"]);
  expect([status, JSON.parse(stdout).fields]).toEqual([
    1,
    { city: { verdict: "broken", rows: 60, accepted: 60, wrong: 30, error: 0.5 } },
  ]);
});
