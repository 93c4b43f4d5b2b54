import { drawOrder } from "../../src/records/draw.js";
import { type CascadeRow, cascadeCoverage } from "../../src/stats/cascade.js";
import { certify } from "../../src/stats/guarantee.js";
import { mean, range } from "../../src/util/lists.js";

const LABELS = 300;
const DRAWS = 200;

/** The largest share of the rows that one threshold accepts within the error. It is chosen with all the labels, so it is a ceiling. */
export function ceilingOf(rows: CascadeRow[], maxError: number): number {
  return cascadeCoverage(rows).findLast(({ risk }) => risk <= maxError)?.coverage ?? 0;
}

/** The share of the rows that passes at the threshold which `tune` certifies from 300 labels, as a mean over draws of those. */
export function certifiedShare(rows: CascadeRow[], maxError: number): number {
  const curve = cascadeCoverage(rows);
  return mean(
    range(DRAWS).map((seed) => {
      const labelled = drawOrder(rows.length, seed).slice(0, LABELS);
      const { rawThreshold } = certify(
        labelled.flatMap((row) => rows[row] ?? []),
        { maxError },
      );
      return curve.findLast(({ threshold }) => threshold >= (rawThreshold ?? Infinity))?.coverage ?? 0;
    }),
  );
}
