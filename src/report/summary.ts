import { failedCall } from "../core/errors.js";
import { addCost } from "../core/price.js";
import { replay } from "../records/replay.js";
import type { GradedAnswer, Run } from "../records/run.js";
import type { BoundVerdict } from "../stats/audit.js";
import { testBothWays } from "../stats/audit.js";
import type { Intervals } from "../stats/bootstrap.js";
import { bootstrap } from "../stats/bootstrap.js";
import type { Metrics } from "../stats/level-metrics.js";
import { accuracy, meanMetrics, metrics } from "../stats/metrics.js";
import { at, groupBy, mean, range } from "../util/lists.js";
import type { Contender, ShownMetrics } from "./finding.js";
import { findingOf } from "./finding.js";

export interface MethodSummary extends Contender {
  scale: string;
  /** Rows without an answer flatter AUROC, so the figures without them are given too. */
  answeredOnly?: ShownMetrics;
  /** The mean of the single variants' own metrics: the CAPE paper's BASE. */
  members?: Metrics;
  ambiguity?: number;
  tokens?: number;
  /** For one question, in US dollars, without a cache. Null where a price is unknown. */
  cost?: number | null;
  /** The share of the rows that a dearer model answered. */
  escalated?: number;
  /** With a threshold or a profile: the share accepted, and the share of those that is wrong. */
  accepted?: {
    coverage: number;
    error: number | null;
    certified: boolean;
    maxError?: number;
    certainty?: number;
    verdict?: BoundVerdict;
  };
  /** Where the rows have a `group`: the same for each, the least accurate first. */
  groups?: ({ name: string; rows: number; accuracy: number } & Pick<MethodSummary, "accepted">)[];
}

export interface Summary {
  finding: string;
  /** The rows that every method scored. */
  rows: number;
  /** Rows left out of every method's figures because some call failed. */
  failedRows: number;
  methods: MethodSummary[];
  /** With three methods or more: the one with the lowest mean risk, less the next best. */
  runnerUp?: { winner: string; name: string; difference: Intervals };
}

export type ScoredRow = Omit<Run["rows"][number], "outcomes"> & { outcomes: GradedAnswer[][] };

const MOST_REPLAYED = 5000;
const NOT_FOR_RANKS = { ece: null, eceEqualWidth: null, overconfidence: null, brier: null };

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

/** The metrics of a run, each method against the first. */
export function summarize(run: Run): Summary {
  const rows = scoredRows(run);
  const all = run.methods.map((_, method) => runsOf(rows, method));
  const resampled = bootstrap(all);
  const methods = run.methods.map((method, index): MethodSummary => {
    const runs = at(all, index);
    const { observed, noiseFloor, metrics: intervals, difference } = at(resampled, index);
    const hidden = method.scale === "rank" ? NOT_FOR_RANKS : {};
    const answered = runs.map((outcomes) => outcomes.filter(({ answer }) => answer !== null));
    const unanswered = rows.length - mean(answered.map(({ length }) => length));
    const decides = hasThreshold(runs.flat());
    return {
      name: method.name,
      scale: method.scale,
      ...observed,
      ...hidden,
      eceNoiseFloor: method.scale === "rank" ? null : noiseFloor,
      intervals: { ...intervals, ...hidden },
      ...(index > 0 && {
        difference: { ...difference, ...hidden, ...(at(run.methods, 0).scale === "rank" && NOT_FOR_RANKS) },
      }),
      unanswered,
      ...(unanswered > 0 &&
        answered.every(({ length }) => length > 0) && {
          answeredOnly: { ...meanMetrics(answered.map(metrics)), ...hidden },
        }),
      ...(canReplay(method, runs) && ensembleFigures(runs)),
      ...costOf(runs.flat()),
      ...withVerdict(
        decides ? decisionsOf(runs.flat()) : {},
        at(runs, 0).map((outcome, row) => ({ ...outcome, isRepeat: at(rows, row).isRepeat })),
        run,
      ),
      ...groupsOf(rows, index, decides),
    };
  });
  const [first = 0, second = 0] = [...methods.keys()].sort(
    (a, b) => (at(methods, a).aurc ?? 1) - (at(methods, b).aurc ?? 1),
  );
  const runnerUp = methods.length > 2 && {
    winner: at(methods, first).name,
    name: at(methods, second).name,
    difference: {
      ...at(bootstrap([at(all, second), at(all, first)]), 1).difference,
      ...([first, second].some((index) => at(methods, index).scale === "rank") && NOT_FOR_RANKS),
    },
  };
  const failedRows = run.rows.length - rows.length;
  return {
    finding: findingOf(
      methods,
      rows.length,
      failedRows,
      runnerUp && first !== 0 && second !== 0 ? runnerUp : undefined,
    ),
    ...(runnerUp && { runnerUp }),
    rows: rows.length,
    failedRows,
    methods,
  };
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

function decisionsOf(outcomes: GradedAnswer[]): Pick<MethodSummary, "accepted"> {
  const accepted = outcomes.filter(({ decision }) => decision === "accept");
  const error = accepted.length > 0 ? mean(accepted.map(({ correct }) => +!correct)) : null;
  return {
    accepted: {
      coverage: accepted.length / outcomes.length,
      error,
      certified: outcomes.every(({ certified }) => certified),
    },
  };
}

/** Tests the profile's bound. Other seeds ask the same questions again, so they add no evidence. */
function withVerdict(
  { accepted }: Pick<MethodSummary, "accepted">,
  rows: (GradedAnswer & { isRepeat?: boolean })[],
  { bound }: Run,
): Pick<MethodSummary, "accepted"> {
  if (!accepted || !bound) return accepted ? { accepted } : {};
  const passed = rows.filter(({ decision }) => decision === "accept");
  const verdict = testBothWays(passed, bound);
  return { accepted: { ...accepted, ...bound, verdict } };
}

function groupsOf(rows: ScoredRow[], method: number, decides: boolean): Pick<MethodSummary, "groups"> {
  if (rows.every(({ group }) => group === undefined)) return {};
  const groups = [...groupBy(rows, ({ group }) => group || "(none)")].map(([name, inside]) => {
    const outcomes = runsOf(inside, method).flat();
    return { name, rows: inside.length, accuracy: accuracy(outcomes), ...(decides && decisionsOf(outcomes)) };
  });
  return { groups: groups.sort((a, b) => a.accuracy - b.accuracy) };
}
