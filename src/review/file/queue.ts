import { inputError, option } from "../../core/errors.js";
import { isLabelColumn, isVerdictColumn } from "../../records/cells.js";
import { kindAsked } from "../../records/selection.js";
import { someOf } from "../../util/format.js";
import { cellText, type Json } from "../../util/json.js";
import { at, range } from "../../util/lists.js";
import type { Queue } from "../source.js";
import type { Cells } from "./columns.js";
import { type ReadRow, wasRescored } from "./rows.js";

/** The column that a sample's labels go in. A long answer gets a verdict, since nobody can write the one right one. */
export function labelColumnOf(columns: string[], isLong: boolean): string {
  const [verdict, expected] = [true, false].map((wanted) =>
    columns.find((name) => isLabelColumn(name) && isVerdictColumn(name) === wanted),
  );
  return isLong ? (verdict ?? "correct") : (expected ?? verdict ?? "expected");
}

/** The rows to label when there is no goal. `written` are the cells of the model's answers. */
export function queueOf(name: string, cells: Cells, rows: ReadRow[], written: Json[]): Queue {
  const all = range(rows.length);
  const labelColumns = [...cells].filter(([column]) => isLabelColumn(column));
  const isStale = (column: string, row: number) =>
    isVerdictColumn(column) && wasRescored(at(rows, row).reviewed, at(written, row));
  const labelled = all.filter((row) =>
    labelColumns.some(([column, list]) => cellText(list[row]) && !isStale(column, row)),
  );
  const placeOf = (row: number) => at(rows, row).trace?.draw?.place ?? 0;
  if (all.some(placeOf)) return { kind: "sample", rows: all.sort((a, b) => placeOf(a) - placeOf(b)), labelled };

  const decisions = all.map((row) => cellText(cells.get("howsure_decision")?.[row]).toLowerCase());
  const isDecided = decisions.some(Boolean);
  // A sample of an early release has no places, and its column of labels comes after the scores.
  const columns = [...cells.keys()];
  const wasSample = columns.slice(columns.indexOf("howsure_decision")).some(isLabelColumn);
  const awaitsLabels = labelColumns.length > 0 && labelled.length < rows.length;
  if (isDecided ? wasSample : awaitsLabels) {
    const draw = rows.find(({ reviewed }) => reviewed?.provenance?.draw)?.reviewed?.provenance?.draw?.id;
    return { kind: "sample", labelled, draw };
  }
  if (!isDecided)
    throw inputError(
      `${name} is no sample, and nothing in it was sent to review. To finish it, say how much of it may stay wrong, as in ${option("maxError")} 5%.`,
    );
  const flagged = all.filter((row) => decisions[row] !== "accept" || at(rows, row).item.answer === null);
  const confidence = (row: number) => at(rows, row).item.confidence ?? 0;
  return { kind: "flagged", rows: flagged.sort((a, b) => confidence(a) - confidence(b)), labelled: [] };
}

/** Takes the rows of other kinds than the one that was named off a queue. `kinds` has each row's. */
export function leaveOtherKinds(queue: Queue | undefined, name: string, kinds: Json[], kind: string): void {
  const { name: wanted } = kindAsked({ kind });
  const others = range(kinds.length).filter((row) => wanted !== undefined && cellText(kinds[row]) !== wanted);
  if (kinds.length === 0) throw inputError(`${option("kind")} is for recorded exchanges, and ${name} holds none.`);
  if (others.length === kinds.length)
    throw inputError(
      `No row of ${name} is of the kind ${wanted}. There are: ${someOf([...new Set(kinds.map(cellText))])}.`,
    );
  if (queue) queue.labelled = queue.labelled.concat(others);
  else if (others.length > 0)
    throw inputError(`A goal is about all of ${name}. For one kind, review its store instead.`);
}
