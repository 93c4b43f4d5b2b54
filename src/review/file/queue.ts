import { inputError, option } from "../../core/errors.js";
import { isLabelColumn, isVerdictColumn } from "../../records/cells.js";
import { at, range } from "../../util/lists.js";
import type { Item, Queue } from "../source.js";

/** What a row says of whether it waits for a person. */
export interface Waiting {
  /** Its place in a random draw. */
  drawn?: number;
  isLabelled: boolean;
  decision: string;
}

/** The column that a sample's labels go in. A long answer gets a verdict, since nobody can write the one right one. */
export function labelColumnOf(columns: string[], isLong: boolean): string {
  const [verdict, expected] = [true, false].map((wanted) =>
    columns.find((name) => isLabelColumn(name) && isVerdictColumn(name) === wanted),
  );
  return isLong ? (verdict ?? "correct") : (expected ?? verdict ?? "expected");
}

/** The rows to label when there is no bound. */
export function queueOf(name: string, columns: string[], rows: Waiting[], items: Item[]): Queue {
  const all = range(rows.length);
  const isDecided = rows.some(({ decision }) => decision);
  // A sample of an earlier release has no places, and ends in its column of labels.
  const wasSample = columns.includes("howsure_trace") && isLabelColumn(columns.at(-1) ?? "");
  const awaitsLabels = !isDecided && columns.some(isLabelColumn) && rows.some(({ isLabelled }) => !isLabelled);
  if (rows.some(({ drawn }) => drawn) || wasSample || awaitsLabels) {
    const open = all.filter((row) => !at(rows, row).isLabelled);
    return { kind: "sample", rows: open.sort((a, b) => (at(rows, a).drawn ?? 0) - (at(rows, b).drawn ?? 0)) };
  }
  if (!isDecided)
    throw inputError(
      `${name} is no sample, and nothing in it was sent to review. To finish it, say how much of it may stay wrong, as in ${option("maxError")} 5%.`,
    );
  const flagged = all.filter((row) => at(rows, row).decision !== "accept" || at(items, row).answer === null);
  const confidence = (row: number) => at(items, row).confidence ?? 0;
  return { kind: "flagged", rows: flagged.sort((a, b) => confidence(a) - confidence(b)) };
}
