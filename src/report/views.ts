import { fieldKind } from "../core/result.js";
import { replay, TEMPERATURES } from "../records/replay.js";
import type { GradedAnswer, Run } from "../records/run.js";
import { type Bin, equalCountBins, type Metrics } from "../stats/level-metrics.js";
import { type Scored, toLevels } from "../stats/levels.js";
import { meanMetrics, metrics, type RiskPoint, riskCoverage } from "../stats/metrics.js";
import { display } from "../util/json.js";
import { at, groupBy, maxBy, mean, range } from "../util/lists.js";
import { barring, type Candidate, type Stops, stopsOf, type Tally, tallyOf } from "./stops.js";
import {
  canReplay,
  ensembleSize,
  hasLabels,
  type MethodSummary,
  rowsToReplay,
  runsOf,
  type ScoredRow,
  type Summary,
} from "./summary.js";

/** The first few of a list, and how many there are in all. */
interface Some<T> {
  shown: T[];
  count: number;
}

export interface Entry {
  row: ScoredRow;
  outcome: GradedAnswer;
  /** With several seeds: in how many of them the row was like this. */
  times?: string;
}

/** What the page shows of one method, before any drawing. Its size doesn't grow with the rows. */
export interface MethodView {
  name: string;
  isRank: boolean;
  bins: Bin[];
  histogram: { from: number; verdict: "right" | "wrong"; share: number }[];
  curve: RiskPoint[];
  seeds: number;
  stops: Stops;
  overall: Tally;
  figures: MethodSummary;
  groups: Some<Tally & { name: string }> & { kind: string };
  /** With the first 1, 2, 3... variants. */
  sizes: (Metrics & { size: number; calls: number; ambiguity: number })[];
  temperatures: (Metrics & { temperature: number })[];
  hasClaims: boolean;
  /** The answers with a claim or a value that the source doesn't bear out, and the weakest of them. */
  weak: Some<Entry>;
  /** Where the list ends among equally confident mistakes, `tied` counts them all. */
  mistakes: Some<Entry> & { tied: number };
}

const CURVE_POINTS = 200;
const MOST_GROUPS = 100;
const MOST_MISTAKES = 10;

export function methodView(run: Run, rows: ScoredRow[], index: number, summary: Summary): MethodView {
  const method = at(run.methods, index);
  const runs = runsOf(rows, index);
  const outcomes = runs.flat();
  const figures = at(summary.methods, index);
  const answers = outcomes.filter(({ answer }) => answer !== null);
  const bins = answers.length > 0 ? equalCountBins(toLevels(answers)) : [];
  const curve = riskCoverage(outcomes);
  const sample = rowsToReplay(runs);
  const replayable = canReplay(method, sample);
  const isBarred = barring(run, method, outcomes);
  const candidate = (outcome: GradedAnswer, { confidence, correct }: Scored = outcome): Candidate => ({
    confidence,
    correct,
    isBarred: isBarred(outcome, confidence),
  });
  const candidates = outcomes.map((outcome) => candidate(outcome));
  const stops = stopsOf(method, candidates, figures.accepted?.threshold);
  const tally = (some: Candidate[]) => tallyOf(some, stops, runs.length);
  return {
    name: method.name,
    isRank: method.scale === "rank",
    bins: bins.map((bin) => ({ ...bin, count: Number((bin.count / runs.length).toFixed(1)) })),
    seeds: runs.length,
    stops,
    figures,
    histogram: histogram(answers),
    curve: curve.filter((_, position) => (curve.length - 1 - position) % Math.ceil(curve.length / CURVE_POINTS) === 0),
    overall: tally(candidates),
    groups: groupTallies(rows, index, candidate, tally),
    sizes: replayable ? bySize(sample) : [],
    temperatures: replayable ? byTemperature(sample) : [],
    hasClaims: Boolean(method.settings?.claims),
    weak: weakAnswers(rows, index),
    mistakes: mistakesOf(rows, index),
  };
}

function histogram(rows: Scored[]): MethodView["histogram"] {
  return [...groupBy(rows, ({ correct }) => correct)].flatMap(([correct, group]) =>
    [...groupBy(group, ({ confidence }) => Math.min(9, Math.floor(confidence * 10 + 1e-9)))].map(([tenth, inside]) => ({
      from: tenth / 10,
      verdict: correct ? ("right" as const) : ("wrong" as const),
      share: inside.length / group.length,
    })),
  );
}

