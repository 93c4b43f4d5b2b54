import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ask, evaluate, summarize, tune } from "../../src/index.js";
import { cascadeCoverage } from "../../src/stats/cascade.js";
import { seededRandom } from "../../src/util/random.js";
import { scratch, write } from "../support/files.js";
import { believing, claiming, codes, GAS, scripted, stating } from "../support/models.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion, promptOf } from "../support/server.js";

describe("a panel", () => {
  test("asks each member once, and says who said what", async () => {
    const panel = [claiming("b", ["Nitrogen", 60]), claiming("c", ["Oxygen", 60])];
    const result = await ask({ ...GAS, model: claiming("a", ["Oxygen", 90]), panel });
    expect(result).toMatchObject({
      answer: "Oxygen",
      confidence: 0.5,
      model: { id: "a", panel: [{ id: "b" }, { id: "c" }] },
    });
    expect(result.evidence.map(({ model, stated }) => [model, stated])).toEqual([
      ["a", 0.9],
      ["b", 0.6],
      ["c", 0.6],
    ]);
  });

  test("reads letters if every member has them, with an equal share for each, and otherwise stated confidence", async () => {
    const [model, other] = [believing({ Oxygen: 9, Nitrogen: 1 }), believing({ Oxygen: 1, Nitrogen: 1 })];
    expect(await ask({ ...GAS, model, panel: [other] })).toMatchObject({ confidence: 0.7, usage: { calls: 4 } });
    const mixed = await ask({ ...GAS, model, panel: [claiming("b", ["Oxygen", 60])] });
    expect([mixed.method.read, mixed.evidence.length]).toEqual(["stated", 2]);
  });

  test("never shrinks: a member that is down fails the row, and no n or stop leaves one out", async () => {
    const [model, down] = [
      claiming("a", ["Oxygen", 99]),
      scripted(() => Promise.reject(new Error("down")), { id: "b" }),
    ];
    for (const more of [{}, { n: 1 }, { threshold: 0.1, method: { read: "vote", stop: "decided" } }])
      await expect(ask({ ...GAS, model, panel: [down], ...more })).rejects.toThrow("b failed: down");
  });

  test("a profile holds for its own panel only", async () => {
    const [model, b, c] = ["a", "b", "c"].map((id) => claiming(id, ["Oxygen", 90]));
    const rows = Array.from({ length: 30 }, (_, row) => ({ ...GAS, question: `Row ${row}`, expected: "Oxygen" }));
    const { profile } = await tune(rows, { model, panel: [b], method: "auto", maxError: 0.2 });
    const certified = async (panel) => (await ask({ question: "New", model, panel, profile })).certified;
    expect([await certified([b]), await certified([c]), await certified([]), await certified([b, c])]).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });
});

/** "Row 3: red 90, then blue 80" is what the cheap model and the dear one say to it. */
const fromText = (id, pattern) => scripted((prompt) => stating(prompt, ...pattern.exec(prompt).slice(1)), { id });
const [cheap, dear] = [() => fromText("cheap", /: (\w+) (\d+),/), () => fromText("dear", /then (\w+) (\d+)/)];
const choices = ["red", "blue"];

