import { mapRoles } from "../calls/roles.js";
import { inputError, option } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import { holdsFunction, type Method } from "../core/method.js";
import { UNASKED } from "../core/result.js";
import { checkRows, type MethodRun, prepareRow, raterFor, runLabelled } from "../jobs/run-labelled.js";
import { isSameModel } from "../profiles/conditions.js";
import type { Conditions } from "../profiles/format.js";
import { questionIn, withRow } from "../questions/row.js";
import { systemMessages } from "../questions/system.js";
import { sharedTask, taskOf, withTaskAsOptions } from "../questions/task.js";
import { setupOf } from "../rater/conditions.js";
import { settingsOf, withBudget } from "../rater/options.js";
import { sampleRows } from "../records/draw.js";
import { labelledRows, type OrReviewed, type ScoredRow, scoredRows } from "../records/labelled-rows.js";
import { rankableOf } from "../records/ranked-rows.js";
import { questionPrint } from "../records/repeats.js";
import { pinPrompts } from "../records/system-prompts.js";
import type { TestRow } from "../records/test-rows.js";
import { checkRate, type ErrorBound, fewestRows } from "../stats/guarantee.js";
import { at, defined } from "../util/lists.js";
import { withSecondAnswers } from "./escalation.js";
import { boundOf, fitScores, profileFor, signed, type Tuned } from "./fit-profile.js";
import { fitRankedProfile } from "./fit-ranking.js";
import { type PlanOptions, planTuning, wholeExpense } from "./plan.js";
import { separateRows, withRepeats } from "./repeated-rows.js";
import { describeScoring } from "./scoring.js";
import { requireSome } from "./searches.js";

