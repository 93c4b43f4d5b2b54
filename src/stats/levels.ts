import { inputError } from "../core/errors.js";
import { at } from "../core/lists.js";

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

/** Lowest confidence first. */
export function toLevels(rows: readonly Scored[]): Level[] {
  if (rows.length === 0) throw inputError("There are no rows to measure.");
  const levels = new Map<number, Level>();
  for (const [index, { confidence, correct }] of rows.entries()) {
    if (typeof confidence !== "number" || !(confidence >= 0 && confidence <= 1)) {
      throw inputError(`Row ${index + 1} has the confidence ${confidence}, which is not a number from 0 to 1.`);
    }
    if (typeof correct !== "boolean")
      throw inputError(`Row ${index + 1} has "correct" as ${correct}, which is not true or false.`);
    const level = levels.get(confidence) ?? { confidence, count: 0, right: 0 };
    level.count++;
    if (correct) level.right++;
    levels.set(confidence, level);
  }
  return [...levels.values()].sort((a, b) => a.confidence - b.confidence);
}

export function total(levels: readonly Level[], measure: (level: Level) => number): number {
  let result = 0;
  for (let index = 0; index < levels.length; index++) result += measure(at(levels, index));
  return result;
}

export const rowCount = (levels: readonly Level[]) => total(levels, ({ count }) => count);
