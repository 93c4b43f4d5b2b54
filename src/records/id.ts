import { createHash } from "node:crypto";
import type { Json } from "../util/json.js";
import { at, groupBy, range } from "../util/lists.js";

/** Saving a file again may change its spaces and line ends, and how an accent is stored. */
const asSaved = (_: string, part: unknown) =>
  typeof part === "string" ? part.normalize().replace(/\s+/g, " ").trim() : part;

/**
 * Each record's id, which follows from what was asked: not from its place, nor from its answer. Copies of one question
 * are numbered in the order of their `rankOf`, so that sorting a file doesn't swap them.
 */
export function recordIds(asked: readonly Json[], rankOf: (row: number) => string): string[] {
  const ids = asked.map((one) => createHash("sha256").update(JSON.stringify(one, asSaved)).digest("hex").slice(0, 16));
  for (const [id, rows] of groupBy(range(ids.length), (row) => at(ids, row))) {
    if (rows.length === 1) continue;
    const ranked = rows.map((row) => ({ row, rank: rankOf(row) }));
    ranked.sort((a, b) => (a.rank === b.rank ? 0 : a.rank < b.rank ? -1 : 1));
    for (const [copy, { row }] of ranked.entries()) if (copy > 0) ids[row] = `${id}-${copy}`;
  }
  return ids;
}
