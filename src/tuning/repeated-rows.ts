import type { LabelledRow } from "../core/labelled.js";
import { findRepeats, questionIdentity } from "../records/repeats.js";
import type { TestRow } from "../records/test-rows.js";
import { canonicalJson, display } from "../util/json.js";
import { at, groupBy } from "../util/lists.js";
import { seededRandom, shuffled } from "../util/random.js";

/** The rows that are separate evidence, and the repeats that each stands for. `groupBy` is the key that names a row's group. */
export function separateRows(all: LabelledRow[], { groupBy: key, seed }: { groupBy?: string; seed?: number }) {
  const groups = key === undefined ? undefined : all.map((row) => display(Object(row)[key] ?? ""));
  const { standsFor, warnings } = findRepeats(all, groups, seed);
  const others = [...all.keys()].filter((row) => standsFor[row] !== row);
  const repeats = groupBy(others, (row) => at(all, at(standsFor, row)));
  return {
    rows: all.filter((_, row) => standsFor[row] === row),
    repeatsOf: (row: LabelledRow) => repeats.get(row)?.map((other) => at(all, other)) ?? [],
    warnings,
  };
}

/**
 * The test rows with the weight of their repeats. A common question that fell among the search rows must still weigh on
 * the bound, so the repeats of those join the test too, in the test's share.
 */
export function withRepeats(
  { searchRows, testRows }: Record<"searchRows" | "testRows", LabelledRow[]>,
  repeatsOf: (row: LabelledRow) => LabelledRow[],
  seed = 0,
) {
  const searched = shuffled(seededRandom("repeats", seed), searchRows.flatMap(repeatsOf));
  const share = testRows.length / (testRows.length + searchRows.length);
  const all = [...testRows, ...testRows.flatMap(repeatsOf), ...searched.slice(0, Math.round(searched.length * share))];
  // A copy with the same label would get the same verdict, so it is not asked again.
  const copies = [
    ...groupBy(all.keys(), (row) => questionIdentity(at(all, row)) + canonicalJson(at(all, row).expected)),
  ].map(([, rows]) => rows);
  return {
    toAsk: copies.map((rows) => at(all, at(rows, 0))),
    /** The outcome of every row, from those of the rows that were asked. */
    spread: <Row extends TestRow>(outcomes: Row[]): Row[] =>
      copies.flatMap((rows, asked) =>
        rows.map((row) => ({ ...at(outcomes, asked), isRepeat: row >= testRows.length })),
      ),
  };
}
