import { inputError } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import { at, defined, mapValues } from "../core/lists.js";
import type { Method } from "../core/method.js";
import { holdsFunction } from "../core/method.js";
import type { Warning } from "../core/model.js";
import type { Conditions, Profile } from "../core/profile.js";
import { canStop } from "../methods/compile.js";
import { checkShared, settingsOf, withTask } from "../methods/prepare.js";
import { answerSetCutoff, checkRate, type ErrorBound, fewestRows } from "../stats/guarantee.js";
import type { Metrics } from "../stats/level-metrics.js";
import type { Scored } from "../stats/levels.js";
import { metrics } from "../stats/metrics.js";
import { type CheckedStop, findStop } from "../stats/stop-rule.js";
import { chanceOfRight, fieldRows, sharedTask } from "./profile-parts.js";
import { checkRows, prepareRow, runLabelled, sampleRows } from "./run-labelled.js";
import { describeScoring, type Finding, fitScoring } from "./scoring.js";
import { requireSome, type SearchResult } from "./searches.js";
import { type PlanOptions, planTuning } from "./tuning-plan.js";

export interface TuneOptions extends PlanOptions, Partial<ErrorBound> {
  /** For choices: also make answer sets that hold the right answer at this rate. */
  answerSets?: number;
  /** Called before anything is spent. */
  onPlan?: (plan: TunePlan) => void;
}

export interface TunePlan {
  methods: string[];
  searchRows: number;
  testRows: number;
  calls: number;
  /** The fewest test rows that could certify the bound, with no error among them. */
  fewestRows?: number;
}

export interface Tuned extends Finding {
  profile: Profile;
  /** Of the raw score, on the test rows. Absent without labels. */
  metrics?: Metrics;
  search?: Omit<SearchResult, "best">;
  /** With `stopEarly`: the rule in the profile and what it did on the search rows, or null if none was safe. */
  stop?: CheckedStop | null;
  fields?: Record<string, Finding>;
  /** Test rows whose calls failed. They take no part, as they would get no decision in use. */
  failedRows: number;
  warnings: Warning[];
}

const BARE = {
  format: "howsure-profile",
  version: 1,
  method: null,
  task: null,
  pins: null,
  calibrator: null,
  guarantee: null,
} as const;

function boundOf({ maxError, certainty }: Partial<ErrorBound>): ErrorBound | undefined {
  return maxError === undefined ? undefined : { maxError, certainty };
}

/** Calibrates and certifies scores that came from anywhere. The threshold is on their own scale. */
export function tuneScores(rows: readonly Scored[], options: Partial<ErrorBound> = {}): Tuned {
  const scoring = fitScoring([...rows], boundOf(options));
  const finding = describeScoring([...rows], { ...scoring, calibrator: null });
  return { ...finding, profile: { ...BARE, ...scoring }, metrics: metrics(rows), failedRows: 0, warnings: [] };
}

/** What `tune` would do and spend. It calls nothing. */
export async function planTune(labelled: readonly LabelledRow[], options: TuneOptions): Promise<TunePlan> {
  return (await checkedPlan(labelled, options)).summary;
}

async function checkedPlan(labelled: readonly LabelledRow[], given: TuneOptions) {
  // From here on the method is whole, so that neither an old profile nor a threshold can change a raw score.
  const options = {
    ...withTask(given, given.profile),
    method: { ...settingsOf(given), ...(given.stopEarly && { stop: undefined }) },
    n: undefined,
    template: undefined,
    threshold: undefined,
    profile: undefined,
  };
  const bound = boundOf(options);
  const fewest = bound && fewestRows(bound);
  const rows = sampleRows(labelled, options);
  checkShared(options);
  if (rows.length < 2) throw inputError("Tuning takes more than one row.");
  const hasKeys = rows.some(({ expected }) => expected !== undefined);
  checkRows(rows, options, options.search !== "ensemble" || bound !== undefined || options.stopEarly || hasKeys);
  const types = rows.map((row) => prepareRow(row, options).question.type);
  if (new Set(types).size > 1)
    throw inputError("The rows mix types of question, and a profile is for one. Tune each type on its own.");
  if (holdsFunction(prepareRow(at(rows, 0), options).method))
    throw inputError("A method that holds a function can't be saved in a profile.");
  if (options.answerSets !== undefined) {
    checkRate(options.answerSets);
    if (!["choice", "boolean"].includes(at(types, 0))) throw inputError("Answer sets need questions with choices.");
  }
  const plan = await planTuning(rows, options);
  const { methods, searchRows, testRows, calls } = plan;
  const sizes = { searchRows: searchRows.length, testRows: testRows.length };
  return { options, plan, rows, summary: defined({ methods, ...sizes, calls, fewestRows: fewest }) };
}

async function searchStop(rows: LabelledRow[], method: Method, options: PlanOptions): Promise<CheckedStop | null> {
  if (!canStop(prepareRow(at(rows, 0), options).question, method)) return null;
  return findStop(requireSome((await runLabelled(rows, method, options)).outcomes)) ?? null;
}

/** Picks a method on some of the rows, then calibrates it and certifies a threshold on the others. */
export async function tune(labelled: readonly LabelledRow[], given: TuneOptions): Promise<Tuned> {
  const { options, plan, rows, summary } = await checkedPlan(labelled, given);
  options.onPlan?.(summary);
  const { best, ...search } = await plan.choose(plan.searchRows, options);
  const first = prepareRow(at(rows, 0), { ...options, method: best });
  // A profile holds its templates, so that it shows which prompts were certified.
  const inFull: Method = { ...first.method, templates: first.method.templates ?? first.plan.vary.templates };
  const stop = options.stopEarly ? await searchStop(plan.searchRows, inFull, options) : undefined;
  const method = stop ? { ...inFull, stop: stop.rule } : inFull;
  const searched = defined({ search: search.trials.length > 0 ? search : undefined, stop });
  // Without labels there is nothing to test. A few rows are asked again only to learn their conditions.
  const isLabelled = plan.testRows.length > 0;
  const tested = await runLabelled(isLabelled ? plan.testRows : rows.slice(0, 3), method, options);
  const outcomes = requireSome(tested.outcomes);
  const questions = rows.map((row) => prepareRow(row, { ...options, method }).question);
  const profile: Profile = { ...BARE, method, task: sharedTask(questions), pins: tested.conditions as Conditions };
  const common = { ...searched, failedRows: tested.outcomes.length - outcomes.length, warnings: tested.warnings };
  if (!isLabelled) return { ...describeScoring([], profile), profile, ...common };

  const bound = boundOf(options);
  Object.assign(profile, fitScoring(outcomes, bound, tested.scale === "rank"));
  const byField = Object.fromEntries(fieldRows(outcomes));
  const hasFields = Object.keys(byField).length > 0;
  const scorings = mapValues(byField, (scored) => fitScoring(scored, bound));
  if (hasFields) profile.fields = scorings;
  if (options.answerSets !== undefined) {
    profile.answerSet = {
      rate: options.answerSets,
      minProbability: answerSetCutoff(outcomes.map(chanceOfRight), options.answerSets),
    };
  }
  const fields = hasFields && { fields: mapValues(scorings, (one, kind) => describeScoring(byField[kind] ?? [], one)) };
  return { ...describeScoring(outcomes, profile), profile, metrics: metrics(outcomes), ...fields, ...common };
}
