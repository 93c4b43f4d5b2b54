import fc from "fast-check";
import { expect, test } from "vitest";
import {
  aurc,
  auroc,
  ece,
  eceEqualWidth,
  eceNoiseFloor,
  metrics,
  pairedDifference,
  riskCoverage,
} from "../../src/index.js";
import { bootstrap } from "../../src/stats/bootstrap.js";
import { rougeL } from "../../src/stats/rouge.js";
import { seededRandom } from "../../src/util/random.js";
import { hasShared, shared, write } from "../support/files.js";
import { cli } from "../support/programs.js";

const rows = (confidences, verdicts) =>
  confidences.map((confidence, index) => ({ confidence, correct: verdicts[index] === "y" }));
const anyRows = fc.array(
  fc.record({
    confidence: fc.oneof(fc.constantFrom(0, 0.2, 0.6, 1), fc.double({ min: 0, max: 1, noNaN: true })),
    correct: fc.boolean(),
  }),
  { minLength: 1, maxLength: 40 },
);

test("1.0 is in the last tenth", () => expect(eceEqualWidth(rows([0.92, 1], "yn"))).toBeCloseTo(0.46, 12));

test("one class has no AUROC", () => {
  expect(metrics(rows([0.6, 0.8, 1], "yyy"))).toMatchObject({
    auroc: null,
    ece: expect.closeTo(0.2, 12),
    overconfidence: expect.closeTo(-0.2, 12),
    brier: expect.closeTo(0.0667, 4),
    confidenceWhenWrong: null,
  });
});

test.each(["nyyy", "ynyy", "yyyn"])("ties are never split: %s", (verdicts) => {
  expect(metrics(rows([0.75, 0.75, 0.75, 0.75], verdicts))).toMatchObject({ auroc: 0.5, ece: 0, aurc: 0.25 });
});

test.each([Number.NaN, 1.2, -0.1, "0.5"])("a confidence of %s names its row", (bad) =>
  expect(() => ece(rows([0.5, bad], "yy"))).toThrow(/Row 2/),
);

test("risk against coverage", () => {
  const scored = rows([0.9, 0.7, 0.7, 0.2], "yyny");
  expect(riskCoverage(scored).map(({ threshold, coverage, risk }) => [threshold, coverage, risk])).toEqual([
    [0.9, 0.25, 0],
    [0.7, 0.75, 1 / 3],
    [0.2, 1, 0.25],
  ]);
  // The second row is wrong in half of the tie's orders.
  expect(aurc(scored)).toBeCloseTo((0 + 0.5 / 2 + 1 / 3 + 1 / 4) / 4, 12);
});

test("AUROC is the share of pairs in the right order, and no metric depends on the rows' order", () => {
  fc.assert(
    fc.property(anyRows, (scored) => {
      const pairs = scored
        .filter(({ correct }) => correct)
        .flatMap((right) =>
          scored
            .filter(({ correct }) => !correct)
            .map((wrong) => (Math.sign(right.confidence - wrong.confidence) + 1) / 2),
        );
      expect(auroc(scored)).toEqual(
        pairs.length === 0 ? null : expect.closeTo(pairs.reduce((a, b) => a + b) / pairs.length, 9),
      );
      expect(metrics(scored.toReversed())).toEqual(metrics(scored));
      const { overconfidence, ...shares } = metrics(scored);
      for (const value of Object.values(shares))
        expect(value === null || (value >= 0 && value <= 1 + 1e-12)).toBe(true);
      expect(Math.abs(overconfidence)).toBeLessThanOrEqual(Math.min(shares.ece, shares.eceEqualWidth) + 1e-12);
    }),
    { seed: 1 },
  );
});

test("the noise floor of a fair coin on 100 rows is its mean absolute deviation", () => {
  expect(eceNoiseFloor(rows(Array(100).fill(0.5), ""))).toBeCloseTo(0.0398, 2);
});

