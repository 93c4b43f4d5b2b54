import { inputError } from "../core/errors.js";
import type { Warning } from "../core/model.js";
import { counted, someOf } from "../util/format.js";
import { at, groupBy, range, uniqueBy } from "../util/lists.js";
import { seededRandom, shuffled } from "../util/random.js";
import type { Draw, RowRecord } from "./record.js";

/** Names the draw of a live service's inbox, whose places are in the order of time. */
export const STREAM = "inbox";

/** The places of `count` rows in random order. Any first few are a random sample too, so a larger draw starts with a smaller. */
export function drawOrder(count: number, seed = 0): number[] {
  return shuffled(seededRandom("sample", seed), range(count));
}

/** A seeded sample of the rows, in their own order. Each gets a `place` that messages can name it by. */
export function sampleRows<T extends { place?: string }>(
  rows: readonly T[],
  { limit = Infinity, seed }: { limit?: number; seed?: number },
): T[] {
  if (rows.length === 0) throw inputError("There are no rows.");
  if (!(limit >= 1)) throw inputError("The limit must be at least 1.");
  const chosen = drawOrder(rows.length, seed).slice(0, limit);
  return chosen.sort((a, b) => a - b).map((index) => ({ place: `row ${index + 1}`, ...at(rows, index) }));
}

type Drawable = Pick<RowRecord, "id" | "place" | "draw" | "needsDraw"> & { label?: object };

/**
 * The rows that a bound must answer for: those of each draw up to its last labelled one, labelled or not. So a person may
 * sort a sample and stop early, but can't leave out the hard rows. A file that was not drawn counts in its own order.
 * A service's exchanges never do, since what gets a label there, such as a complaint, depends on the answer.
 * Nor do the rows of a review, which reads the doubtful ones first.
 */
export function rowsThatCount<T extends Drawable>(all: T[]): { records: T[]; warnings: Warning[] } {
  const [drawn, isReviewed] = [all.filter(({ draw }) => draw), all.some(({ needsDraw }) => needsDraw)];
  if (isReviewed && !drawn.some(({ label }) => label))
    throw inputError(
      'No label of this review was drawn at random, and a row that nobody read is no label, so nothing can be measured. Draw rows with "howsure sample" and label those, or review them all to a bound on the error.',
    );
  if (drawn.length === 0 && all.some(({ id }) => id))
    throw inputError(
      'None of these exchanges was drawn at random, so their labels can\'t certify. Label some with "howsure review --live", or draw some with "howsure sample".',
    );
  if (drawn.length === 0) return { records: all.slice(0, all.findLastIndex(({ label }) => label) + 1), warnings: [] };
  const records = [...groupBy(drawn, ({ draw }) => draw?.id).values()].flatMap(upToLastLabel);
  if (isReviewed) return { records, warnings: [usedOfReview(records, all.length)] };
  const added = all.filter(({ draw, label }) => label && !draw).map(({ place = "" }) => place);
  const message = `Rows that were not drawn with the sample can't certify, so they are left out of the test: ${someOf(added, 3)}.`;
  return { records, warnings: added.length > 0 ? [{ code: "undrawn-rows", message }] : [] };
}

function usedOfReview(records: Drawable[], of: number): Warning {
  const skipped = records.filter(({ label }) => !label).length;
  const more =
    skipped > 0
      ? ` ${counted(skipped, "of those has no label, and counts", "of those have no label, and count")} as wrong.`
      : "";
  const message = `Used the ${counted(records.length, "row")} of ${of} that the review drew at random. The others are no fair sample.`;
  return { code: "undrawn-rows", message: message + more };
}

function upToLastLabel<T extends Drawable>(rows: T[]): T[] {
  const placeOf = ({ draw }: T) => draw?.place ?? 0;
  const labelledFirst = rows.toSorted((a, b) => placeOf(a) - placeOf(b) || +!a.label - +!b.label);
  const inOrder = uniqueBy(labelledFirst, placeOf);
  const kept = inOrder.slice(0, inOrder.findLastIndex(({ label, draw }) => label || draw?.isReached) + 1);
  const last = kept.at(-1)?.draw?.place ?? 0;
  if (last === kept.length) return kept;
  const fix = kept.at(-1)?.draw?.isReached
    ? "Use the review's whole output."
    : 'To put them back and keep the labels, run the same "howsure sample" with this file as its -o.';
  throw inputError(
    `${counted(last - kept.length, "row is", "rows are")} missing from the first ${last} that were drawn, so the rest are no random sample. ${fix}`,
  );
}

/**
 * The rows that pass a test which no label has a part in. They are a random draw of such rows, so their places close up.
 * A place whose row is missing stays open.
 */
export function keepingDrawn<T extends { draw?: Draw }>(rows: T[], test: (row: T) => boolean): T[] {
  const kept = new Map(rows.filter(test).map((row) => [row, row]));
  const placeOf = ({ draw }: T) => draw?.place ?? 0;
  for (const [id, drawn] of groupBy(rows, ({ draw }) => draw?.id)) {
    if (id === undefined) continue;
    const closed = new Set<number>();
    for (const row of drawn.toSorted((a, b) => placeOf(a) - placeOf(b))) {
      if (kept.has(row)) kept.set(row, { ...row, draw: { ...row.draw, id, place: placeOf(row) - closed.size } });
      else closed.add(placeOf(row));
    }
  }
  return [...kept.values()];
}
