import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { review } from "../../src/node.js";
import { apply, newState } from "../../src/review/state.js";
import { recallTarget } from "../../src/review/targets/recall.js";
import { added, markedIn } from "../../src/stats/stratified.js";
import { mean, range } from "../../src/util/lists.js";
import { seededRandom } from "../../src/util/random.js";
import { parseLines, read } from "../support/files.js";
import { jsonLines, openReview } from "./support.js";

const reviewer = ({ gold }) => gold;

/** One row in `every` is fraud, and its score tends to be higher. */
function payments(count, every = 10) {
  const random = seededRandom("payments");
  return range(count).map((row) => {
    const gold = row % every === 0 ? "fraud" : "fine";
    const score = (gold === "fraud" ? 0.4 : 0) + 0.6 * random() ** 2;
    return { question: `Payment ${row}`, gold, score, answer: score > 0.5 ? "fraud" : "fine" };
  });
}

const subsets = (items, size) =>
  size === 0
    ? [[]]
    : items.flatMap((item, at) => subsets(items.slice(at + 1), size - 1).map((rest) => [item, ...rest]));

describe("a recall", () => {
  test("over every possible check of any small file, it falls short no more often than stated", () => {
    const ROWS = 10;
    const golds = fc.array(fc.constantFrom("a", "a", "a", "b", "b", "b", "skipped"), {
      minLength: ROWS,
      maxLength: ROWS,
    });
    let [broken, stood] = [0, 0];
    const holds = fc.property(
      golds,
      fc.nat(6),
      fc.integer({ min: 1, max: 5 }),
      fc.constantFrom(0.5, 0.7),
      (frozen, found, size, share) => {
        const all = [...frozen, ...Array(found).fill("a")];
        const job = { ids: all.map((_, row) => String(row)), answers: all.map(() => "b"), salt: "" };
        const label = (state, row) =>
          apply(state, { type: "label", row, key: all[row] === "skipped" ? null : all[row] });
        const checks = subsets(range(ROWS), size);
        let failures = 0;
        for (const rows of checks) {
          const [state, target] = [newState(), recallTarget(job, { label: "a", name: "a", share, certainty: 0.7 })];
          for (const row of range(found)) label(state, ROWS + row);
          const sizedFor = { allowed: 0, certainty: 0.7, doubts: [1] };
          apply(state, { type: "step", target: "recall a", order: range(ROWS), rows, sizedFor });
          let progress = target.progress(state);
          for (; progress.phase !== "done"; progress = target.progress(state)) label(state, progress.due[0]);
          // At worst, every row that can't be labelled is a member.
          const confirmed = [...state.labels.values()].filter(({ key }) => key === "a").length;
          failures += +(progress.isMet && confirmed < share * all.filter((gold) => gold !== "b").length - 1e-9);
          stood += +(state.labels.size < all.length);
        }
        broken += failures;
        expect(failures / checks.length).toBeLessThanOrEqual(0.3);
      },
    );
    fc.assert(holds, { seed: 1, numRuns: 60 });
    // Otherwise the rule would have been safe only by reading everything.
    expect(Math.min(broken, stood)).toBeGreaterThan(30);
  });

  test("it is found from a column of scores alone, the likeliest rows first", async () => {
    const rows = payments(600);
    const input = jsonLines(rows.map(({ question, score }) => ({ question, score: 100 * score - 20 })));
    const goal = { minRecall: { fraud: 0.9 }, certainty: 0.9 };
    const opened = await openReview(input, { goal, known: { choices: ["fraud", "fine"] }, similar: false });
    const shown = (await opened.label((row) => rows[row].gold)).map(({ row }) => rows[row.index]);
    const { found, summary } = opened.session.outcome;
    expect(shown.slice(0, 10).map(({ gold }) => gold)).toEqual(Array(10).fill("fraud"));
    // Without the scores, nine tenths of the rows would be read.
    expect(new Set(shown).size).toBeLessThan(400);
    expect(summary).toContain(
      `the ${found.fraud} rows found with the label fraud are at least 90% of all that have it`,
    );
    const confirmed = parseLines(read(opened.output)).filter((row) => row.howsure_answered_by === "person");
    expect(confirmed.filter((row) => row.howsure_final_answer === "fraud")).toHaveLength(found.fraud);
  });

  test("a bound on the error says which labels it tells nothing about, unless they have a target too", async () => {
    const rows = payments(600, 50);
    const alone = await review(rows, { maxError: 0.1, reviewer, similar: false });
    expect(alone.summary).toMatch(
      /tells nothing about fraud, which is rarer than the bound: to find it, use `minRecall`/,
    );
    const both = await review(rows, { maxError: 0.1, minRecall: { Fraud: 0.7 }, reviewer, similar: false });
    expect(both.summary).toMatch(
      /^With 90% certainty, the \d+ rows found .*, and at most 10% of the 600 rows are wrong\. \d/,
    );
  });

  test("a label that isn't there, and one that no row turns out to have, are said plainly", async () => {
    const rows = payments(100);
    await expect(review(rows, { minRecall: { theft: 0.9 }, reviewer })).rejects.toThrow(
      /"theft" is not one of the labels/,
    );
    const none = await review(rows, { minRecall: { fraud: 0.9 }, reviewer: () => "fine" });
    expect(none).toMatchObject({
      found: { fraud: 0 },
      notices: [expect.stringMatching(/^None of the likeliest rows/)],
    });
  });
});