test("a paired interval is as wide as the normal one of the row-by-row differences", () => {
  const random = seededRandom("pairs");
  const baseline = Array.from({ length: 1000 }, () => ({ confidence: random(), correct: random() < 0.5 }));
  // 100 wrong rows become right.
  let left = 100;
  const better = baseline.map((row) => (!row.correct && left-- > 0 ? { ...row, correct: true } : row));
  const { value, low, high } = pairedDifference(better, baseline).accuracy;
  expect(value).toBeCloseTo(0.1, 9);
  expect((high - low) / 2).toBeCloseTo(1.96 * Math.sqrt(0.09 / 1000), 2);
  expect(pairedDifference(baseline, baseline).brier).toEqual({ value: 0, low: 0, high: 0 });
});

test("two calibrated scores don't differ in ECE, though a smooth one's is higher by noise", () => {
  const random = seededRandom("calibrated");
  const draws = Array.from({ length: 20 }, () => {
    const questions = Array.from({ length: 100 }, () => ({ chance: 0.4 + 0.6 * random(), luck: random() }));
    const scored = (confidenceOf) =>
      questions.map(({ chance, luck }) => ({ confidence: confidenceOf(chance), correct: luck < confidenceOf(chance) }));
    return bootstrap([[scored((chance) => Math.ceil(chance * 5) / 5)], [scored((chance) => chance)]])[1];
  });
  const count = (holds) => draws.filter(holds).length;
  expect(count(({ difference }) => difference.ece.value > 0)).toBeGreaterThan(15);
  for (const name of ["ece", "eceEqualWidth"]) {
    expect(count(({ metrics }) => metrics[name].low === 0)).toBeGreaterThan(16);
    expect(count(({ difference }) => difference[name].low <= 0 && difference[name].high >= 0)).toBeGreaterThan(16);
  }
});

test.each([0.9, 0.1])(
  "a score of %s on coin tosses has the normal interval of their mean as its ECE's",
  (confidence) => {
    const [{ metrics }] = bootstrap([[rows(Array(400).fill(confidence), "yn".repeat(200))]]);
    const margin = 1.96 * Math.sqrt(0.25 / 400);
    expect(metrics.ece).toEqual({
      value: expect.closeTo(0.4, 9),
      low: expect.closeTo(0.4 - margin, 2),
      high: expect.closeTo(0.4 + margin, 2),
    });
  },
);

test("ROUGE-L", () => {
  expect(rougeL("police killed the gunman", "The gunman, kill police!")).toBe(0.5);
  expect(rougeL("a b c", "a c")).toBeCloseTo(0.8, 12);
  expect(rougeL("", "")).toBe(0);
});

test.skipIf(!hasShared)("the reference table gives scikit-learn's values", async () => {
  const [method] = JSON.parse((await cli(["report", shared("reference/scored.csv"), "--json"])).stdout).methods;
  const expected = {
    accuracy: 0.4215,
    ece: 0.0485,
    eceEqualWidth: 0.0439,
    auroc: 0.6716,
    brier: 0.2166,
    confidenceWhenWrong: 0.3584,
    aurc: 0.4103,
  };
  for (const [name, value] of Object.entries(expected)) expect(method[name], name).toBeCloseTo(value, 4);
});

test("any tool's table is read, its limits set the exit status, and a bad row is named", async () => {
  const table = write("t.csv", "Confidence;Correct\n0,92;TRUE\n100%;no\n");
  expect(JSON.parse((await cli(["report", table, "--json"])).stdout).methods[0].eceEqualWidth).toBeCloseTo(0.46, 9);
  expect((await cli(["report", table, "--max-brier", "0.6"])).status).toBe(0);
  expect(await cli(["report", table, "--max-ece", "0.5"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("above --max-ece"),
  });
  for (const bad of ["NaN,1", "1.2,1", ",1", "0.5,maybe"]) {
    expect(await cli(["report", write("t.csv", `confidence,correct\n0.5,1\n${bad}\n`)])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("row 3"),
    });
  }
});

test("equal scores never differ clearly in ECE, however few rows are right", () => {
  for (let right = 0; right <= 40; right += 2) {
    const rows = Array.from({ length: 40 }, (_, row) => ({ confidence: 0.55, correct: row < right }));
    const { low, high } = pairedDifference(rows, rows).ece;
    expect([right, low <= 0 && high >= 0]).toEqual([right, true]);
  }
});
