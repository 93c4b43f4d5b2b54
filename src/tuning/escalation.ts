import type { LabelledRow } from "../core/labelled.js";
import { at, uniqueBy } from "../core/lists.js";
import type { Model, ModelFunction } from "../core/model.js";
import { toModel } from "../core/to-model.js";
import type { LabelledRunOptions, MethodRun } from "../jobs/run-labelled.js";
import { prepareRow, runLabelled, succeeded } from "../jobs/run-labelled.js";
import { escalationOf } from "../rater/presets.js";
import type { Outcome } from "../records/run.js";
import { requireSome } from "./searches.js";
/** A test row's outcome, with the dearer model's where it was asked. */
export type Tested = Outcome & { second?: Outcome };

/**
 * Asks the dearer model every test row that some threshold would escalate, since the threshold is not known yet.
 * A row on which it fails counts as failed.
 */
export async function askDearer(
  rows: LabelledRow[],
  first: MethodRun,
  dear: Model | ModelFunction,
  options: LabelledRunOptions,
) {
  const highest = requireSome(first.outcomes).reduce((most, { confidence }) => Math.max(most, confidence), 0);
  const doubtful = first.outcomes.flatMap((outcome, row) =>
    succeeded(outcome) && outcome.confidence < highest ? row : [],
  );
  const { question, session } = prepareRow(at(rows, 0), options);
  const method = escalationOf(first.method, question.type, session.prompts);
  const some = doubtful.map((row) => at(rows, row));
  const run =
    some.length > 0 ? await runLabelled(some, method, { ...options, model: dear, panel: undefined }) : undefined;
  const outcomes: (Tested | { error: string })[] = [...first.outcomes];
  run?.outcomes.forEach((second, place) => {
    const row = at(doubtful, place);
    outcomes[row] = succeeded(second) ? { ...(outcomes[row] as Outcome), second } : second;
  });
  const escalate = { id: toModel(dear).id, servedBy: run?.conditions?.servedBy ?? [] };
  const warnings = uniqueBy([...first.warnings, ...(run?.warnings ?? [])], ({ code }) => code);
  return { ...first, outcomes, warnings, conditions: first.conditions && { ...first.conditions, escalate } };
}

/** The outcomes that users would get under this raw threshold. With none, every row that can be is escalated. */
export function afterEscalation(outcomes: Tested[], threshold: number | null): Outcome[] {
  return outcomes.map((outcome) =>
    outcome.second && outcome.confidence < (threshold ?? Infinity) ? { ...outcome.second, escalated: true } : outcome,
  );
}