describe("escalation", () => {
  test("asks the dear model once, and only where the decision would be review", async () => {
    const options = { choices, model: cheap(), escalate: dear(), threshold: 0.8 };
    expect(await ask({ ...options, question: "1: red 80, then blue 99" })).toMatchObject({
      answer: "red",
      escalated: false,
    });
    expect(options.escalate.requests).toHaveLength(0);
    const result = await ask({ ...options, question: "2: red 70, then blue 90" });
    expect(result).toMatchObject({
      answer: "blue",
      confidence: 0.9,
      decision: "accept",
      escalated: true,
      usage: { calls: 3 },
    });
    expect([...result.steps, ...result.evidence].map(({ model }) => model)).toEqual(["cheap", "cheap", "dear"]);
    expect((await ask({ ...options, question: "3: red 70, then blue 60" })).decision).toBe("review");
  });

  test("needs a decision, and doesn't trust its lone plain vote", async () => {
    const options = { choices, model: cheap(), question: "1: red 10, then blue 99" };
    await expect(ask({ ...options, escalate: dear() })).rejects.toThrow(/`escalate` .* needs `threshold`/);
    expect(await ask({ ...options, escalate: () => "Answer: A", threshold: 0.8 })).toMatchObject({
      decision: "review",
    });
  });

  test("the cascade's curve, worked out by hand", () => {
    const row = (confidence, correct, second) => ({
      confidence,
      correct,
      second: second && { confidence: second[0], correct: second[1] },
    });
    const curve = cascadeCoverage([
      row(0.9, true),
      row(0.5, true, [1, false]),
      row(0.5, false, [0.7, true]),
      row(0.6, false, [0.2, true]),
    ]);
    expect(curve.map(({ threshold, accepted, wrong }) => [threshold, accepted, wrong])).toEqual([
      [0.9, 2, 1],
      [0.7, 3, 1],
      [0.6, 4, 2],
      [0.5, 4, 2],
    ]);
  });

  // The cheap model is right when it is sure, and otherwise guesses.
  const rowsOf = (dearIsRight, seed) => {
    const random = seededRandom(seed);
    const pick = (share) => (random() < share ? "red" : "blue");
    return Array.from({ length: 300 }, (_, row) => ({
      question: `Row ${row}: ${row % 2 ? "red 95" : `${pick(0.5)} 50`}, then ${pick(dearIsRight)} 96`,
      expected: "red",
    }));
  };
  const tuned = (dearIsRight) =>
    tune(rowsOf(dearIsRight, 1), { choices, model: cheap(), escalate: dear(), method: "auto", maxError: 0.1 });

  test("tune certifies the cascade as a whole", async () => {
    const { profile, coverage, escalated } = await tuned(0.97);
    expect([coverage, escalated]).toEqual([1, 0.5]);
    const [method] = summarize(await evaluate(rowsOf(0.97, 2), { model: cheap(), escalate: dear(), profile })).methods;
    expect(method).toMatchObject({ escalated: 0.5, accepted: { coverage: 1, certified: true } });
    expect(method.accepted.error).toBeLessThan(0.1);
    const question = "New: red 50, then red 96";
    for (const escalate of [undefined, fromText("other", /then (\w+) (\d+)/)])
      expect(codes(await ask({ question, model: cheap(), escalate, profile }))).toContain("profile-mismatch");
  });

  test("a dear model that is sure and wrong gets no certificate, nor does one that the profile never saw", async () => {
    expect((await tuned(0.5)).threshold).toBe(null);
    const { profile } = await tune(rowsOf(1, 1), { choices, model: cheap(), method: "auto", maxError: 0.1 });
    const run = (question) => ask({ question, model: cheap(), escalate: dear(), profile });
    expect(await run("New: red 95, then red 99")).toMatchObject({ decision: "accept", certified: true });
    expect(await run("New: red 50, then red 99")).toMatchObject({
      escalated: true,
      decision: "review",
      certified: false,
    });
  });
});

test("on the command line, bare names share the server, and --explain names each model", async () => {
  const said = { test: ["red", 90], second: ["blue", 80], dear: ["blue", 95] };
  const server = await serve((body) => completion(stating(promptOf(body), ...said[body.model]), body, body.model));
  const flags = [...server.flags, "--panel", "second", "--escalate", "dear", "--labels", "red,blue"];
  const { stdout } = await cli(["ask", "Which?", ...flags, "--threshold", "0.8", "--explain"]);
  expect(stdout).toMatch(
    /asked of test@[\s\S]*asked of second@[\s\S]*asked of dear@[\s\S]*Answer +blue\nConfidence +95%[\s\S]*Escalated/,
  );
  const [rows, profile] = [
    write("rows.csv", `text,expected\n${Array.from({ length: 20 }, (_, row) => `Row ${row},red`).join("\n")}`),
    join(scratch(), "p.json"),
  ];
  expect((await cli(["tune", rows, ...flags, "--method", "auto", "--max-error", "20%", "-o", profile])).status).toBe(0);
  expect((await cli(["ask", "New?", ...flags, "--profile", profile])).stdout).toContain("accept (certified)");
  expect((await cli(["ask", "Which?", "-m", "dear", ...server.flags, "--labels", "red,blue"])).stderr).toContain(
    "--panel",
  );
});
