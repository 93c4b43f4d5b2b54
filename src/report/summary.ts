import { failedCall } from "../core/errors.js";
import { addCost } from "../core/price.js";
import { replay } from "../records/replay.js";
import type { GradedAnswer, Run } from "../records/run.js";
import { type Correction, commonestCorrections } from "../review/corrections.js";
import { type BoundVerdict, testBothWays } from "../stats/audit.js";
import { bootstrap, type Intervals } from "../stats/bootstrap.js";
import type { Metrics } from "../stats/level-metrics.js";
import { accuracy, meanMetrics, metrics } from "../stats/metrics.js";
import { display } from "../util/json.js";
import { at, groupBy, mean, range } from "../util/lists.js";
import { compareAnswers, figuresOf, NOT_FOR_RANKS, type ShownMetrics } from "./comparison.js";
import { type Contender, type Facts, findingOf } from "./finding.js";
import { withoutNames } from "./redact.js";
import { thresholdOf } from "./stops.js";

export interface MethodSummary extends Contender {
  scale: string;
  /** This method less the first on all the rows, with paired intervals. Absent for the first. */
  difference?: Intervals;
  /** Rows without an answer flatter AUROC, so the figures without them are given too. */
  answeredOnly?: ShownMetrics;
  /** The mean of the single variants' own metrics: the CAPE paper's BASE. */
  members?: Metrics;
  ambiguity?: number;
  tokens?: number;
  /** The share of the rows that a dearer model answered. */
  escalated?: number;
  /** With a threshold or a profile: the share accepted, and the share of those that is wrong. */
  accepted?: {
    /** As it was given, or else the roundest one that makes these decisions, if any does. */
    threshold?: number;
    coverage: number;
    error: number | null;
    certified: boolean;
    maxError?: number;
    certainty?: number;
    verdict?: BoundVerdict;
  };
  /** Where the rows have a `group`: the same for each, the least accurate first. */
  groups?: ({ name: string; rows: number; accuracy: number } & Pick<MethodSummary, "accepted">)[];
  /** The commonest wrong labels, with the right one for each. A row counts once, in however many seeds it was wrong. */
  corrections?: Correction[];
}

export interface Summary extends Facts {
  finding: string;
  methods: MethodSummary[];
}

export interface SummaryOptions {
  /** Leaves out everything that comes from a row. Groups are numbered in place of their names. */
  redact?: boolean;
  /** The run with the labels that were not drawn at random too. They measure nothing, but they show what was corrected. */
  labelled?: Run;
}

export type ScoredRow = Omit<Run["rows"][number], "outcomes"> & { outcomes: GradedAnswer[][] };

const MOST_REPLAYED = 5000;
const MOST_LABELS = 100;

/** The rows that no method failed on, so that all are compared on the same ones. */
export function scoredRows(run: Run): ScoredRow[] {
  const rows = run.rows.filter(({ outcomes }) =>
    outcomes.every((bySeed) => bySeed.every((outcome) => !("error" in outcome))),
  );
  if (rows.length > 0) return rows as ScoredRow[];
  const failure = run.rows.flatMap(({ outcomes }) => outcomes.flat()).find((outcome) => "error" in outcome);
  throw failedCall(`No row was scored by every method. The first failure: ${failure?.error ?? "there are no rows."}`);
}

/** One method's outcomes, once for each seed. */
export function runsOf(rows: ScoredRow[], method: number): GradedAnswer[][] {
  return range(at(at(rows, 0).outcomes, method).length).map((seed) =>
    rows.map(({ outcomes }) => at(at(outcomes, method), seed)),
  );
}

/** Whether the saved readings alone give the method's score, so that parts of them can be pooled again. */
export function canReplay({ settings, scale }: Run["methods"][number], runs: GradedAnswer[][]): boolean {
  return (
    settings?.pool === "mean" &&
    scale === "raw" &&
    runs.every((outcomes) =>
      outcomes.every(
        ({ variants, answer, fields, escalated, isRanked }) =>
          variants && !fields && !escalated && !isRanked && (typeof answer !== "object" || answer === null),
      ),
    )
  );
}

/** The metrics of a run, and its verdicts. Every sentence and table of the report is drawn from this. */
export function summarize(given: Run, { redact, labelled }: SummaryOptions = {}): Summary {
  const run = redact ? withoutNames(given) : given;
  const rows = scoredRows(run);
  const all = run.methods.map((_, method) => runsOf(rows, method));
  const entrants = bootstrap(all).map((resampled, index) => {
    const [{ name, scale }, runs] = [at(run.methods, index), at(all, index)];
    return { name, isRank: scale === "rank", runs, resampled, calls: costOf(runs.flat()).calls };
  });
  const methods = entrants.map(({ name, isRank, runs, resampled }, index): MethodSummary => {
    const method = at(run.methods, index);
    const answered = runs.map((outcomes) => outcomes.filter(({ answer }) => answer !== null));
    const unanswered = rows.length - mean(answered.map(({ length }) => length));
    const measured = answered.filter(({ length }) => unanswered > 0 && length > 0).map(metrics);
    const decides = hasThreshold(runs.flat());
    return {
      name,
      scale: method.scale,
      ...figuresOf(resampled, isRank),
      ...(index > 0 && {
        difference: { ...resampled.difference, ...((isRank || at(entrants, 0).isRank) && NOT_FOR_RANKS) },
      }),
      unanswered,
      ...(measured.length > 0 && { answeredOnly: { ...meanMetrics(measured), ...(isRank && NOT_FOR_RANKS) } }),
      ...(canReplay(method, runs) && ensembleFigures(runs)),
      ...costOf(runs.flat()),
      ...(decides && { accepted: acceptedBy(run, rows, index) }),
      ...groupsOf(rows, index, decides),
      ...(!redact && correctionsOf(labelled ? scoredRows(labelled) : rows, index)),
    };
  });
  const facts = {
    rows: rows.length,
    failedRows: run.rows.length - rows.length,
    methods,
    comparison: compareAnswers(entrants),
  };
  return { finding: findingOf(facts).join(" "), ...facts };
}

