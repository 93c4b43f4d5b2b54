import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { seededRandom } from "../../../src/core/random.js";
import { watchDrift } from "../../../src/profiles/drift.js";
import { read, scratch, write } from "../../support/files.js";
import { cli, startCli, until } from "../../support/programs.js";
import { leaning, startServer } from "../../support/server.js";

const folder = scratch();
const at = (name) => join(folder, name);
const records = (path) => parse(read(path), { columns: true, bom: true });
const saved = (rows, options) => write("labelled.csv", stringify(rows, { header: true, ...options }));
const SURE = "0.95";
/** A quarter of the rows are doubtful, and the answers are red and blue in turn. */
const usual = (index) => `leans ${index % 2 ? "red" : "blue"} by ${index % 8 < 2 ? "0.6" : SURE}`;
const ticketsFile = (count, text = usual, from = 0) => {
  const rows = Array.from({ length: count }, (_, index) => [index, `Café ${from + index} ${text(index)}`]);
  return write("tickets.csv", stringify([["id", "text"], ...rows]));
};
/** The person agrees with the sure answers, apart from one in `wrongEvery`, and with none of the others. */
const label = (rows, wrongEvery = Infinity) =>
  rows.map((row, index) => {
    const agrees = row.text.includes(SURE) && (index + 1) % wrongEvery !== 0;
    return { ...row, expected: agrees === (row.howsure_answer === "red") ? "red" : "blue" };
  });
const tuneFile = (file, ...flags) => cli(["tune", file, "--max-error", "10%", "--json", ...flags]);

let server;
let drawn;
let tuned;
const score = (file, output, ...flags) => cli(["score", file, "-o", at(output), ...flags, ...server.flags]);

beforeAll(async () => {
  server = await startServer(leaning);
  await score(ticketsFile(400), "scored.csv", "--labels", "red,blue", "--instruction", "Which colour?");
  drawn = await cli(["sample", at("scored.csv"), "-n", "120", "--max-error", "10%", "-o", at("sample.csv")]);
  server.requests.length = 0;
  tuned = JSON.parse((await tuneFile(saved(label(records(at("sample.csv")))), "-o", at("profile.json"))).stdout);
  tuned.calls = server.requests.length;
  await score(ticketsFile(200, usual, 400), "later.csv", "--profile", at("profile.json"));
});
afterAll(() => server.close());

describe("sample", () => {
  test("it draws distinct rows, with an empty column for the label, and says how many a bound needs", () => {
    const rows = records(at("sample.csv"));
    expect([new Set(rows.map(({ id }) => id)).size, rows.every(({ expected }) => expected === "")]).toEqual([
      120,
      true,
    ]);
    expect(drawn.stdout).toMatch(/Drew 120 of 400 rows.*bound of 10% needs at least 2\d labelled rows/s);
  });

  test("a larger draw starts with the smaller, and another seed gives other rows", async () => {
    const ids = async (...flags) => {
      await cli(["sample", at("scored.csv"), "-o", at("other.csv"), ...flags]);
      return records(at("other.csv")).map(({ id }) => id);
    };
    const first = records(at("sample.csv")).map(({ id }) => id);
    expect((await ids("-n", "1000")).slice(0, 120)).toEqual(first);
    expect(await ids("-n", "120", "--seed", "1")).not.toEqual(first);
  });
});

describe("tune, on a labelled sample", () => {
  test("it makes no call, and its profile certifies new rows", () => {
    const sure = records(at("sample.csv")).filter(({ text }) => text.includes(SURE));
    expect([tuned.calls, tuned.coverage]).toEqual([0, expect.closeTo(sure.length / 120, 9)]);
    for (const { text, howsure_decision } of records(at("later.csv")))
      expect(howsure_decision).toBe(text.includes(SURE) ? "accept" : "review");
  });

  test("it is the profile that asking the same rows gives", async () => {
    const rows = label(records(at("sample.csv"))).map(({ text, expected }) => ({ text, expected }));
    const flags = ["--labels", "red,blue", "--instruction", "Which colour?", "--method", "auto", ...server.flags];
    expect(JSON.parse((await tuneFile(saved(rows), ...flags)).stdout).profile).toEqual(tuned.profile);
  });

  test("a spreadsheet may round, sort and re-encode it", async () => {
    const rows = label(records(at("sample.csv")))
      .map((row) => ({ ...row, howsure_confidence: "0,9", expected: ` ${row.expected.toUpperCase()}` }))
      .reverse();
    const german = stringify(rows, { header: true, delimiter: ";", record_delimiter: "\r\n" });
    await writeWorkbook([Object.keys(rows[0]), ...rows.map(Object.values)]).toFile(at("labelled.xlsx"));
    for (const file of [write("labelled.csv", Buffer.from(german, "latin1")), at("labelled.xlsx")])
      expect(JSON.parse((await tuneFile(file)).stdout).profile.guarantee).toEqual(tuned.profile.guarantee);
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
});

describe("drift", () => {
  const scored = async (text) =>
    (await score(ticketsFile(150, text), "new.csv", "--profile", at("profile.json"))).stderr;

  test("score warns when the share accepted or the mix of answers moves, and not otherwise", async () => {
    expect(await scored(usual)).not.toMatch(/drifted/);
    expect(await scored((index) => usual(index).replace(SURE, "0.6"))).toMatch(/drifted.* 0% are accepted/);
    expect(await scored((index) => usual(index).replace("blue", "red"))).toMatch(/drifted.*100% have the answer "red"/);
  });

  test("the proxy warns in its results, its log and its metrics", async () => {
    const proxy = startCli(["serve", "--port", "0", "--profile", at("profile.json"), ...server.flags]);
    onTestFinished(() => proxy.child.kill());
    const { origin } = new URL(await until(() => /http:\S+/.exec(proxy.output.stderr)?.[0]));
    let result;
    for (let index = 0; index < 40; index++) {
      const body = JSON.stringify({ question: `Item ${index} leans red by 0.6` });
      const headers = { "content-type": "application/json" };
      result = await (await fetch(`${origin}/v1/ask`, { method: "POST", headers, body })).json();
    }
    expect(result.warnings.map(({ code }) => code)).toContain("drift");
    expect(await (await fetch(`${origin}/metrics`)).text()).toMatch(/^howsure_drift 1/m);
    expect(await until(() => proxy.output.stderr.match(/drifted/g))).toHaveLength(1);
  });

  test("rows like the profile's own seldom raise it", () => {
    const random = seededRandom("no drift");
    const alarms = Array.from({ length: 100 }, () => {
      const coverage = Array.from({ length: 200 }, random).filter((value) => value < 0.7).length / 200;
      const watch = watchDrift({ guarantee: { rawThreshold: 0.5, rows: 200, coverage } });
      const next = () => watch({ answer: "red", certified: true, decision: random() < 0.7 ? "accept" : "review" });
      return Array.from({ length: 3000 }, next).some(Boolean);
    });
    expect(alarms.filter(Boolean).length).toBeLessThanOrEqual(5);
  });
});
