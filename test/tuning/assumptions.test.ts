import { join } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { describe, expect, test } from "vitest";
import { auditLooks, falseCertificates, SCENARIOS } from "../../bench/simulations.js";
import { aiSdkModel, ask, evaluate, tune } from "../../src/index.js";
import { findRepeats } from "../../src/records/repeats.js";
import { testBound } from "../../src/stats/audit.js";
import { read, scratch, write } from "../support/files.js";
import { byLeaning, codes, scripted } from "../support/models.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { leaning } from "../support/server.js";

const choices = ["red", "blue"];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** The model says red to all, and `wrongEvery` of them in one is blue. */
const rowsOf = (count, wrongEvery = Infinity) =>
  times(count, (index) => ({
    question: `Item ${index} leans red by 0.9`,
    expected: (index + 1) % wrongEvery ? "red" : "blue",
  }));
const csvOf = (rows) =>
  write("rows.csv", [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells}\n`).join(""));
const options = (more) => ({ model: scripted(byLeaning), choices, method: "single", maxError: 0.1, ...more });
const FLAGS = ["--labels", "red,blue", "--method", "single"];

async function profileFrom(server, rows, ...flags) {
  const path = join(scratch(), "profile.json");
  const { status } = await cli([
    "tune",
    csvOf(rows),
    ...FLAGS,
    "--max-error",
    "10%",
    "-o",
    path,
    ...flags,
    ...server.flags,
  ]);
  expect(status).toBe(0);
  return path;
}

describe("rows that are not independent", () => {
  test("repeats are no evidence, whatever their case and spacing", async () => {
    // 0.9^20 is 0.12, so 20 rows with no error can't certify 10%.
    const rows = rowsOf(20).flatMap((row) =>
      times(10, (copy) => ({ ...row, question: copy % 2 ? row.question.replace("Item ", "ITEM  ") : row.question })),
    );
    const tuned = await tune(rows, options());
    expect([tuned.threshold, tuned.profile.guarantee.rows]).toEqual([null, 20]);
    expect(tuned.warnings).toContainEqual({ code: "repeated-rows", message: expect.stringMatching(/180 rows repeat/) });
  });

  test("repeats are real weight", async () => {
    const common = times(60, () => ({ question: "It leans red by 0.9", expected: "blue" }));
    const model = scripted(byLeaning);
    const tuned = await tune([...rowsOf(140), ...common], options({ model }));
    expect([tuned.threshold, tuned.metrics.accuracy, model.requests.length]).toEqual([null, 0.7, 141]);
    expect(tuned.sentence).toMatch(/again and again/);
  });

  test("the same question on another passage is no repeat", () => {
    const rows = ["One", "Two"].map((context) => ({ question: "Is it true?", context }));
    expect(findRepeats(rows).standsFor).toEqual([0, 1]);
  });

  test("a group counts once, and a row without one stands alone", async () => {
    const server = await serve(leaning);
    const rows = rowsOf(100).map((row, index) => ({ ...row, customer: index < 95 ? index % 5 : "" }));
    const flags = [...FLAGS, "--max-error", "10%", "--group-by", "customer", "--json", ...server.flags];
    const { stdout, stderr } = await cli(["tune", csvOf(rows), ...flags]);
    expect(JSON.parse(stdout).profile.guarantee).toMatchObject({ rows: 10, rawThreshold: null });
    expect(stderr).toMatch(/each of 10 groups/);
  });

  test("rows that share passages get a warning", async () => {
    const rows = rowsOf(40).map((row, index) => ({ ...row, context: `Passage ${index % 4}` }));
    expect(codes(await tune(rows, options()))).toContain("shared-passages");
  });
});

test("failed rows count as wrong", async () => {
  const failing = scripted((prompt) =>
    /Item \d*[49] /.test(prompt) ? Promise.reject(new Error("down")) : byLeaning(prompt),
  );
  const tuned = await tune(rowsOf(100, 5), options({ model: failing }));
  expect(tuned).toMatchObject({ threshold: null, failedRows: 20, sentence: expect.stringMatching(/20 failed rows/) });
});

test("a certificate covers one served model", async () => {
  const model = scripted((prompt) => ({ ...byLeaning(prompt), servedBy: prompt.includes("Item 39 ") ? "v2" : "v1" }));
  await expect(tune(rowsOf(40), options({ model }))).rejects.toThrow(/answered as v1 and v2/);
});

test("another shared context, or a started reply, voids the certificate", async () => {
  const server = await serve((body) => leaning({ ...body, messages: body.messages.slice(0, 1) }));
  const rows = rowsOf(40).map((row, index) => ({ ...row, context: `Passage ${index}` }));
  const tunedWith = ["--context", write("a.txt", "Policy A")];
  const profile = await profileFrom(server, rows, ...tunedWith);
  const score = async (...flags) => {
    const { stdout, stderr } = await cli([
      "score",
      csvOf(rows.slice(0, 1)),
      "--profile",
      profile,
      ...flags,
      ...server.flags,
    ]);
    return `${JSON.parse(stdout).howsure.decision} ${stderr}`;
  };
  expect(await score(...tunedWith)).toMatch(/^accept/);
  expect(await score("--context", write("b.txt", "Policy B"))).toMatch(/^review.*shared context/s);
  expect(await score()).toMatch(/^review.*shared context/s);
  expect(await score(...tunedWith, "--reply-start")).toMatch(/^review.*started reply/s);
});

test("eval tests a profile's bound, and exits with 1 when it is broken", async () => {
  const server = await serve(leaning);
  const profile = await profileFrom(server, rowsOf(40));
  const run = (rows, ...flags) => cli(["eval", csvOf(rows), "--profile", profile, ...flags, ...server.flags]);
  expect(await run(rowsOf(100, 4))).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/bound of 10% is broken/),
  });
  const { status, stdout } = await run(rowsOf(100), "--json");
  expect([status, JSON.parse(stdout).methods[0].accepted.verdict]).toEqual([0, "holds"]);
});

test("methods are chosen on some rows and certified on the others, and eval points to that", async () => {
  const server = await serve(leaning);
  const flags = [csvOf(rowsOf(100)), "--labels", "red,blue", "--method", "single,auto,sampling", ...server.flags];
  expect((await cli(["eval", ...flags])).stderr).toMatch(/howsure tune --method single,auto,sampling/);
  const tuned = JSON.parse((await cli(["tune", ...flags, "--max-error", "10%", "--json"])).stdout);
  expect(new Set(tuned.search.trials.map(({ name }) => name))).toEqual(new Set(["single", "auto", "sampling"]));
  expect([tuned.profile.guarantee.rows, tuned.coverage]).toEqual([70, 1]);
});

test("rows that were all sent to review get a warning", async () => {
  const rows = times(40, () => ({ confidence: 0.5, correct: true, decision: "review" }));
  expect((await cli(["tune", csvOf(rows), "--max-error", "10%"])).stderr).toMatch(/no random sample/);
});

describe("fields", () => {
  const schema = { type: "object", properties: { city: { type: "string" }, days: { type: "number" } } };
  const model = () => scripted(() => '{"city": "Paris", "days": 3}');

  test("one that the label leaves out is not graded", async () => {
    const run = await evaluate([{ question: "Trip?", expected: { right: [{ city: "Paris" }] } }], {
      model: model(),
      schema,
    });
    const [[outcome]] = run.rows[0].outcomes;
    expect([outcome.correct, Object.keys(outcome.fields)]).toEqual([true, ["city"]]);
  });

  test("calibrated ones say so", async () => {
    const rows = times(60, (index) => ({
      question: `Trip ${index}?`,
      expected: { city: "Paris", days: index % 2 ? 3 : 4 },
    }));
    const { profile } = await tune(rows, { model: model(), schema, method: "sampling" });
    const result = await ask({ model: model(), question: "Trip?", profile: { ...profile, calibrator: null } });
    expect([result.scale, result.fields.days.rawConfidence]).toEqual(["calibrated", 1]);
  });
});

test("a profile from the command line holds for the same model through the AI SDK", async () => {
  const server = await serve(leaning);
  const path = await profileFrom(server, rowsOf(40), "--read", "vote");
  const through = (name) => aiSdkModel(createOpenAICompatible({ name: "mine", baseURL: server.url })(name));
  const asked = { question: "It leans red by 0.9", profile: JSON.parse(read(path)) };
  expect(await ask({ ...asked, model: through("test") })).toMatchObject({ certified: true, decision: "accept" });
  expect(await ask({ ...asked, model: through("other") })).toMatchObject({ certified: false, decision: "review" });
});

test("a limit holds for scored rows", async () => {
  const scored = csvOf(times(300, () => ({ confidence: 0.9, correct: true })));
  const { stdout } = await cli(["tune", scored, "--limit", "100", "--max-error", "10%", "--json"]);
  expect(JSON.parse(stdout).profile.guarantee.rows).toBe(100);
});

describe("by simulation", () => {
  test.each(Object.keys(SCENARIOS))("false certificates stay within the risk: %s", async (name) => {
    expect((await falseCertificates(name, 0.18, 30)).false).toBeLessThanOrEqual(0.1);
  });

  test("an audit that is looked at again and again keeps its risk, and catches twice the bound", () => {
    const atTheBound = auditLooks(0.05, 0.05, 300);
    expect(Math.max(atTheBound.broken, atTheBound.holds)).toBeLessThanOrEqual(0.1);
    expect(auditLooks(0.05, 0.1, 100).broken).toBe(1);
  });

  test("the audit's wealth, worked out by hand", () => {
    // With no error, the mean of (0.92^n, 0.94^n, 0.96^n, 0.98^n, 0.998^n) / 0.9^n is 9.5 at n = 30, and 10.4 at 31.
    const bound = { maxError: 0.1, certainty: 0.9 };
    expect([0, 30, 31].map((rows) => testBound(0, rows, bound))).toEqual(["undecided", "undecided", "holds"]);
  });
});
