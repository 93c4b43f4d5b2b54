import type { LabelledRow } from "../core/labelled.js";
import type { Model } from "../core/model.js";
import { type LabelledRunOptions, type MethodRun, runLabelled } from "../jobs/run-labelled.js";
import { isTested, type Tested } from "../records/test-rows.js";
import { at, uniqueBy } from "../util/lists.js";
import { requireSome } from "./searches.js";

/**
 * Adds the dearer model's answer to every test row that some threshold would escalate, since the threshold is not known
 * yet. A row on which it fails counts as failed.
 */
export async function withSecondAnswers(
  rows: LabelledRow[],
  first: MethodRun,
  dear: Model,
  options: LabelledRunOptions,
): Promise<MethodRun> {
  const highest = requireSome(first.outcomes).reduce((most, { confidence }) => Math.max(most, confidence), 0);
  const doubtful = first.outcomes.flatMap((outcome, row) =>
    isTested(outcome) && outcome.confidence < highest ? row : [],
  );
  const some = doubtful.map((row) => at(rows, row));
  const run = some.length > 0 ? await runLabelled(some, first.method, options, dear) : undefined;
  const outcomes = [...first.outcomes];
  run?.outcomes.forEach((second, place) => {
    const row = at(doubtful, place);
    outcomes[row] = isTested(second) ? { ...(outcomes[row] as Tested), second } : second;
  });
  const escalate = { id: dear.id, servedBy: run?.conditions?.servedBy ?? [] };
  const warnings = uniqueBy([...first.warnings, ...(run?.warnings ?? [])], ({ code }) => code);
  return { ...first, outcomes, warnings, conditions: first.conditions && { ...first.conditions, escalate } };
}

/** The rows as users would get them under this raw threshold. With none, every row that can be is escalated. */
export function afterEscalation(rows: Tested[], threshold: number | null): Tested[] {
  return rows.map((row) =>
    row.second && row.confidence < (threshold ?? Infinity) ? { ...row.second, escalated: true } : row,
  );
}
