import fc from "fast-check";
import { expect, test } from "vitest";
import { cosines, sumUp } from "../../src/similar/space.js";

const dot = (a: number[], b: number[]) => a.reduce((total, x, i) => total + x * (b[i] as number), 0);
const unit = (a: number[]) => a.map((x) => x / Math.sqrt(dot(a, a)));
const meanOf = (all: number[][]) => [0, 1, 2, 3].map((i) => all.reduce((t, a) => t + (a[i] as number), 0) / all.length);
const minus = (a: number[], b: number[]) => a.map((x, i) => x - (b[i] as number));

test("taking a row out of the sums gives the cosines of centres that never held it", () => {
  const row = fc.record({
    values: fc.array(fc.integer({ min: 1, max: 1000 }), { minLength: 4, maxLength: 4 }).map(unit),
    answers: fc.subarray([0, 1, 2], { minLength: 1 }),
  });
  fc.assert(
    fc.property(row, fc.array(row, { minLength: 4, maxLength: 12 }), (own, others) => {
      const member = ({ values, answers }: typeof own) => ({ vector: { values }, answers });
      const found = cosines(sumUp([own, ...others].map(member), 4, 3), member(own));
      const middle = meanOf(others.flatMap(({ values, answers }) => answers.map(() => values)));
      for (const answer of [0, 1, 2]) {
        const its = others.filter(({ answers }) => answers.includes(answer)).map(({ values }) => values);
        const [centre, seen] = [minus(meanOf(its), middle), minus(own.values, middle)];
        if (its.length === 0) expect(found[answer]).toBe(0);
        else if (dot(centre, centre) > 1e-3 && dot(seen, seen) > 1e-3)
          expect(found[answer]).toBeCloseTo(dot(unit(centre), unit(seen)), 3);
      }
    }),
    { seed: 1 },
  );
});
