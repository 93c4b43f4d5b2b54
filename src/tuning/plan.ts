import { mapRoles } from "../calls/roles.js";
import { inputError, option } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import type { Method, MethodSpec } from "../core/method.js";
import type { Model } from "../core/model.js";
import { addCost } from "../core/price.js";
import { checkRows, type LabelledRunOptions, prepareRow, runLabelled } from "../jobs/run-labelled.js";
import { dryRunModel } from "../models/dry-run.js";
import { settingsOf } from "../rater/options.js";
import { toSettings } from "../rater/presets.js";
import { isTested } from "../records/test-rows.js";
import { at, maxBy, sum } from "../util/lists.js";
import { seededRandom, shuffled } from "../util/random.js";
import { entrantsFor, race, raceRounds } from "./race.js";
import { type Entrant, paperSearch, type SearchName, type SearchResult } from "./searches.js";

export interface PlanOptions extends LabelledRunOptions {
  /** The methods to choose among, in place of the default short list. */
  methods?: readonly MethodSpec[];
  /** One of the papers' searches, in place of the default one. */
  search?: SearchName;
  /** For a split of your own: the first this many rows choose the method, and the rest test it. */
  searchRows?: number;
  /** The papers' searches average over this many seeds. */
  runs?: number;
  /** The default search drops its dearest methods to fit. */
  maxCalls?: number;
}

/** An estimate, apart from a judge's calls, and before the cache. */
type Expense = { calls: number; cost: number | null };

/** How the method will be chosen, and what that and its test will cost. */
interface Choosing extends Expense {
  /** This many rows from the start choose the method, and the rest test it. */
  cut: number;
  methods: string[];
  choose(rows: LabelledRow[], options: LabelledRunOptions): Promise<SearchResult>;
}

type Settings = Partial<Method>;

const ROWS_TO_ESTIMATE = 40;
/** The default search keeps most rows for the guarantee, which needs them more. */
const SEARCH_SHARE = 0.3;
const MOST_SEARCH_ROWS = 300;

/** What one row takes on average, by a dry run. */
async function perRow(
  rows: LabelledRow[],
  settings: Settings,
  options: LabelledRunOptions,
  dear?: Model,
): Promise<Expense> {
  const unlabelled = rows.slice(0, ROWS_TO_ESTIMATE).map((row) => ({ ...row, expected: undefined }));
  const models = mapRoles(options, (model) => dryRunModel(model));
  const dry = { ...options, ...models, judge: () => false, rewriter: undefined, onRow: undefined };
  const costs = (await runLabelled(unlabelled, settings, dry, dear && dryRunModel(dear))).outcomes.map((one) =>
    isTested(one) ? one.cost : undefined,
  );
  return total(
    costs.map((one) => [1 / costs.length, { calls: one?.calls ?? 0, cost: one ? (one.dollars ?? null) : 0 }]),
  );
}

/** The sum of several expenses, each taken so many times. */
function total(parts: [times: number, expense: Expense][]): Expense {
  return {
    calls: sum(parts.map(([times, { calls }]) => times * calls)),
    cost: parts.reduce<number | null>((all, [times, { cost }]) => addCost(all, cost === null ? null : times * cost), 0),
  };
}

/** The plan's expense, with `repeats` more rows at its usual cost, and a call to the dearer model for each test row. */
export async function wholeExpense(plan: TuningPlan, repeats: number, dear: Model | undefined, options: PlanOptions) {
  const { searchRows, testRows } = plan;
  const each = dear ? await perRow(testRows, settingsOf(options), options, dear) : { calls: 0, cost: 0 };
  return roundedUp(
    total([
      [1 + repeats / (searchRows.length + testRows.length), plan],
      [testRows.length + repeats, each],
    ]),
  );
}

function roundedUp({ calls, cost }: Expense): Expense {
  return { calls: Math.ceil(calls - 1e-6), cost };
}

export type TuningPlan = Choosing & { searchRows: LabelledRow[]; testRows: LabelledRow[] };

