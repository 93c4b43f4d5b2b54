import type { RowRecord } from "../records/record.js";
import { type GradeOptions, gradeRecords, isSkipped, isTested, type TestRow } from "../records/test-rows.js";
import { percent } from "../util/format.js";
import { at } from "../util/lists.js";
import type { Tuned } from "./fit-profile.js";

/** How the labelled exchanges went for one model and prompt. */
export interface Side {
  model: string;
  right: number;
  accuracy: number;
  failedRows: number;
  /** The share that its certified threshold accepts. Null without a bound, or where its scores can't be certified. */
  coverage: number | null;
}

export interface Comparison {
  rows: number;
  old: Side;
  new: Side;
  /** Rows that were wrong and are right, and the reverse. */
  fixed: number;
  broken: number;
  /** New replies that no label speaks of. They count as wrong. */
  unjudged: number;
}

interface Run {
  model: string;
  records: RowRecord[];
  tuned?: Tuned;
}

const isRight = (row: TestRow) => isTested(row) && row.correct;

/** Both have a record of each exchange, in one order. */
export async function compareReplay(old: Run, now: Run, unjudged: Set<unknown>, options: GradeOptions) {
  const [before, after] = [await gradeRecords(old.records, options), await gradeRecords(now.records, options)];
  const sideOf = ({ model, tuned }: Run, rows: TestRow[]): Side => ({
    model,
    right: rows.filter(isRight).length,
    accuracy: rows.filter(isRight).length / rows.length,
    failedRows: rows.filter((row) => !isTested(row) && !isSkipped(row)).length,
    coverage: tuned?.profile.guarantee ? tuned.coverage : null,
  });
  const judged = now.records.flatMap(({ id }, index) => {
    const pair = [at(before.rows, index), at(after.rows, index)];
    return unjudged.has(id) || !pair.every(isTested) ? [] : [pair.map(isRight)];
  });
  return {
    rows: now.records.length,
    old: sideOf(old, before.rows),
    new: sideOf(now, after.rows),
    fixed: judged.filter(([was, is]) => !was && is).length,
    broken: judged.filter(([was, is]) => was && !is).length,
    unjudged: unjudged.size,
  } satisfies Comparison;
}

export function comparisonTable(comparison: Comparison): string[][] {
  const line = (name: "old" | "new") => {
    const { model, right, accuracy, failedRows, coverage } = comparison[name];
    const passing = coverage === null ? "" : percent(coverage);
    return [`${name}: ${model}`, `${right} of ${comparison.rows}`, percent(accuracy, 1), String(failedRows), passing];
  };
  return [["", "right", "accuracy", "failed", "pass"], line("old"), line("new")];
}