/** Whether the right answers are labels: a few repeat, or are among choices, or very many mostly repeat. */
export function hasLabels(rows: ScoredRow[]): boolean {
  const keyed = rows.filter(({ expected }) => expected !== undefined);
  const { size } = new Set(keyed.map(({ expected }) => display(expected)));
  if (size > MOST_LABELS) return size <= keyed.length * 0.7;
  return size < keyed.length || keyed.some(({ outcomes }) => outcomes[0]?.[0]?.variants?.[0]?.choices.length);
}

export function correctionsOf(rows: ScoredRow[], method: number): Pick<MethodSummary, "corrections"> {
  const corrected = rows.flatMap(({ expected, question = "", outcomes }) => {
    const wrong = at(outcomes, method).filter(({ correct, answer, fields }) => !correct && answer != null && !fields);
    const given = new Set(expected === undefined ? [] : wrong.map(({ answer }) => display(answer)));
    return [...given].map((from) => ({ from, to: display(expected), example: question }));
  });
  return corrected.length > 0 && hasLabels(rows) ? { corrections: commonestCorrections(corrected) } : {};
}

export function ensembleSize(runs: GradedAnswer[][]): number {
  return runs.flat().reduce((most, { variants = [] }) => Math.max(most, variants.length), 0);
}

/** Pooling again is slow, so of a very large run it takes evenly spaced rows. */
export function rowsToReplay(runs: GradedAnswer[][]): GradedAnswer[][] {
  return runs.map((all) => all.filter((_, row) => row % Math.ceil(all.length / MOST_REPLAYED) === 0));
}

function ensembleFigures(runs: GradedAnswer[][]): Pick<MethodSummary, "members" | "ambiguity"> {
  const size = ensembleSize(runs);
  if (size < 2) return {};
  // A question with fewer variants goes round them again, so that every member is measured on every row.
  const member = (outcome: GradedAnswer, index: number) => {
    const from = index % Math.max(1, outcome.variants?.length ?? 0);
    return replay(outcome, { from, to: from + 1 });
  };
  const members = rowsToReplay(runs).flatMap((outcomes) =>
    range(size).map((index) => metrics(outcomes.map((outcome) => member(outcome, index)))),
  );
  return { members: meanMetrics(members), ambiguity: mean(runs.flat().map(({ ambiguity = 0 }) => ambiguity)) };
}

function costOf(outcomes: GradedAnswer[]): Pick<MethodSummary, "calls" | "tokens" | "cost" | "escalated"> {
  if (!outcomes[0]?.cost) return {};
  const dollars = outcomes.reduce<number | null>((all, { cost }) => addCost(all, cost?.dollars), 0);
  return {
    calls: mean(outcomes.map(({ cost }) => cost?.calls ?? 0)),
    tokens: mean(outcomes.map(({ cost }) => cost?.tokens ?? 0)),
    cost: dollars === null ? null : dollars / outcomes.length,
    ...(outcomes[0].escalated !== undefined && {
      escalated: mean(outcomes.map(({ escalated }) => +Boolean(escalated))),
    }),
  };
}

/** A threshold decides every row. An answer that lacks its source goes to review without one too. */
function hasThreshold(outcomes: GradedAnswer[]): boolean {
  return outcomes.length > 0 && outcomes.every(({ decision }) => decision);
}

function decisionsOf(outcomes: GradedAnswer[]): NonNullable<MethodSummary["accepted"]> {
  const accepted = outcomes.filter(({ decision }) => decision === "accept");
  return {
    coverage: accepted.length / outcomes.length,
    error: accepted.length > 0 ? mean(accepted.map(({ correct }) => +!correct)) : null,
    certified: outcomes.every(({ certified }) => certified),
  };
}

/** A profile's bound is tested on the first seed. The others ask the same questions again, so they add no evidence. */
function acceptedBy(run: Run, rows: ScoredRow[], method: number): MethodSummary["accepted"] {
  const outcomes = runsOf(rows, method).flat();
  const passed = rows
    .map(({ outcomes, isRepeat }) => ({ ...at(at(outcomes, method), 0), isRepeat }))
    .filter(({ decision }) => decision === "accept");
  return {
    threshold: thresholdOf(run, at(run.methods, method), outcomes),
    ...decisionsOf(outcomes),
    ...(run.bound && { ...run.bound, verdict: testBothWays(passed, run.bound) }),
  };
}

function groupsOf(rows: ScoredRow[], method: number, decides: boolean): Pick<MethodSummary, "groups"> {
  if (rows.every(({ group }) => group === undefined)) return {};
  const groups = [...groupBy(rows, ({ group }) => group || "(none)")].map(([name, inside]) => {
    const outcomes = runsOf(inside, method).flat();
    return {
      name,
      rows: inside.length,
      accuracy: accuracy(outcomes),
      ...(decides && { accepted: decisionsOf(outcomes) }),
    };
  });
  return { groups: groups.sort((a, b) => a.accuracy - b.accuracy) };
}
