import { toModel } from "../calls/to-model.js";
import { inputError, option } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import { holdsFunction, type MethodSpec } from "../core/method.js";
import { UNASKED } from "../core/result.js";
import { withBudget } from "../rater/options.js";
import { sampleRows } from "../records/draw.js";
import { labelledRows, type OrReviewed } from "../records/labelled-rows.js";
import { questionIdentity } from "../records/repeats.js";
import type { Run } from "../records/run.js";
import { display } from "../util/json.js";
import { at, defined, range, uniqueBy } from "../util/lists.js";
import {
  checkRows,
  gradingFor,
  type LabelledRunOptions,
  type MethodRun,
  prepareRow,
  raterFor,
  runLabelled,
} from "./run-labelled.js";
import { comparesRows, withSimilarOutcomes } from "./similar.js";

export interface EvaluateOptions extends LabelledRunOptions {
  /** The methods to compare. The first is the baseline. By default, `method` alone. */
  methods?: readonly MethodSpec[];
  /** Repeats each with this many seeds, from `seed` on. */
  runs?: number;
}

/** Runs methods on labelled rows, and returns the run: plain data that `summarize` and the report are drawn from. */
export async function evaluate(labelled: readonly OrReviewed<LabelledRow>[], given: EvaluateOptions): Promise<Run> {
  const options = await withBudget(given);
  const { methods = [options.method], runs = 1, seed = 0 } = options;
  if (methods.length === 0 || !Number.isInteger(runs) || runs < 1)
    throw inputError("Give at least one method and one run.");
  const counting = labelledRows(labelled);
  const rows = sampleRows(counting.rows, options);
  const keyed = rows.filter(({ isSkipped }) => !isSkipped);
  for (const method of methods) raterFor({ ...options, method }).check();
  for (const method of methods) checkRows(rows, { ...options, method });
  if (methods.length > 1) for (const row of keyed) checkGradedAlike(row, methods, options);

  const seeds = range(runs).map((run) => seed + run);
  const byMethod: MethodRun[][] = [];
  for (const method of methods) {
    const bySeed: MethodRun[] = [];
    for (const one of seeds) {
      const run = await runLabelled(rows, method, { ...options, seed: one });
      bySeed.push(comparesRows(options) ? await withSimilarOutcomes(run, rows, options) : run);
    }
    byMethod.push(bySeed);
  }

  const all = byMethod.flat();
  const guarantee = options.profile?.guarantee;
  const distinct = new Set(uniqueBy(rows, questionIdentity));
  const names = distinctNames(byMethod.map((bySeed) => at(bySeed, 0).method.name));
  return {
    format: "howsure-run",
    version: 1,
    created: new Date().toISOString(),
    model: {
      id: all[0]?.conditions?.model ?? (options.model ? toModel(options.model).id : UNASKED),
      ...defined({
        panel: options.panel?.map((one) => toModel(one).id),
        escalate: options.escalate && toModel(options.escalate).id,
      }),
      servedBy: [...new Set(all.flatMap(({ conditions }) => conditions?.servedBy ?? []))],
    },
    seeds,
    ...defined({ threshold: options.threshold }),
    ...(guarantee?.rawThreshold != null &&
      options.threshold === undefined && { bound: { maxError: guarantee.maxError, certainty: guarantee.certainty } }),
    grading: keyed[0] && ruleOf(keyed[0], { ...options, method: methods[0] }),
    methods: byMethod.map((bySeed, index) => {
      const { method, scale, similar } = at(bySeed, 0);
      return defined({ name: at(names, index), scale, settings: holdsFunction(method) ? undefined : method, similar });
    }),
    warnings: uniqueBy(
      [counting, ...all].flatMap(({ warnings }) => warnings),
      ({ code }) => code,
    ),
    rows: rows.map((row, index) => ({
      ...describeRow(row, { ...options, method: methods[0] }),
      ...(!distinct.has(row) && { isRepeat: true }),
      outcomes: byMethod.map((bySeed) => bySeed.map(({ outcomes }) => at(outcomes, index))),
    })),
  };
}

function ruleOf(row: LabelledRow, options: EvaluateOptions): string {
  return gradingFor(row, prepareRow(row, options), options.grade).rule;
}

/** A method as published brings its own rule for free text, and a kinder rule would pass for a better method. */
function checkGradedAlike(row: LabelledRow, methods: readonly (MethodSpec | undefined)[], options: EvaluateOptions) {
  const rules = [...new Set(methods.map((method) => ruleOf(row, { ...options, method })))];
  if (rules.length === 1) return;
  const fix = `Set ${option("grade")} to one.`;
  throw inputError(`These methods would be graded by different rules (${rules.join(", ")}). ${fix}`);
}

function describeRow(row: LabelledRow, options: EvaluateOptions) {
  const prepared = prepareRow(row, options);
  const { right = [], rule } = row.isSkipped ? {} : gradingFor(row, prepared);
  const group = row.group === undefined ? undefined : display(row.group);
  // A verdict on a given answer is no right answer to show or to group by.
  const expected = rule === "verdict" ? undefined : right[0];
  return defined({ place: row.place ?? "", question: prepared.question.text, expected, group });
}

function distinctNames(names: string[]): string[] {
  return names.map((name, index) => (names.indexOf(name) === index ? name : `${name} (${index + 1})`));
}
