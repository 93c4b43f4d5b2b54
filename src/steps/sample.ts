import { inputError } from "../core/errors.js";
import type { Reporting } from "../similar/rows.js";
import { drawSample, type Traffic } from "../sources/draw-sample.js";
import { savedRows } from "../sources/saved-labels.js";
import { openSource, type SourceInput, type SourceOptions } from "../sources/source.js";
import { findColumn } from "../tables/columns.js";
import type { JsonObject } from "../util/json.js";

export interface SampleOptions extends SourceOptions, Reporting {
  /** How many rows to draw. */
  n: number;
  /** By default, 0. */
  seed?: number;
  /** The table to write. If it is a sample that holds labels, that sample grows and keeps them. */
  output?: string;
}

export interface Sample extends Partial<Traffic> {
  /** In the order drawn. Label them from the top, skipping none, and give them to `tuneFile` or `audit`. */
  rows: JsonObject[];
  /** How many they were drawn from. */
  from: number;
  /** The column to fill in: "expected", or "correct" for long answers. */
  labelColumn: string;
  keptLabels: number;
}

/** Draws rows of a table, or exchanges of a store, at random, for a person to label. */
export async function sample(from: SourceInput, options: SampleOptions): Promise<Sample> {
  const { n, seed = 0, output } = options;
  if (!(Number.isInteger(n) && n >= 1)) throw inputError("The size of a sample must be a whole number of 1 or more.");
  const [source, saved] = [
    await openSource(from, options),
    await savedRows(output, typeof from === "string" ? from : undefined),
  ];
  const keptLabels = saved.filter(({ isLabelled }) => isLabelled).length;
  const population = await source.population({ seed, saved: keptLabels > 0 ? saved : [] });
  const { needsVerdicts, traffic, ...drawn } = await drawSample(population, n, saved, output);
  const name = needsVerdicts ? "correct" : "expected";
  const columns = [...new Set(drawn.rows.flatMap(({ values }) => Object.keys(values)))];
  const labelColumn = findColumn({ name: source.input.name, columns }, undefined, [name]) ?? name;
  const rows = drawn.rows.map((row) => ({
    ...row,
    values: { ...row.values, [labelColumn]: row.values[labelColumn] ?? "" },
  }));
  if (output !== undefined) await population.write(output, rows, labelColumn);
  return { rows: rows.map(({ values }) => values), from: population.ids.length, labelColumn, keptLabels, ...traffic };
}
