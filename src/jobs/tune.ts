import { inputError, option } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import { at, defined, mapValues } from "../core/lists.js";
import type { Method } from "../core/method.js";
import { holdsFunction } from "../core/method.js";
import type { Warning } from "../core/model.js";
import type { Conditions, Profile } from "../core/profile.js";
import type { Outcome } from "../core/run.js";
import { withSpending } from "../core/spending.js";
import { canStop } from "../methods/compile.js";
import { withMethod } from "../methods/conditions.js";
import { checkShared, settingsOf, withTask } from "../methods/prepare.js";
import { fitCalibrator } from "../stats/calibrate.js";
import { answerSetCutoff, checkRate, type ErrorBound, fewestRows } from "../stats/guarantee.js";
import type { Metrics } from "../stats/level-metrics.js";
import type { Scored } from "../stats/levels.js";
import { metrics } from "../stats/metrics.js";
import { type CheckedStop, findStop } from "../stats/stop-rule.js";
import { chanceOfRight, fieldRows, sharedTask } from "./profile-parts.js";
import type { MethodRun } from "./run-labelled.js";
import { checkRows, prepareRow, runLabelled, sampleRows } from "./run-labelled.js";
import { describeScoring, type Finding, fitScoring } from "./scoring.js";
import { requireSome, type SearchResult } from "./searches.js";
import type { Tested } from "./tune-escalation.js";
import { afterEscalation, askDearer } from "./tune-escalation.js";
import { type PlanOptions, planTuning, withDearer } from "./tuning-plan.js";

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
  /** In US dollars. Null where a price is unknown. */
  cost: number | null;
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
  /** With `escalate`: the share of the test rows that the threshold escalates. */
  escalated?: number;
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

async function checkedPlan(labelled: readonly LabelledRow[], asGiven: TuneOptions) {
  const { escalate, ...given } = await withSpending(asGiven);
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
    if (!["choice", "boolean", "scale"].includes(at(types, 0)))
      throw inputError("Answer sets need questions with choices, of which one is right.");
  }
  if (escalate && (!bound || options.answerSets !== undefined))
    throw inputError(`To tune with ${option("escalate")}, give ${option("maxError")}, and no ${option("answerSets")}.`);
  const plan = await planTuning(rows, options);
  const { methods, searchRows, testRows } = plan;
  const { calls, cost } = await withDearer(plan, testRows, escalate, options);
  const sizes = { searchRows: searchRows.length, testRows: testRows.length };
  return { options, escalate, plan, rows, summary: defined({ methods, ...sizes, calls, cost, fewestRows: fewest }) };
}

/** One method on all the rows. If `auto` read them in two ways, whose scores don't compare, all are read the one way. */
async function runAlike(rows: LabelledRow[], method: Partial<Method>, options: PlanOptions): Promise<MethodRun> {
  const run = await runLabelled(rows, method, options);
  const isMixed = run.method.read === "stated" && run.conditions?.readers.some((reader) => reader !== "stated");
  return isMixed ? runLabelled(rows, run.method, options) : run;
}

async function searchStop(rows: LabelledRow[], best: Partial<Method>, options: PlanOptions) {
  const { question, method: planned } = prepareRow(at(rows, 0), { ...options, method: best });
  if (!canStop(question, planned) || planned.stop) return { method: best, stop: null };
  const { method, outcomes } = await runAlike(rows, best, options);
  const stop = (method.stop ? undefined : findStop(requireSome(outcomes))) ?? null;
  return { method: stop ? { ...method, stop: stop.rule } : method, stop };
}

/** Picks a method on some of the rows, then calibrates it and certifies a threshold on the others. */
export async function tune(labelled: readonly LabelledRow[], given: TuneOptions): Promise<Tuned> {
  const { options, escalate, plan, rows, summary } = await checkedPlan(labelled, given);
  options.onPlan?.(summary);
  const { best, ...search } = await plan.choose(plan.searchRows, options);
  const unchanged = { method: best, stop: undefined };
  const { method: chosen, stop } = options.stopEarly ? await searchStop(plan.searchRows, best, options) : unchanged;
  // Without labels there is nothing to test. A few rows are asked again only to learn their conditions.
  const isLabelled = plan.testRows.length > 0;
  const first = await runAlike(isLabelled ? plan.testRows : rows.slice(0, 3), chosen, options);
  const tested = escalate ? await askDearer(plan.testRows, first, escalate, options) : first;
  const outcomes = requireSome(tested.outcomes);

  const prepared = rows.map((row) => prepareRow(row, { ...options, method: tested.method }));
  // A profile holds its templates, so that it shows which prompts were certified.
  const method = { ...tested.method, templates: tested.method.templates ?? at(prepared, 0).plan.vary.templates };
  const pins = withMethod(tested.conditions as Conditions, method);
  const profile: Profile = { ...BARE, method, task: sharedTask(prepared.map(({ question }) => question)), pins };
  const searched = defined({ search: search.trials.length > 0 ? search : undefined, stop });
  const common = { ...searched, failedRows: tested.outcomes.length - outcomes.length, warnings: tested.warnings };
  if (!isLabelled) return { ...describeScoring([], profile), profile, ...common };
  Object.assign(profile, fitScoring(outcomes, boundOf(options), tested.scale === "rank"));
  const parts = escalate ? fitEscalation(profile, outcomes) : fitParts(profile, outcomes, options);
  return { ...describeScoring(outcomes, profile), profile, metrics: metrics(outcomes), ...parts, ...common };
}

/** Adds the fields' calibrators and thresholds to the profile, and its answer sets. */
function fitParts(profile: Profile, outcomes: Outcome[], options: TuneOptions): Pick<Tuned, "fields"> {
  const { answerSets: rate } = options;
  if (rate !== undefined)
    profile.answerSet = { rate, minProbability: answerSetCutoff(outcomes.map(chanceOfRight), rate) };
  const byField = Object.fromEntries(fieldRows(outcomes));
  if (Object.keys(byField).length === 0) return {};
  profile.fields = mapValues(byField, (scored) => fitScoring(scored, boundOf(options)));
  return { fields: mapValues(profile.fields, (scoring, kind) => describeScoring(byField[kind] ?? [], scoring)) };
}

/** Adds the dearer model's calibrator, fitted to the rows that it would really get. The metrics are the cascade's. */
function fitEscalation(profile: Profile, outcomes: Tested[]): Pick<Tuned, "metrics" | "escalated"> {
  const final = afterEscalation(outcomes, profile.guarantee?.rawThreshold ?? null);
  const escalated = final.filter((outcome) => outcome.escalated);
  profile.escalation = { calibrator: fitCalibrator(escalated) };
  return { metrics: metrics(final), escalated: escalated.length / final.length };
}