/** The rows that pass a test in any seed, each with the outcome that measures highest. Those come first. */
function entriesWhere(
  rows: ScoredRow[],
  method: number,
  test: (outcome: GradedAnswer) => unknown,
  measure: (outcome: GradedAnswer) => number,
): Entry[] {
  const entries = rows.flatMap((row) => {
    const bySeed = at(row.outcomes, method);
    const found = bySeed.filter(test);
    const outcome = maxBy(found, measure);
    const times = bySeed.length > 1 ? `in ${found.length} of ${bySeed.length} seeds` : undefined;
    return outcome ? { row, outcome, times } : [];
  });
  return entries.sort((a, b) => measure(b.outcome) - measure(a.outcome));
}

function mistakesOf(rows: ScoredRow[], method: number): MethodView["mistakes"] {
  const isMistake = ({ correct, answer }: GradedAnswer) => !correct && answer !== null;
  const all = entriesWhere(rows, method, isMistake, ({ confidence }) => confidence);
  const shown = all.slice(0, MOST_MISTAKES);
  const tied = all.filter(({ outcome }) => outcome.confidence === shown.at(-1)?.outcome.confidence);
  const isCut = tied.at(-1) !== shown.at(-1);
  return { shown, count: all.length, tied: isCut ? tied.length : 0 };
}

function weakAnswers(rows: ScoredRow[], method: number): MethodView["weak"] {
  const isWeak = ({ checks }: GradedAnswer) => checks?.some(({ verdict }) => verdict !== "supported");
  const weak = entriesWhere(rows, method, isWeak, ({ confidence }) => -confidence);
  return { count: weak.length, shown: weak.slice(0, MOST_MISTAKES) };
}

/** By the user's column, else by field, else by right answer where those repeat as labels do. The worst come first. */
function groupTallies(
  rows: ScoredRow[],
  method: number,
  candidate: (outcome: GradedAnswer, field?: Scored) => Candidate,
  tally: (some: Candidate[]) => Tally,
): MethodView["groups"] {
  const entries = rows.flatMap((row) => at(row.outcomes, method).map((outcome) => ({ row, outcome })));
  const kind = rows.some(({ group }) => group !== undefined)
    ? "group"
    : entries.some(({ outcome }) => outcome.fields)
      ? "field"
      : "label";
  const named = entries.flatMap(({ row, outcome }): (Candidate & { name: string })[] => {
    if (kind === "field")
      return Object.entries(outcome.fields ?? {}).map(([path, field]) => ({
        ...candidate(outcome, field),
        name: fieldKind(path),
      }));
    const name = kind === "group" ? row.group || "(none)" : row.expected;
    return name === undefined ? [] : [{ ...candidate(outcome), name: display(name) }];
  });
  const groups = groupBy(named, ({ name }) => name);
  if (kind === "label" && !hasLabels(rows)) return { kind, shown: [], count: groups.size };
  const errorOf = (group: Scored[]) => mean(group.map(({ correct }) => +!correct));
  const ranked = [...groups]
    .map(([name, group]) => ({ name, group, error: errorOf(group) }))
    .sort((a, b) => b.error - a.error || b.group.length - a.group.length);
  const shown = ranked.slice(0, MOST_GROUPS).map(({ name, group }) => ({ name, ...tally(group) }));
  return { kind, shown, count: groups.size };
}

function bySize(runs: GradedAnswer[][]): MethodView["sizes"] {
  const outcomes = runs.flat();
  const sizes = range(ensembleSize(runs))
    .map((index) => index + 1)
    .filter((size, _, all) => size <= 16 || size === all.length);
  return sizes.map((size) => {
    const replayed = runs.map((all) => all.map((outcome) => replay(outcome, { to: size })));
    const unread = ({ variants = [] }: GradedAnswer) => Math.max(0, variants.length - size);
    return {
      ...meanMetrics(replayed.map(metrics)),
      size,
      calls: mean(outcomes.map((outcome) => (outcome.cost?.calls ?? 0) - unread(outcome))),
      ambiguity: mean(replayed.flat().map(({ ambiguity }) => ambiguity)),
    };
  });
}

function byTemperature(runs: GradedAnswer[][]): MethodView["temperatures"] {
  const isSoft = runs.flat().some(({ variants }) => variants?.[0]?.reading[0]?.logLikelihood !== undefined);
  return (isSoft ? TEMPERATURES : []).map((temperature) => ({
    ...meanMetrics(
      runs.map((all) => metrics(all.map((outcome) => replay(outcome, { softmaxTemperature: temperature })))),
    ),
    temperature,
  }));
}
