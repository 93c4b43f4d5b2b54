import { join } from "node:path";
import { noUsage } from "../../src/core/result.js";
import {
  evaluate,
  type LabelledRow,
  type MethodSpec,
  type Model,
  metrics,
  pairedDifference,
  type Scored,
  type Usage,
} from "../../src/index.js";
import { type LocalModel, localModel } from "../../src/local.js";
import { openCache, readLabelled, withCache } from "../../src/node.js";
import { sampleRows } from "../../src/records/draw.js";
import type { GradedAnswer } from "../../src/records/run.js";
import { at, mean, sum } from "../../src/util/lists.js";
import { rounded } from "../support.js";

export const ARC_TEST = "arc-challenge/ARC-Challenge-Test.jsonl";
export const ARC_DEV = "arc-challenge/ARC-Challenge-Dev.jsonl";
export const TRIVIA = "triviaqa/triviaqa_sm_sub.jsonl";

/** `auto` without its early stop. */
export const EVERY_ORDER: MethodSpec = { n: "balanced" };

export interface Side {
  model: Model;
  panel?: Model[];
  method: MethodSpec;
  grade?: "rouge" | "alias";
}

export interface Trial {
  outcomes: GradedAnswer[];
  /** One for each row. */
  usages: Usage[];
  seconds: number;
}

/** The seeded sample that `eval --limit` takes, without solved examples. */
export async function sample(folder: string, file: string, limit: number): Promise<LabelledRow[]> {
  return sampleRows(await readLabelled(join(folder, file)), { limit }).map((row) => ({ ...row, examples: undefined }));
}

/** The default model, loaded already so that no timing includes that. */
export async function defaultModel({ sharePrefixes = true } = {}): Promise<LocalModel> {
  const model = await localModel(undefined, { sharePrefixes });
  await model.load();
  return model;
}

/** For a side that isn't timed, so that an interrupted run resumes. */
export async function cached(model: Model): Promise<Model> {
  return withCache(model, await openCache());
}

export async function runSide(rows: LabelledRow[], side: Side): Promise<Trial> {
  const usages: Usage[] = [];
  const started = performance.now();
  const run = await evaluate(rows, {
    ...side,
    onRow: (event) => {
      usages.push(event.usage ?? noUsage());
      process.stderr.write(".");
    },
  });
  const outcomes = run.rows.map(({ place, outcomes }) => {
    const outcome = at(at(outcomes, 0), 0);
    if ("error" in outcome) throw new Error(`${place} failed: ${outcome.error}`);
    return outcome;
  });
  return { outcomes, usages, seconds: (performance.now() - started) / 1000 };
}

/** The two sides take turns on each row, so that a machine whose speed drifts treats them alike. */
export async function inTurns(rows: LabelledRow[], sides: [Side, Side]): Promise<[Trial, Trial]> {
  const [first, second]: [Trial[], Trial[]] = [[], []];
  for (const row of rows) {
    first.push(await runSide([row], sides[0]));
    second.push(await runSide([row], sides[1]));
  }
  return [joined(first), joined(second)];
}

export function joined(trials: Trial[]): Trial {
  return {
    outcomes: trials.flatMap(({ outcomes }) => outcomes),
    usages: trials.flatMap(({ usages }) => usages),
    seconds: sum(trials.map(({ seconds }) => seconds)),
  };
}

export function quality(rows: Scored[]) {
  const { accuracy, brier, auroc, ece } = metrics(rows);
  const shown = (value: number | null) => value && rounded(value, 3);
  const confidence = shown(mean(rows.map((row) => row.confidence)));
  return { accuracy: shown(accuracy), confidence, Brier: shown(brier), AUROC: shown(auroc), ECE: shown(ece) };
}

/** The prompts' tokens that were not reused. */
export const computed = ({ inputTokens, reusedInputTokens }: Usage) => inputTokens - reusedInputTokens;

/** For each row. */
export function cost({ usages, seconds }: Trial) {
  const each = (read: (usage: Usage) => number) => rounded(mean(usages.map(read)));
  return {
    calls: each(({ calls, cachedCalls }) => calls + cachedCalls),
    computed: each(computed),
    written: each(({ outputTokens }) => outputTokens),
    seconds: rounded(seconds / usages.length),
  };
}

/** The first less the second, with paired 95% intervals. */
export function difference(method: Scored[], baseline: Scored[]) {
  const intervals = pairedDifference(method, baseline);
  const shown = (name: keyof typeof intervals) => {
    const interval = intervals[name];
    return interval && `${interval.value.toFixed(3)} (${interval.low.toFixed(3)} to ${interval.high.toFixed(3)})`;
  };
  return { accuracy: shown("accuracy"), Brier: shown("brier"), AUROC: shown("auroc") };
}

export const ratio = (part: number, whole: number) => rounded(part / whole, 3);
