import fc from "fast-check";
import { expect, test } from "vitest";
import { apply, newState } from "../../src/review/state.js";
import { errorTarget } from "../../src/review/targets/error.js";
import { allowedWrong, toleratedWrong } from "../../src/review/targets/rule.js";
import { range } from "../../src/util/lists.js";

test("k is what SciPy's hypergeometric distribution gives", () => {
  expect(toleratedWrong({ total: 900, drawn: 190 }, 50, 0.9)).toBe(8);
  expect(toleratedWrong({ total: 2400, drawn: 333 }, 154, 0.9)).toBe(17);
  expect(toleratedWrong({ total: 100, drawn: 5 }, 5, 0.9)).toBe(-1);
});

test("rounding never costs a row that may be wrong, and never adds one", () => {
  expect([allowedWrong(100, { maxError: 0.29 }), allowedWrong(99, { maxError: 0.05 })]).toEqual([29, 4]);
});

const subsets = (items, size) =>
  size === 0
    ? [[]]
    : items.flatMap((item, at) => subsets(items.slice(at + 1), size - 1).map((rest) => [item, ...rest]));

const ROWS = 12;
const row = fc.record({
  answer: fc.constantFrom("a", "b"),
  gold: fc.constantFrom("a", "b"),
  isSkipped: fc.constantFrom(false, false, false, false, false, true),
});

test("over every possible check of any small file, the bound and each interval fail no more often than stated", () => {
  const files = fc.array(row, { minLength: ROWS, maxLength: ROWS });
  const sizes = [fc.integer({ min: 1, max: 5 }), fc.integer({ min: 0, max: 5 })];
  let [broken, stood] = [0, 0];
  const holds = fc.property(files, ...sizes, (rows, allowed, size) => {
    const job = { ids: range(ROWS).map(String), answers: rows.map(({ answer }) => answer), classes: ["a", "b"] };
    const bound = { maxError: allowed / ROWS, certainty: 0.7 };
    const checks = subsets(range(ROWS), size);
    const truth = rows.filter(({ gold }) => gold === "a").length / ROWS;
    const failures = { bound: 0, share: 0 };
    for (const check of checks) {
      const [state, target] = [newState(), errorTarget(job, bound)];
      apply(state, { type: "step", target: "error", order: range(ROWS), rows: check });
      let progress = target.progress(state);
      for (; progress.phase !== "done"; progress = target.progress(state))
        for (const row of progress.due)
          apply(state, { type: "label", row, key: rows[row].isSkipped ? null : rows[row].gold });
      const wrong = rows.filter(({ answer, gold }, row) => (state.labels.get(row)?.key ?? answer) !== gold).length;
      const { low, high } = target.finding(state, progress).shares.find(({ label }) => label === "a");
      failures.bound += +(progress.isMet && wrong > allowed);
      failures.share += +(truth < low || truth > high);
      stood += +(ROWS - state.labels.size > allowed);
    }
    broken += failures.bound;
    expect(Math.max(failures.bound, failures.share) / checks.length).toBeLessThanOrEqual(0.3);
  });
  fc.assert(holds, { seed: 1, numRuns: 150 });
  // Otherwise the rule would have been safe only by reading everything.
  expect(Math.min(broken, stood)).toBeGreaterThan(100);
});
