import { inputError } from "../core/errors.js";

export interface Scored {
  confidence: number;
  correct: boolean;
}

/** The rows that share one confidence. Every metric works on these, so ties are never split and order never matters. */
export interface Level {
  confidence: number;
  count: number;
  right: number;
}

function checkRow({ confidence, correct }: Scored, index: number): void {
  if (typeof confidence !== "number" || !(confidence >= 0 && confidence <= 1)) {
    throw inputError(`Row ${index + 1} has the confidence ${confidence}, which is not a number from 0 to 1.`);
  }
  if (typeof correct !== "boolean")
    throw inputError(`Row ${index + 1} has "correct" as ${correct}, which is not true or false.`);
}

/** Lowest confidence first. */
export function toLevels(rows: readonly Scored[]): Level[] {
  if (rows.length === 0) throw inputError("There are no rows to measure.");
  rows.forEach(checkRow);
  // Typed arrays sort many times faster than objects do.
  const sorted = (some: readonly Scored[]) => new Float64Array(some.map(({ confidence }) => confidence)).sort();
  const rightOnes = sorted(rows.filter(({ correct }) => correct));
  const levels: Level[] = [];
  let nextRight = 0;
  for (const confidence of sorted(rows)) {
    if (levels.at(-1)?.confidence !== confidence) levels.push({ confidence, count: 0, right: 0 });
    const level = levels.at(-1) as Level;
    level.count++;
    for (; rightOnes[nextRight] === confidence; nextRight++) level.right++;
  }
  return levels;
}

export function rowCount(levels: readonly Level[]): number {
  return levels.reduce((rows, { count }) => rows + count, 0);
}
