import { display } from "../core/json.js";
import { at, groupBy, mean, range } from "../core/lists.js";
import { fieldKind } from "../core/result.js";
import type { Outcome, Run } from "../core/run.js";
import { type Bin, equalCountBins, type Metrics } from "../stats/level-metrics.js";
import { type Scored, toLevels } from "../stats/levels.js";
import { meanMetrics, metrics, type RiskPoint, riskCoverage } from "../stats/metrics.js";
import { replay, TEMPERATURES } from "../stats/replay.js";
import { canReplay, ensembleSize, rowsToReplay, runsOf, type ScoredRow } from "./summary.js";

/** For each threshold 0, 0.01 ... 1: how many answers pass, and how many of those are wrong. */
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
  overall: Tally;
  groups: { kind: string; shown: Tally[]; count: number; holdsFreeText?: boolean };
  /** With the first 1, 2, 3... variants. */
  sizes: (Metrics & { size: number; calls: number; ambiguity: number })[];
  temperatures: (Metrics & { temperature: number })[];
  mistakes: { row: ScoredRow; outcome: Outcome }[];
}

const STEPS = 100;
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
  const groups = groupTallies(rows, index);
  const firstSeed = rows.map((row, position) => ({ row, outcome: at(at(runs, 0), position) }));
  return {
    name: method.name,
    isRank: method.scale === "rank",
    bins: equalCountBins(toLevels(outcomes)),
    histogram: histogram(outcomes),
    curve: curve.filter((_, position) => (curve.length - 1 - position) % Math.ceil(curve.length / CURVE_POINTS) === 0),
    overall: tally("all", outcomes),
    groups: { ...groups, holdsFreeText: groups.kind === "label" && run.grading !== "choice" },
    sizes: replayable ? bySize(sample) : [],
    temperatures: replayable ? byTemperature(sample) : [],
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

function tally(name: string, rows: Scored[]): Tally {
  const [passed, wrong] = [new Array<number>(STEPS + 1).fill(0), new Array<number>(STEPS + 1).fill(0)];
  for (const { confidence, correct } of rows) {
    const step = Math.floor(confidence * STEPS + 1e-9);
    passed[step] = at(passed, step) + 1;
    if (!correct) wrong[step] = at(wrong, step) + 1;
  }
  for (let step = STEPS - 1; step >= 0; step--) {
    passed[step] = at(passed, step) + at(passed, step + 1);
    wrong[step] = at(wrong, step) + at(wrong, step + 1);
  }
  return { name, count: rows.length, passed, wrong };
}

/** By the user's column, else by field, else by right answer where those repeat as labels do. The worst come first. */
function groupTallies(rows: ScoredRow[], method: number): MethodView["groups"] {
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

function bySize(runs: Outcome[][]): MethodView["sizes"] {
  const outcomes = runs.flat();
  const sizes = range(ensembleSize(runs))
    .map((index) => index + 1)
    .filter((size, _, all) => size <= 16 || size === all.length);
  return sizes.map((size) => {
    const replayed = runs.map((all) => all.map((outcome) => replay(outcome, { to: size })));
    const unread = ({ variants = [] }: Outcome) => Math.max(0, variants.length - size);
    return {
      ...meanMetrics(replayed.map(metrics)),
      size,
      calls: mean(outcomes.map((outcome) => (outcome.cost?.calls ?? 0) - unread(outcome))),
      ambiguity: mean(replayed.flat().map(({ ambiguity }) => ambiguity)),
    };
  });
}

function byTemperature(runs: Outcome[][]): MethodView["temperatures"] {
  const isSoft = runs.flat().some(({ variants }) => variants?.[0]?.reading[0]?.logLikelihood !== undefined);
  return (isSoft ? TEMPERATURES : []).map((temperature) => ({
    ...meanMetrics(
      runs.map((all) => metrics(all.map((outcome) => replay(outcome, { softmaxTemperature: temperature })))),
    ),
    temperature,
  }));
}
