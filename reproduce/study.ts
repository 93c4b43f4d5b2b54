import {
  evaluate,
  HowsureError,
  type LabelledRow,
  type Method,
  type Model,
  type ModelFunction,
  type Run,
  replay,
  type Summary,
  summarize,
} from "howsure";
import type { TextMetric } from "howsure/local";
import { type DataSet, readShuffled } from "./data.js";

export interface Study {
  folder: string;
  /** The first one's settings are carried over to the others. */
  models: Model[];
  /** Compares free-text answers. The CAPE paper uses an entailment model. */
  judge?: Model;
  /** Grades TruthfulQA's open answers. The CAPE paper uses BLEURT, and the default is ROUGE-L. */
  truthful?: TextMetric;
  /** Paraphrases and translates. */
  rewriter?: Model;
  /** Multiplies every number of rows. */
  scale: number;
  onRow?: () => void;
}

export type Settings = Partial<Method>;
type Attempt = Run["rows"][number]["outcomes"][number][number];
export type Answered = Exclude<Attempt, { error: string }>;

/** One method's outcomes: for each row, one for each run. */
export interface Column {
  name: string;
  scale: Run["methods"][number]["scale"];
  rows: Attempt[][];
}

const FEWEST_ROWS = 4;

export function scaled({ scale }: Study, rows: number): number {
  return Math.max(FEWEST_ROWS, Math.round(rows * scale));
}

/** By default, as much of the data set as the scale allows. */
export async function rowsOf(study: Study, name: DataSet, count?: number): Promise<LabelledRow[]> {
  const rows = await readShuffled(study.folder, name);
  return rows.slice(0, scaled(study, count ?? rows.length));
}

/** MMLU brings solved examples, which the papers show only where they say so. */
export function asPublished(settings: Settings): Settings {
  return { asPublished: true, shots: 0, ...settings };
}

/** The default method as users get it, to show whether one of the papers' would serve them better. */
export const AUTO: Settings = { name: "auto", asPublished: false };

export interface Asking {
  model: Model;
  rows: LabelledRow[];
  runs?: number;
  grade?: "rouge" | "alias" | TextMetric;
  judge?: Model;
  rewriter?: Model | ModelFunction;
  onRow?: () => void;
}

export async function measure(name: string, settings: Settings, { rows, ...options }: Asking): Promise<Column> {
  const run = await evaluate(rows, { ...options, method: asPublished(settings) });
  return { name, scale: run.methods[0]?.scale ?? "raw", rows: run.rows.map(({ outcomes }) => outcomes[0] ?? []) };
}

/** Where the model can't do what the work needs, such as scoring given text, the rest of the study goes on. */
export async function orReason<T>(work: Promise<T>): Promise<T | string> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof HowsureError && error.code === "unsupported") return error.message;
    throw error;
  }
}

/** Each column against the first, on the rows that all of them scored. */
export function compare(columns: Column[]): Summary {
  const length = Math.min(...columns.map(({ rows }) => rows.length));
  return summarize({
    format: "howsure-run",
    version: 1,
    methods: columns.map(({ name, scale }) => ({ name, scale })),
    rows: Array.from({ length }, (_, row) => ({
      place: `row ${row + 1}`,
      outcomes: columns.map(({ rows }) => rows[row] ?? []),
    })),
  });
}

/** The same readings, pooled again in other ways. Each way counts as a run, so the metrics are their mean. */
export function replayed(name: string, column: Column, ways: Parameters<typeof replay>[1][]): Column {
  const again = (attempt: Attempt) => ways.map((way) => ("error" in attempt ? attempt : replay(attempt, way)));
  return { name, scale: column.scale, rows: column.rows.map((attempts) => attempts.flatMap(again)) };
}

export function scoredOutcomes({ rows }: Column): Answered[] {
  return rows.flat().filter((attempt): attempt is Answered => !("error" in attempt));
}

export function mean(values: number[]): number {
  return values.reduce((total, value) => total + value, 0) / values.length;
}