describe("a margin", () => {
  test("a stratum's limits are the mid-p ones that SciPy's hypergeometric distribution gives", () => {
    expect(markedIn({ total: 500, drawn: 50, seen: 0, unknown: 0 }, 0.9, 0)).toEqual({ estimate: 0, low: 0, high: 21 });
    expect(markedIn({ total: 500, drawn: 50, seen: 10, unknown: 0 }, 0.9, 0)).toEqual({
      estimate: 100,
      low: 62,
      high: 150,
    });
    expect(markedIn({ total: 20, drawn: 20, seen: 7, unknown: 0 }, 0.9, 0)).toEqual({ estimate: 7, low: 7, high: 7 });
    const parts = [3, 4].map((reach) => ({ estimate: 10, low: 10 - reach, high: 10 + 2 * reach }));
    expect(added(parts)).toEqual({ estimate: 20, low: 15, high: 30 });
  });

  const judged = range(900).map((row) => {
    const [random, group] = [seededRandom("judged", row), row < 20 ? "few" : row % 2 ? "new" : "old"];
    const gold = random() < (group === "new" ? 0.6 : 0.3) ? "pass" : "fail";
    return { question: `Reply ${row}`, group, gold, answer: random() < 0.25 ? "pass" : gold };
  });
  const truthOf = (rows) => mean(rows.map(({ gold }) => +(gold === "pass")));
  const passIn = (shares) => shares.find(({ label }) => label === "pass");

  test("it corrects a lenient judge's rate in each group, and compares the groups", async () => {
    const done = await review(judged, { margin: 0.06, certainty: 0.99, reviewer });
    expect(done.read).toBeLessThan(650);
    for (const { group, shares } of done.groups) {
      const [{ estimate, low, high, modelShare }, rows] = [passIn(shares), judged.filter((row) => row.group === group)];
      expect(Math.max(high - estimate, estimate - low, Math.abs(estimate - truthOf(rows)))).toBeLessThanOrEqual(0.06);
      expect(modelShare).toBe(mean(rows.map(({ answer }) => +(answer === "pass"))));
    }
    const { low, high } = passIn(done.differences.filter(({ group, minus }) => group === "old" && minus === "new"));
    const gap =
      truthOf(judged.filter(({ group }) => group === "old")) - truthOf(judged.filter(({ group }) => group === "new"));
    expect([low < gap, gap < high, high < 0]).toEqual([true, true, true]);
  });

  test("rows that were read for another reason don't bias it, and the error's shares are corrected too", async () => {
    const rows = judged.map(({ group: _, ...row }) => row);
    const errors = { both: [], alone: [] };
    for (const seed of range(8)) {
      const options = { seed, maxError: 0.2, reviewer, similar: false };
      errors.both.push(passIn((await review(rows, { ...options, margin: 0.04 })).shares).estimate - truthOf(rows));
      errors.alone.push(passIn((await review(rows, options)).shares).estimate - truthOf(rows));
    }
    // The judge's own rate is 14 points too high.
    expect(Math.max(Math.abs(mean(errors.both)), Math.abs(mean(errors.alone)))).toBeLessThan(0.03);
  });
});
