import { meetsThreshold } from "../pool/mean.js";
import type { GradedAnswer, Run } from "../records/run.js";
import type { Scored } from "../stats/levels.js";
import { at, range } from "../util/lists.js";

/** A score, and whether it goes to a person whatever the threshold. */
export type Candidate = Scored & { isBarred: boolean };

/** The thresholds that the slider offers, lowest first, and the one that it starts at. */
export interface Stops {
  thresholds: number[];
  start: number;
  breaksTies: boolean;
}

/** Each is an exact mean over the seeds. `passed` and `wrongPassed` have one count for each stop. */
export interface Tally {
  count: number;
  wrong: number;
  passed: number[];
  wrongPassed: number[];
}

const MOST_STOPS = 200;
const ROUND = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];
const START = 0.8;

/** What no threshold accepts: no answer, a value that is not in its source, and under a profile an unread confidence. */
export function barring({ bound }: Run, { scale }: Run["methods"][number], outcomes: GradedAnswer[]) {
  const hasProfile = bound !== undefined || scale === "calibrated";
  const barsUnread = hasProfile && !outcomes.some((one) => one.confidenceUnread && one.decision === "accept");
  /** `confidence` is that of the whole answer, or of one of its fields. */
  return ({ answer, decision, confidenceUnread }: GradedAnswer, confidence: number): boolean =>
    answer === null || (decision === "review" && (confidence === 0 || (barsUnread && confidenceUnread === true)));
}

const hasTieBreaks = ({ settings, scale }: Run["methods"][number]) =>
  settings?.read === "stated" && scale !== "calibrated";

/** The threshold that made a run's decisions. A profile, a table and an earlier release's run don't give it. */
export function thresholdOf(run: Run, method: Run["methods"][number], outcomes: GradedAnswer[]): number | undefined {
  if (run.threshold !== undefined) return run.threshold;
  const isBarred = barring(run, method, outcomes);
  let [highestHeld, lowestAccepted] = [-1, 2];
  for (const one of outcomes) {
    if (one.decision === "accept") lowestAccepted = Math.min(lowestAccepted, one.confidence);
    else if (!isBarred(one, one.confidence)) highestHeld = Math.max(highestHeld, one.confidence);
  }
  return lowestAccepted > 1 ? undefined : roundestBetween(highestHeld, lowestAccepted, hasTieBreaks(method));
}

/** A stop for each confidence that occurs. Of very many it takes an even choice, and the round ones. */
export function stopsOf(method: Run["methods"][number], candidates: Candidate[], own?: number): Stops {
  const breaksTies = hasTieBreaks(method);
  const open = candidates.filter(({ isBarred }) => !isBarred);
  const levels = [...new Set(new Float64Array(open.map(({ confidence }) => confidence)).sort())];
  const all = levels.flatMap((level, index) => roundestBetween(levels[index - 1] ?? -1, level, breaksTies) ?? []);
  const offered = all.length > MOST_STOPS ? thinned(all) : all;
  const thresholds = [...new Set([...offered, ...(own === undefined || all.length === 0 ? [] : [own])])];
  const start = thresholds.sort((a, b) => a - b).findIndex((threshold) => threshold >= (own ?? START));
  return { thresholds, start: start < 0 ? thresholds.length - 1 : start, breaksTies };
}

/** A threshold that accepts `level` and not `below`. There is none if they differ only by rounding, or by a tie-break. */
function roundestBetween(below: number, level: number, breaksTies: boolean): number | undefined {
  const separates = (threshold: number) =>
    meetsThreshold(level, threshold, breaksTies) && !meetsThreshold(below, threshold, breaksTies);
  let found = ROUND.findLast(separates);
  for (let digits = 2; found === undefined && digits <= (breaksTies ? 4 : 10); digits++) {
    const nearest = Math.round(level * 10 ** digits);
    found = [nearest / 10 ** digits, (nearest - 1) / 10 ** digits].find(separates);
  }
  return found;
}

function thinned(all: number[]): number[] {
  const even = range(MOST_STOPS).map((stop) => at(all, Math.round((stop * (all.length - 1)) / (MOST_STOPS - 1))));
  const round = ROUND.filter((threshold) => threshold > at(all, 0) && threshold < at(all, all.length - 1));
  return [...new Set([...even, ...round])].sort((a, b) => a - b);
}

export function tallyOf(candidates: Candidate[], { thresholds, breaksTies }: Stops, seeds: number): Tally {
  const perSeed = (count: number) => count / seeds;
  const passing = (some: Candidate[]) => {
    const rising = new Float64Array(
      some.filter(({ isBarred }) => !isBarred).map(({ confidence }) => confidence),
    ).sort();
    let below = 0;
    return thresholds.map((threshold) => {
      while (below < rising.length && !meetsThreshold(at(rising, below), threshold, breaksTies)) below++;
      return perSeed(rising.length - below);
    });
  };
  const wrong = candidates.filter(({ correct }) => !correct);
  return {
    count: perSeed(candidates.length),
    wrong: perSeed(wrong.length),
    passed: passing(candidates),
    wrongPassed: passing(wrong),
  };
}

/** As `--threshold` takes it, with every digit. */
export function thresholdText(threshold: number): string {
  return `${(threshold * 100).toFixed(8).replace(/\.?0+$/, "")}%`;
}