export async function planTuning(given: LabelledRow[], options: PlanOptions): Promise<TuningPlan> {
  const { searchRows, seed = 0 } = options;
  if (searchRows !== undefined && !(Number.isInteger(searchRows) && searchRows > 0 && searchRows < given.length))
    throw inputError(`searchRows must leave rows on both sides: from 1 to ${given.length - 1}.`);
  const rows = searchRows === undefined ? shuffled(seededRandom("split", seed), given) : given;
  const named = options.methods?.map(toSettings) ?? [];
  const base = { ...settingsOf(options), ...(named.length === 1 && named[0]) };
  if (options.search && named.length > 1) throw inputError(`${option("search")} takes one method.`);
  const plan = await (options.search
    ? paperPlan(rows, options.search, base, options)
    : base.name && named.length < 2
      ? fixedPlan(rows, base, options)
      : racePlan(rows, base, options));
  return { ...plan, searchRows: rows.slice(0, plan.cut), testRows: rows.slice(plan.cut), ...roundedUp(plan) };
}

function searchSize(rows: LabelledRow[], { searchRows }: PlanOptions): number {
  return searchRows ?? Math.min(MOST_SEARCH_ROWS, Math.ceil(rows.length * SEARCH_SHARE));
}

async function fixedPlan(rows: LabelledRow[], best: Settings, options: PlanOptions): Promise<Choosing> {
  const expense = total([[rows.length, await perRow(rows, best, options)]]);
  const cut = options.searchRows ?? 0;
  return { cut, methods: [best.name ?? "auto"], ...expense, choose: async () => ({ best, criterion: "", trials: [] }) };
}

async function paperPlan(
  rows: LabelledRow[],
  name: SearchName,
  base: Settings,
  options: PlanOptions,
): Promise<Choosing> {
  const search = paperSearch(name, base);
  const isLabelled = rows.every(({ expected, isSkipped }) => expected !== undefined || isSkipped);
  const cut = isLabelled ? (options.searchRows ?? Math.ceil(rows.length / 2)) : rows.length;
  const each = new Map<object, Expense>();
  for (const settings of new Set(search.tries)) each.set(settings, await perRow(rows, settings, options));
  const dearest = maxBy(each.values(), ({ calls }) => calls) as Expense;
  const expense = total([
    ...search.tries.map((settings): [number, Expense] => [cut * (options.runs ?? 1), each.get(settings) ?? dearest]),
    [rows.length - cut, dearest],
  ]);
  return { cut, methods: [at(search.tries, 0).name ?? name], ...expense, choose: search.run };
}

async function racePlan(rows: LabelledRow[], base: Settings, options: PlanOptions): Promise<Choosing> {
  const { type } = prepareRow(at(rows, 0), options).question;
  const { maxCalls = Infinity } = options;
  const cut = searchSize(rows, options);
  let entrants: (Entrant & Expense)[] = [];
  const named = options.methods?.map((spec) => ({ ...base, name: "auto", ...toSettings(spec) }));
  for (const settings of named ?? []) checkRows(rows, { ...options, method: settings });
  const listed = named?.map((settings) => ({ name: settings.name, settings }));
  for (const entrant of listed?.length ? listed : entrantsFor(type, base, Boolean(options.panel?.length)))
    entrants.push({ ...entrant, ...(await perRow(rows, entrant.settings, options)) });
  while (entrants.length > 1 && cut < rows.length) {
    // At worst, the dearest methods are the ones that stay in.
    const byCalls = entrants.toSorted((a, b) => b.calls - a.calls);
    const searching = raceRounds(entrants.length, cut).flatMap((round, index, rounds) =>
      byCalls
        .slice(0, round.entrants)
        .map((one): [number, Expense] => [round.rows - (rounds[index - 1]?.rows ?? 0), one]),
    );
    const expense = roundedUp(total([...searching, [rows.length - cut, at(byCalls, 0)]]));
    const field = entrants.map(({ name, settings }) => ({ name, settings }));
    if (expense.calls <= maxCalls)
      return {
        cut,
        methods: field.map(({ name }) => name),
        ...expense,
        choose: (some, inner) => race(field, some, inner),
      };
    const dearest = maxBy(entrants.toReversed(), ({ calls }) => Math.round(calls * 1e6));
    entrants = entrants.filter((entrant) => entrant !== dearest);
  }
  const { calls } = roundedUp(total([[rows.length, at(entrants, 0)]]));
  if (calls > maxCalls) {
    throw inputError(
      `Even the cheapest method takes about ${calls} calls on these rows. Raise ${option("maxCalls")}, or use fewer rows with ${option("limit")}.`,
    );
  }
  return fixedPlan(rows, at(entrants, 0).settings, options);
}
