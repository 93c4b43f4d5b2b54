import { inputError } from "../core/errors.js";
import { display } from "../core/json.js";
import type { LabelledRow } from "../core/labelled.js";
import { at, defined, range, uniqueBy } from "../core/lists.js";
import type { Method, MethodSpec } from "../core/method.js";
import type { Run } from "../core/run.js";
import { toModel } from "../core/to-model.js";
import { checkShared } from "../methods/prepare.js";
import { gradingFor, parseKey } from "./grade.js";
import { checkRows, type Measurement, type MeasureOptions, measure, prepareRow, sampleRows } from "./measure.js";

export interface EvaluateOptions extends MeasureOptions {
  /** The methods to compare. The first is the baseline. By default, `method` alone. */
  methods?: readonly MethodSpec[];
  /** Repeats each with this many seeds, from `seed` on. */
  runs?: number;
}

export function holdsFunction({ vary, read }: Method): boolean {
  return [...vary, read].some((part) => typeof part === "function");
}

/** Runs methods on labelled rows, and returns the run: plain data that `summarize` and the report are drawn from. */
export async function evaluate(labelled: readonly LabelledRow[], options: EvaluateOptions): Promise<Run> {
  const { methods = [options.method], runs = 1, seed = 0 } = options;
  if (methods.length === 0 || !Number.isInteger(runs) || runs < 1)
    throw inputError("Give at least one method and one run.");
  const rows = sampleRows(labelled, options);
  for (const method of methods) checkShared({ ...options, method });
  for (const method of methods) checkRows(rows, { ...options, method });
  if (methods.length > 1) for (const row of rows) checkGradedAlike(row, methods, options);

  const seeds = range(runs).map((run) => seed + run);
  const measured: Measurement[][] = [];
  for (const method of methods) {
    const bySeed: Measurement[] = [];
    for (const one of seeds) bySeed.push(await measure(rows, method, { ...options, seed: one }));
    measured.push(bySeed);
  }

  const all = measured.flat();
  const names = distinctNames(measured.map((bySeed) => at(bySeed, 0).method.name));
  return {
    format: "howsure-run",
    version: 1,
    created: new Date().toISOString(),
    model: { id: toModel(options.model).id, servedBy: [...new Set(all.flatMap(({ pins }) => pins?.servedBy ?? []))] },
    seeds,
    grading: gradingOf(at(rows, 0), { ...options, method: methods[0] }),
    methods: measured.map((bySeed, index) => {
      const { method, scale } = at(bySeed, 0);
      return defined({ name: at(names, index), scale, settings: holdsFunction(method) ? undefined : method });
    }),
    warnings: uniqueBy(
      all.flatMap(({ warnings }) => warnings),
      ({ code }) => code,
    ),
    rows: rows.map((row, index) => ({
      ...describeRow(row, { ...options, method: methods[0] }),
      outcomes: measured.map((bySeed) => bySeed.map(({ outcomes }) => at(outcomes, index))),
    })),
  };
}

function gradingOf(row: LabelledRow, options: EvaluateOptions): string {
  const { question, method } = prepareRow(row, options);
  return gradingFor(question, parseKey(row.expected, question), options.grade, method.asPublished);
}

/** A method as published brings its own rule for free text, and a kinder rule would pass for a better method. */
function checkGradedAlike(
  row: LabelledRow,
  methods: readonly (MethodSpec | undefined)[],
  options: EvaluateOptions,
): void {
  const rules = new Set(methods.map((method) => gradingOf(row, { ...options, method })));
  if (rules.size > 1)
    throw inputError(`These methods would be graded by different rules (${[...rules].join(", ")}). Set grade to one.`);
}

function describeRow(row: LabelledRow, options: EvaluateOptions) {
  const { question } = prepareRow(row, options);
  const expected = at(parseKey(row.expected, question).right, 0);
  return defined({
    place: row.place ?? "",
    question: question.text,
    expected,
    group: row.group === undefined ? undefined : display(row.group),
  });
}

function distinctNames(names: string[]): string[] {
  return names.map((name, index) => (names.indexOf(name) === index ? name : `${name} (${index + 1})`));
}
