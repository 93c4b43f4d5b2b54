import { inputError, option } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import { at, maxBy, mean, sum } from "../core/lists.js";
import type { Method } from "../core/method.js";
import { seededRandom, shuffled } from "../core/random.js";
import { toModel } from "../core/to-model.js";
import { settingsOf } from "../methods/prepare.js";
import { dryRunModel } from "../models/dry-run.js";
import { entrantsFor, race, raceRounds } from "./race.js";
import { type LabelledRunOptions, prepareRow, runLabelled, succeeded } from "./run-labelled.js";
import type { Entrant } from "./searches.js";
import { paperSearch, type SearchName, type SearchResult } from "./searches.js";

export interface PlanOptions extends LabelledRunOptions {
  /** One of the papers' searches, in place of the default one. */
  search?: SearchName;
  /** For a split of your own: the first this many rows choose the method, and the rest test it. */
  searchRows?: number;
  /** The papers' searches average over this many seeds. */
  runs?: number;
  /** The default search drops its dearest methods to fit. */
  maxCalls?: number;
  /** Also look for a rule that leaves variants unread where the first few are sure, at no cost in quality. */
  stopEarly?: boolean;
}

/** How the method will be chosen, and what that and its test will cost. */
interface Choosing {
  /** This many rows from the start choose the method, and the rest test it. */
  cut: number;
  methods: string[];
  /** At most, apart from a judge's calls, and before the cache. */
  calls: number;
  choose(rows: LabelledRow[], options: LabelledRunOptions): Promise<SearchResult>;
}

type Settings = Partial<Method>;

const ROWS_TO_ESTIMATE = 40;
/** The default search keeps most rows for the guarantee, which needs them more. */
const SEARCH_SHARE = 0.3;
const MOST_SEARCH_ROWS = 300;

async function callsPerRow(rows: LabelledRow[], settings: Settings, options: LabelledRunOptions): Promise<number> {
  const model = dryRunModel(toModel(options.model));
  const unlabelled = rows.slice(0, ROWS_TO_ESTIMATE).map((row) => ({ ...row, expected: undefined }));
  const dry = { ...options, model, judge: () => false, rewriter: undefined, onRow: undefined };
  const { outcomes } = await runLabelled(unlabelled, settings, dry);
  return mean(outcomes.map((outcome) => (succeeded(outcome) ? (outcome.cost?.calls ?? 0) : 0)));
}

export async function planTuning(given: LabelledRow[], options: PlanOptions) {
  const { searchRows, seed = 0 } = options;
  if (searchRows !== undefined && !(Number.isInteger(searchRows) && searchRows > 0 && searchRows < given.length))
    throw inputError(`searchRows must leave rows on both sides: from 1 to ${given.length - 1}.`);
  const rows = searchRows === undefined ? shuffled(seededRandom("split", seed), given) : given;
  const base = settingsOf(options);
  const plan = await (options.search
    ? paperPlan(rows, options.search, base, options)
    : base.name
      ? fixedPlan(rows, base, options)
      : racePlan(rows, base, options));
  return { ...plan, searchRows: rows.slice(0, plan.cut), testRows: rows.slice(plan.cut), calls: Math.ceil(plan.calls) };
}

function searchSize(rows: LabelledRow[], { searchRows }: PlanOptions): number {
  return searchRows ?? Math.min(MOST_SEARCH_ROWS, Math.ceil(rows.length * SEARCH_SHARE));
}

async function fixedPlan(rows: LabelledRow[], best: Settings, options: PlanOptions): Promise<Choosing> {
  const calls = rows.length * (await callsPerRow(rows, best, options));
  const cut = options.stopEarly || options.searchRows ? searchSize(rows, options) : 0;
  return { cut, methods: [best.name ?? "auto"], calls, choose: async () => ({ best, criterion: "", trials: [] }) };
}

async function paperPlan(
  rows: LabelledRow[],
  name: SearchName,
  base: Settings,
  options: PlanOptions,
): Promise<Choosing> {
  const search = paperSearch(name, base);
  const isLabelled = rows.every(({ expected }) => expected !== undefined);
  const cut = isLabelled ? (options.searchRows ?? Math.ceil(rows.length / 2)) : rows.length;
  const costs = new Map<object, number>();
  for (const settings of new Set(search.tries)) costs.set(settings, await callsPerRow(rows, settings, options));
  const searchCalls = sum(search.tries.map((settings) => costs.get(settings) ?? 0)) * cut * (options.runs ?? 1);
  const calls = searchCalls + Math.max(...costs.values()) * (rows.length - (options.stopEarly ? 0 : cut));
  return { cut, methods: [at(search.tries, 0).name ?? name], calls, choose: search.run };
}

async function racePlan(rows: LabelledRow[], base: Settings, options: PlanOptions): Promise<Choosing> {
  const { type } = prepareRow(at(rows, 0), options).question;
  const cut = searchSize(rows, options);
  let entrants: (Entrant & { cost: number })[] = [];
  for (const entrant of entrantsFor(type, base))
    entrants.push({ ...entrant, cost: await callsPerRow(rows, entrant.settings, options) });
  while (entrants.length > 1 && cut < rows.length) {
    // At worst, the dearest methods are the ones that stay in.
    const costs = entrants.map(({ cost }) => cost).sort((a, b) => b - a);
    const rounds = raceRounds(entrants.length, cut);
    const searchCalls = sum(
      rounds.map((round, index) => sum(costs.slice(0, round.entrants)) * (round.rows - (rounds[index - 1]?.rows ?? 0))),
    );
    const calls = searchCalls + at(costs, 0) * (rows.length - (options.stopEarly ? 0 : cut));
    const field = entrants;
    if (calls <= (options.maxCalls ?? Infinity))
      return { cut, methods: field.map(({ name }) => name), calls, choose: (some, inner) => race(field, some, inner) };
    const dearest = maxBy(field.toReversed(), ({ cost }) => cost);
    entrants = field.filter((entrant) => entrant !== dearest);
  }
  const { settings, cost } = at(entrants, 0);
  if (cost * rows.length > (options.maxCalls ?? Infinity)) {
    throw inputError(
      `Even the cheapest method takes about ${Math.ceil(cost * rows.length)} calls on these rows. Raise ${option("maxCalls")}, or use fewer rows with ${option("limit")}.`,
    );
  }
  return fixedPlan(rows, settings, options);
}
