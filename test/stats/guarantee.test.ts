import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { calibrate, tuneScores } from "../../src/index.js";
import { fitCalibrator, fitIsotonic, fitPlatt } from "../../src/stats/calibrate.js";
import { answerSetCutoff, binomialTail, certify, fewestRows } from "../../src/stats/guarantee.js";
import { toLevels } from "../../src/stats/levels.js";
import { seededRandom } from "../../src/util/random.js";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const draw = (random, count, chanceOfRight, confidenceOf = random) =>
  times(count, () => confidenceOf()).map((confidence) => ({
    confidence,
    correct: random() < chanceOfRight(confidence),
  }));
const block = (confidence, right, wrong) => times(right + wrong, (index) => ({ confidence, correct: index < right }));

describe("the guarantee", () => {
  test("the binomial tail is exact", () => {
    expect(binomialTail(1, 3, 0.5)).toBeCloseTo(0.5, 12);
    expect(binomialTail(2, 100, 0.05)).toBeCloseTo(0.118263, 6);
    // An odd number of fair tosses is as likely to fall below half as above.
    expect(binomialTail(50_000, 100_001, 0.5)).toBeCloseTo(0.5, 6);
  });

  test("45 right answers certify 5%, and 44 don't", () => {
    expect(fewestRows({ maxError: 0.05 })).toBe(45);
    expect(certify(block(0.9, 45, 0), { maxError: 0.05 })).toMatchObject({ rawThreshold: 0.9, coverage: 1 });
    expect(certify(block(0.9, 44, 0), { maxError: 0.05 }).rawThreshold).toBeNull();
  });

  test("equal confidences pass or fail together", () => {
    const rows = [...block(1, 200, 2), ...block(0.8, 100, 30)];
    expect(certify(rows, { maxError: 0.05 })).toMatchObject({ rawThreshold: 1, coverage: 202 / 332 });
  });

  // With a chance of error of 0.2 (1 - c), the true error above t is 0.1 (1 - t) for uniform c.
  const FIFTHS = { 0.2: 0.4, 0.4: 0.3, 0.6: 0.116, 0.8: 0.03, 1: 0.01 };
  const errorAbove = (t) =>
    Object.entries(FIFTHS)
      .filter(([c]) => c >= t)
      .reduce((sum, [, error], _, all) => sum + error / all.length, 0);
  test.each([
    ["without ties", (random) => draw(random, 1000, (c) => 1 - 0.2 * (1 - c)), (t) => 0.1 * (1 - t), 500],
    [
      "with ties",
      (random) =>
        draw(
          random,
          1000,
          (c) => 1 - FIFTHS[c],
          () => Math.ceil(random() * 5) / 5,
        ),
      errorAbove,
      500,
    ],
    ["when every threshold is just too loose", (random) => draw(random, 1000, () => 0.949), () => 0.051, 0],
  ])("the bound breaks in at most a tenth of 1,000 draws, %s", (_, sample, trueError, leastCertified) => {
    const random = seededRandom("guarantee");
    const thresholds = times(1000, () => certify(sample(random), { maxError: 0.05 }).rawThreshold).filter(
      (threshold) => threshold !== null,
    );
    expect(thresholds.filter((threshold) => trueError(threshold) > 0.05).length).toBeLessThanOrEqual(100);
    expect(thresholds.length).toBeGreaterThanOrEqual(leastCertified);
  });

  test("two early errors don't end the test, and a small good top is not called weak", () => {
    const early = times(5000, (rank) => ({ confidence: 1 - rank / 10_000, correct: rank !== 10 && rank !== 20 }));
    expect(certify(early, { maxError: 0.05 }).coverage).toBe(1);
    const top = times(1000, (rank) => ({ confidence: 1 - rank / 10_000, correct: rank < 80 || rank % 2 === 1 }));
    expect(tuneScores(top, { maxError: 0.05 }).sentence).toMatch(/too few/);
  });

  test("it says how many rows it would take, and that many do", () => {
    const few = tuneScores(block(0.9, 98, 2), { maxError: 0.05 });
    expect(few).toMatchObject({ threshold: null, sentence: expect.stringMatching(/too few.*roughly \d+ rows/) });
    const wrong = Math.round(few.rowsNeeded * 0.02);
    expect(tuneScores(block(0.9, few.rowsNeeded - wrong, wrong), { maxError: 0.05 }).threshold).toBe(0.9);
    expect(tuneScores(block(0.9, 800, 200), { maxError: 0.05 })).toMatchObject({
      rowsNeeded: null,
      sentence: expect.stringContaining("stronger model"),
    });
  });

  test("the sentence's threshold accepts the same rows as the exact one", () => {
    expect(tuneScores([...block(0.8766, 142, 0), ...block(0.871, 0, 58)], { maxError: 0.05 }).sentence).toBe(
      "Accept at 0.876 or above: 71% of answers pass, and with 90% certainty at most 5% of those are wrong.",
    );
  });

  test("answer sets cover at their stated rate", () => {
    const random = seededRandom("sets");
    // The right answer's probability is uniform, so a cutoff c covers 1 - c.
    const coverage = times(1000, () => 1 - answerSetCutoff(times(99, random), 0.9));
    expect(coverage.reduce((a, b) => a + b) / 1000).toBeCloseTo(0.9, 2);
    expect(answerSetCutoff([0.5, 0.6, 0.7], 0.9)).toBe(0);
  });
});

describe("calibration", () => {
  const logit = (p) => Math.log(p / (1 - p));

  test("Platt scaling recovers a planted curve", () => {
    const rows = draw(seededRandom("platt"), 20_000, (c) => 1 / (1 + Math.exp(-(0.5 * logit(c) - 1))));
    expect(fitPlatt(toLevels(rows))).toMatchObject({ slope: expect.closeTo(0.5, 1), intercept: expect.closeTo(-1, 1) });
  });

  test("isotonic regression pools what is out of order", () => {
    const calibrator = fitIsotonic(
      toLevels([...block(0.2, 100, 900), ...block(0.4, 700, 300), ...block(0.6, 500, 500), ...block(0.8, 900, 100)]),
    );
    expect([0.2, 0.5, 0.8].map((c) => calibrate(calibrator, c))).toEqual(
      [0.1, 0.6, 0.9].map((value) => expect.closeTo(value, 2)),
    );
  });

  test("cross-validation picks the one that fits, or none", () => {
    const kind = (count, chanceOfRight) => fitCalibrator(draw(seededRandom("choice"), count, chanceOfRight))?.kind;
    expect(kind(500, (c) => 1 / (1 + Math.exp(-0.3 * logit(c))))).toBe("platt");
    expect(kind(3000, (c) => (c < 0.5 ? 0.3 : 0.9))).toBe("isotonic");
    expect(kind(1000, (c) => c)).toBeUndefined();
  });

  test("no calibrator loses the ranking", () => {
    const confidence = fc.integer({ min: 0, max: 100 }).map((step) => step / 100);
    fc.assert(
      fc.property(
        fc.array(fc.record({ confidence, correct: fc.boolean() }), { minLength: 1, maxLength: 60 }),
        fc.constantFrom(fitPlatt, fitIsotonic),
        (rows, fit) => {
          const calibrator = fit(toLevels(rows));
          const curve = times(101, (step) => calibrate(calibrator, step / 100));
          expect(curve.every((value, step) => value <= 1 && value > (curve[step - 1] ?? -1))).toBe(true);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});
