import { at, maxBy, range, sum } from "../util/lists.js";
import { pick, type Random, randomInt } from "../util/random.js";

/** A number of categories, whose values are 0, 1, 2..., or "unit" for a real number from 0 to 1. */
export type Dimension = number | "unit";

export interface Trial {
  point: number[];
  loss: number;
}

const RANDOM_TRIALS = 10;
const GOOD_SHARE = 0.15;
const CANDIDATES = 24;
/** The weight of the uniform prior in each density, as a number of observations. */
const PRIOR = 1;

export function randomPoint(space: Dimension[], random: Random): number[] {
  return space.map((dimension) => (dimension === "unit" ? random() : randomInt(random, dimension)));
}

/**
 * The next point to try, by a tree-structured Parzen estimator (Bergstra et al. 2011): fit one density to the best
 * trials and one to the rest, draw candidates from the first, and take the one with the highest ratio of the two.
 */
export function nextPoint(space: Dimension[], trials: Trial[], random: Random): number[] {
  if (trials.length < RANDOM_TRIALS) return randomPoint(space, random);
  const ranked = trials.toSorted((a, b) => a.loss - b.loss).map(({ point }) => point);
  const cut = Math.ceil(GOOD_SHARE * ranked.length);
  const estimators = space.map((dimension, index) => {
    const fit = (points: number[][]) =>
      estimator(
        dimension,
        points.map((point) => at(point, index)),
      );
    return { good: fit(ranked.slice(0, cut)), bad: fit(ranked.slice(cut)) };
  });
  const candidates = range(CANDIDATES).map(() => estimators.map(({ good }) => good.draw(random)));
  const logRatio = (point: number[]) =>
    sum(
      estimators.map(({ good, bad }, index) =>
        Math.log(good.density(at(point, index)) / bad.density(at(point, index))),
      ),
    );
  return maxBy(candidates, logRatio) as number[];
}

/** A uniform prior mixed with one kernel on each observation. */
function estimator(dimension: Dimension, observed: number[]) {
  const width = 0.3 * observed.length ** -0.2;
  const gaussian = (distance: number) => Math.exp(-0.5 * (distance / width) ** 2) / (width * Math.sqrt(2 * Math.PI));
  // A kernel is reflected at 0 and 1, so that none of its weight is lost outside.
  const kernel = (x: number, centre: number) =>
    dimension === "unit" ? gaussian(x - centre) + gaussian(x + centre) + gaussian(2 - x - centre) : +(x === centre);
  return {
    density: (x: number) =>
      (PRIOR / (dimension === "unit" ? 1 : dimension) + sum(observed.map((centre) => kernel(x, centre)))) /
      (PRIOR + observed.length),
    draw(random: Random): number {
      if (random() < PRIOR / (PRIOR + observed.length)) return at(randomPoint([dimension], random), 0);
      const centre = pick(random, observed);
      if (dimension !== "unit") return centre;
      const x = Math.abs(centre + width * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
      return Math.max(0, Math.min(x, 2 - x));
    },
  };
}
