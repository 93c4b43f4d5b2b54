import { display } from "../core/json.js";
import { at, groupBy, mean, range } from "../core/lists.js";
import { fieldKind } from "../core/result.js";
import { replay, TEMPERATURES } from "../records/replay.js";
import type { GradedAnswer, Run } from "../records/run.js";
import { type Bin, equalCountBins, type Metrics } from "../stats/level-metrics.js";
import { type Scored, toLevels } from "../stats/levels.js";
import { meanMetrics, metrics, type RiskPoint, riskCoverage } from "../stats/metrics.js";
import { canReplay, ensembleSize, rowsToReplay, runsOf, type ScoredRow } from "./summary.js";

/** For each of the slider's thresholds: how many rows pass, and how many of those are wrong, as a mean over the seeds. */
export interface Tally {
  name: string;
  count: number;
  passed: number[];
  wrong: number[];
}

/** What the page shows of one method, before any drawing. Its size doesn't grow with the rows. */
export interface MethodView {
  name: string;
  isRank: boolean;
  bins: Bin[];
  histogram: { from: number; verdict: "right" | "wrong"; share: number }[];
  curve: RiskPoint[];
  /** The confidences that occur, lowest first, or an even choice of them. */
  thresholds: number[];
  overall: Tally;
  /** The commonest pairs of a right label and the wrong one that was given for it. */
  confusions: { expected: string; answer: string; count: number }[];
  unanswered: number;
  groups: { kind: string; shown: Tally[]; count: number };
  /** With the first 1, 2, 3... variants. */
  sizes: (Metrics & { size: number; calls: number; ambiguity: number })[];
  temperatures: (Metrics & { temperature: number })[];
  hasClaims: boolean;
  /** The answers with a claim or a value that the source doesn't bear out, and the weakest of them. */
  weak: { count: number; shown: MethodView["mistakes"] };
  mistakes: { row: ScoredRow; outcome: GradedAnswer }[];
}

const MOST_STEPS = 200;
const MOST_CONFUSIONS = 10;
const CURVE_POINTS = 200;
const MOST_GROUPS = 100;
const MOST_MISTAKES = 10;

export function methodView(run: Run, rows: ScoredRow[], index: number): MethodView {
  const method = at(run.methods, index);
  const runs = runsOf(rows, index);
  const outcomes = runs.flat();
  const curve = riskCoverage(outcomes);
  const sample = rowsToReplay(runs);
  const replayable = canReplay(method, sample);
  const levels = toLevels(outcomes).map(({ confidence }) => confidence);
  const steps = Math.min(levels.length, MOST_STEPS);
  const thresholds = range(steps).map((step) =>
    at(levels, Math.round((step * (levels.length - 1)) / Math.max(1, steps - 1))),
  );
  const tally = (name: string, some: Scored[]) => tallyOf(name, some, thresholds, runs.length);
  const groups = groupTallies(rows, index, tally);
  const firstSeed = rows.map((row, position) => ({ row, outcome: at(at(runs, 0), position) }));
  return {
    name: method.name,
    isRank: method.scale === "rank",
    bins: equalCountBins(toLevels(outcomes)).map((bin) => ({ ...bin, count: Math.round(bin.count / runs.length) })),
    thresholds,
    confusions: confusionsOf(firstSeed),
    unanswered: firstSeed.filter(({ outcome }) => outcome.answer === null).length,
    histogram: histogram(outcomes),
    curve: curve.filter((_, position) => (curve.length - 1 - position) % Math.ceil(curve.length / CURVE_POINTS) === 0),
    overall: tally("all", outcomes),
    groups,
    sizes: replayable ? bySize(sample) : [],
    temperatures: replayable ? byTemperature(sample) : [],
    hasClaims: Boolean(method.settings?.claims),
    weak: weakAnswers(firstSeed),
    mistakes: firstSeed
      .filter(({ outcome }) => !outcome.correct && outcome.answer !== null)
      .sort((a, b) => b.outcome.confidence - a.outcome.confidence)
      .slice(0, MOST_MISTAKES),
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

function tallyOf(name: string, rows: Scored[], thresholds: number[], seeds: number): Tally {
  const curve = riskCoverage(rows).reverse();
  let next = 0;
  const points = thresholds.map((threshold) => {
    while ((curve[next]?.threshold ?? Infinity) < threshold) next++;
    return curve[next] ?? { accepted: 0, wrong: 0 };
  });
  const perSeed = (count: number) => Number((count / seeds).toFixed(1));
  return {
    name,
    count: perSeed(rows.length),
    passed: points.map(({ accepted }) => perSeed(accepted)),
    wrong: points.map(({ wrong }) => perSeed(wrong)),
  };
}

/** Only where right answers repeat, as labels do. */
function weakAnswers(entries: MethodView["mistakes"]): MethodView["weak"] {
  const weak = entries.filter(({ outcome }) => outcome.checks?.some(({ verdict }) => verdict !== "supported"));
  return {
    count: weak.length,
    shown: weak.sort((a, b) => a.outcome.confidence - b.outcome.confidence).slice(0, MOST_MISTAKES),
  };
}

function confusionsOf(entries: MethodView["mistakes"]): MethodView["confusions"] {
  const labelled = entries.filter(
    ({ row, outcome }) => row.expected !== undefined && outcome.answer != null && !outcome.fields,
  );
  if (new Set(labelled.map(({ row }) => display(row.expected))).size > labelled.length * 0.7) return [];
  const pairs = labelled
    .filter(({ outcome }) => !outcome.correct)
    .map(({ row, outcome }) => ({ expected: display(row.expected), answer: display(outcome.answer) }));
  return [...groupBy(pairs, (pair) => JSON.stringify(pair)).values()]
    .map((alike) => ({ ...at(alike, 0), count: alike.length }))
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_CONFUSIONS);
}

/** By the user's column, else by field, else by right answer where those repeat as labels do. The worst come first. */
function groupTallies(
  rows: ScoredRow[],
  method: number,
  tally: (name: string, some: Scored[]) => Tally,
): MethodView["groups"] {
  const entries = rows.flatMap((row) => at(row.outcomes, method).map((outcome) => ({ row, outcome })));
  const kind = rows.some(({ group }) => group !== undefined)
    ? "group"
    : entries.some(({ outcome }) => outcome.fields)
      ? "field"
      : "label";
  const named = entries.flatMap(({ row, outcome }): (Scored & { name: string })[] => {
    if (kind === "field")
      return Object.entries(outcome.fields ?? {}).map(([path, field]) => ({
        ...field,
        name: fieldKind(path),
      }));
    const name = kind === "group" ? row.group || "(none)" : row.expected;
    return name === undefined
      ? []
      : [{ confidence: outcome.confidence, correct: outcome.correct, name: display(name) }];
  });
  const groups = groupBy(named, ({ name }) => name);
  if (kind === "label" && groups.size > rows.length * 0.7) return { kind, shown: [], count: 0 };
  const errorOf = (group: Scored[]) => mean(group.map(({ correct }) => +!correct));
  const ranked = [...groups]
    .map(([name, group]) => ({ name, group, error: errorOf(group) }))
    .sort((a, b) => b.error - a.error || b.group.length - a.group.length);
  return { kind, shown: ranked.slice(0, MOST_GROUPS).map(({ name, group }) => tally(name, group)), count: groups.size };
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
