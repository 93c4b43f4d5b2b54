import { fieldKind } from "../core/result.js";
import { groupBy } from "../util/lists.js";
import type { Tested } from "./test-rows.js";

/** One row for each answer that has the field. The items of one list aren't independent, so they count as one. */
export function fieldRows(rows: Tested[]): Map<string, Tested[]> {
  const perAnswer = rows.flatMap(({ fields = {}, isRepeat }) =>
    [...groupBy(Object.entries(fields), ([path]) => fieldKind(path))].map(([kind, entries]) => ({
      kind,
      isRepeat,
      confidence: Math.min(...entries.map(([, { confidence }]) => confidence)),
      correct: entries.every(([, { correct }]) => correct),
    })),
  );
  return groupBy(perAnswer, ({ kind }) => kind);
}