export interface TuneOptions extends PlanOptions, Partial<ErrorBound> {
  /** For choices: also make answer sets that hold the right answer at this rate. */
  answerSets?: number;
  /** The key of the rows that names what they share, such as a document or a customer. Each such group counts once. */
  groupBy?: string;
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

/** Calibrates and certifies scores that came from anywhere. The threshold is on their own scale. */
export function tuneScores(given: readonly ScoredRow[], options: Partial<ErrorBound> = {}): Tuned {
  const { rows, warnings } = scoredRows(given);
  return signed({ ...fitScores(rows, options), warnings }, rows);
}

/** What `tune` would do and spend. It calls nothing. */
export async function planTune(labelled: readonly OrReviewed<LabelledRow>[], options: TuneOptions): Promise<TunePlan> {
  return (await checkedPlan(labelled, options)).summary;
}

async function checkedPlan(labelled: readonly OrReviewed<LabelledRow>[], asGiven: TuneOptions) {
  const settled = await withBudget(asGiven);
  const { escalate, ...roles } = mapRoles(settled);
  const given = { ...settled, ...roles, escalate: undefined };
  const similar = given.similar ?? given.profile?.similar !== undefined;
  if (similar && escalate) throw inputError(`Tune with ${option("similar")} or with ${option("escalate")}, not both.`);
  // Similar rows take the place of variants, so no method is searched for unless the user asks for that.
  const isSettled = (similar && !given.search && !given.methods) || !given.model;
  // From here on the method is whole, so that neither an old profile nor a threshold can change a raw score.
  const options = {
    ...withTaskAsOptions(given, given.profile),
    similar,
    method: { ...(isSettled && { name: "auto" }), ...settingsOf(given) },
    n: undefined,
    template: undefined,
    threshold: undefined,
    profile: undefined,
  };
  const bound = boundOf(options);
  const fewest = bound && fewestRows(bound);
  const counting = labelledRows(labelled);
  const sampled = sampleRows(counting.rows, options);
  checkWhoAnswered(sampled, given.profile?.pins, roles.model?.id);
  const { rows, repeatsOf, warnings: aboutRows } = separateRows(sampled, options);
  if (options.searchRows !== undefined && rows.length < sampled.length) {
    const searching = new Set(sampled.slice(0, options.searchRows));
    options.searchRows = rows.filter((row) => searching.has(row)).length;
  }
  raterFor(options).check();
  if (rows.length < 2)
    throw inputError("Tuning takes more than one row, and repeats of a question or of a group count as one.");
  const hasKeys = rows.some(({ expected }) => expected !== undefined);
  checkRows(sampled, options, options.search !== "ensemble" || bound !== undefined || hasKeys);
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
  const test = withRepeats(plan, repeatsOf, options.seed);
  const { calls, cost } = await wholeExpense(plan, test.toAsk.length - testRows.length, escalate, options);
  const sizes = { searchRows: searchRows.length, testRows: testRows.length };
  return {
    options,
    escalate,
    plan,
    test,
    rows: sampled,
    aboutRows: [...counting.warnings, ...aboutRows],
    summary: defined({ methods, ...sizes, calls, cost, fewestRows: fewest }),
  };
}

/** Given answers are the replies of the model that they were made with. Rated by another, they certify nothing of its own. */
export function checkWhoAnswered(rows: LabelledRow[], earlier: Conditions | null | undefined, id = UNASKED): void {
  if (earlier?.answers !== "given" || rows.every(({ answer }) => answer === undefined)) return;
  if (isSameModel(earlier.model, id)) return;
  throw inputError(
    `The given answers go with ${earlier.model}, so they would certify nothing about the replies of ${id}. Tune on that model's own replies, in a file without scores and with no ${option("profile")}.`,
  );
}

/** One method on all the rows. If `auto` read them in two ways, whose scores don't compare, all are read the one way. */
async function runAlike(rows: LabelledRow[], method: Partial<Method>, options: PlanOptions): Promise<MethodRun> {
  const run = await runLabelled(rows, method, options);
  const isMixed = run.method.read === "stated" && run.conditions?.readers.some((reader) => reader !== "stated");
  return isMixed ? runLabelled(rows, run.method, options) : run;
}

/** Picks a method on some of the rows, then calibrates it and certifies a threshold on the others. */
export async function tune(labelled: readonly OrReviewed<LabelledRow>[], given: TuneOptions): Promise<Tuned> {
  const { options, escalate, plan, test, rows, aboutRows, summary } = await checkedPlan(labelled, given);
  options.onPlan?.(summary);
  const { best, outcomes: searchOutcomes = [], ...search } = await plan.choose(plan.searchRows, options);
  // Without labels there is nothing to test. A few rows are asked again only to learn their conditions.
  const isLabelled = plan.testRows.length > 0;
  const first = await runAlike(isLabelled ? test.toAsk : rows.slice(0, 3), best, options);
  const tested = escalate ? await withSecondAnswers(test.toAsk, first, escalate, options) : first;
  requireSome(tested.outcomes);

  const rater = raterFor({ ...options, method: tested.method });
  const questions = rows.map((row) => rater.prepare(row).question);
  const task = questions.map(taskOf).reduce(sharedTask);
  const prompts = questions.map(({ history }) => ({ system: systemMessages(history) }));
  const ran = { ...rater.prepare(at(rows, 0)), method: tested.method };
  const { setup, warnings: aboutPrompts } = pinPrompts(
    { ...setupOf(ran, tested.conditions as Conditions), task },
    prompts,
  );
  const searched = search.trials.length > 0 && { search };
  const warnings = [...aboutRows, ...aboutPrompts, ...tested.warnings];
  const profile = profileFor(setup);
  if (!isLabelled) return { ...describeScoring([], profile), profile, failedRows: 0, warnings, ...searched };
  const prints = rows.map((row) => questionPrint(rater.prepare(row).input));
  const rankables = (some: LabelledRow[], outcomes: TestRow[]) =>
    outcomes.map((outcome, row) => rankableOf(outcome, withRow(questionIn(options), at(some, row)), setup));
  const spent = rankables(plan.searchRows, searchOutcomes);
  const measured = { setup, rows: test.spread(rankables(test.toAsk, tested.outcomes)), spent, prints, warnings };
  return { ...signed(await fitRankedProfile(measured, options), rows), ...searched };
}
