import type { Intervals } from "../stats/bootstrap.js";
import type { Interval } from "../stats/intervals.js";
import type { Metrics } from "../stats/level-metrics.js";
import { counted, percent } from "../util/format.js";
import { groupBy, maxBy } from "../util/lists.js";

/** A rank-only score has no ECE and no Brier score. */
export type ShownMetrics = { [Name in keyof Metrics]: Metrics[Name] | null };

export interface Contender extends ShownMetrics {
  name: string;
  /** The ECE that a perfectly calibrated score would show on this many rows. */
  eceNoiseFloor: number | null;
  intervals: Intervals;
  /** This method less the baseline, with paired intervals. Absent for the baseline. */
  difference?: Intervals;
  /** For one question, without a cache. */
  calls?: number;
  /** Rows without an answer count as wrong. */
  unanswered: number;
}

/** Below this, a bootstrap interval is too rough to call anything clear. */
export const FEWEST_ROWS = 20;
/** From this share of failed or unanswered rows on, they matter more than any difference between methods. */
const MANY = 0.1;
/** Below this accuracy, the right answers or the grading are the likelier fault. */
const POOR = 0.1;

export function isClear(interval: Interval | null | undefined, rows: number): boolean {
  return rows >= FEWEST_ROWS && interval != null && (interval.low > 0 || interval.high < 0);
}

type RunnerUp = { winner: string; name: string; difference: Intervals };

/** The report in a few sentences. What went wrong with the run itself comes first. */
export function findingOf(methods: Contender[], rows: number, failedRows: number, second?: RunnerUp): string {
  const best = Math.max(...methods.map(({ accuracy }) => accuracy ?? 0));
  const isSilent = methods.every(({ unanswered }) => unanswered === rows);
  const doubt = "Check the right answers, and how they are graded.";
  const all = rows + failedRows;
  return [
    failedRows >= all * MANY && `${failedRows} of ${counted(all, "question")} failed, and no figure includes them.`,
    ...unansweredIn(methods, rows),
    best === 0 && !isSilent && `Every answer is wrong, on ${counted(rows, "question")}. ${doubt}`,
    best > 0 && best < POOR && `Nearly every answer is wrong. ${doubt}`,
    best > 0 && comparisonOf(methods, rows, second),
  ]
    .filter(Boolean)
    .join(" ");
}

const names = (list: Contender[]) => listed(list.map(({ name }) => name));
const listed = (texts: string[]) => new Intl.ListFormat("en").format(texts);

function unansweredIn(methods: Contender[], rows: number): string[] {
  const often = methods.filter(({ unanswered }) => unanswered >= rows * MANY);
  if (often.length === 0) return [];
  const shares = [...groupBy(often, ({ unanswered }) => percent(unanswered / rows))].map(
    ([share, alike]) => `${share} of the questions${alike.length < methods.length ? ` with ${names(alike)}` : ""}`,
  );
  return [`${listed(shares)} got no answer, which counts as wrong.`];
}

/** Methods rank by the area under risk against coverage. */
function comparisonOf(methods: Contender[], rows: number, second?: RunnerUp): string {
  const tooFew = `It takes at least ${FEWEST_ROWS} questions to judge a confidence.`;
  if (rows < FEWEST_ROWS && methods.length > 1)
    return `On ${counted(rows, "question")}, the methods can't be compared. ${tooFew}`;
  if (rows < FEWEST_ROWS)
    return `On ${counted(rows, "question")}, ${percent(methods[0]?.accuracy ?? 0)} of the answers are right. ${tooFew}`;
  if (!second) return againstBaseline(methods, rows);
  const verdict = isClear(second.difference.aurc, rows) ? "clearly" : "not clearly";
  return `${againstBaseline(methods, rows)} The best, ${second.winner}, is ${verdict} better than the runner-up, ${second.name}.`;
}

function againstBaseline(methods: Contender[], rows: number): string {
  const [baseline, ...others] = methods as [Contender, ...Contender[]];
  const on = `On ${counted(rows, "question")}`;
  if (others.length === 0) return `${on}, ${describeAlone(baseline)}.`;
  const clear = others.filter(({ difference }) => isClear(difference?.aurc, rows));
  const best = maxBy(
    clear.filter(({ difference }) => (difference?.aurc?.value ?? 0) < 0),
    ({ aurc }) => -(aurc ?? 1),
  );
  if (best) return `${on}, ${betterThan(best, [baseline])}.`;
  const level = others.filter((method) => !clear.includes(method));
  if (level.length === 0) return `${on}, ${betterThan(baseline, clear)}.`;
  const tied = [baseline, ...level];
  const cheapest = new Set(tied.map(({ calls }) => calls)).size > 1 && maxBy(tied, ({ calls = 0 }) => -calls);
  const worse = clear.length > 0 ? `; ${names(clear)} ${clear.length > 1 ? "are" : "is"} clearly worse` : "";
  return `${on}, there is no clear difference in mean risk between ${names(tied)}${cheapest ? `, and ${cheapest.name} takes the fewest calls` : ""}${worse}.`;
}

function betterThan(winner: Contender, losers: Contender[]): string {
  const risk = ({ aurc }: Contender) => (aurc ?? 0).toFixed(3);
  const calls = ({ calls = 0 }: Contender) => Number(calls.toFixed(1));
  const theirs = listed(losers.map((loser) => String(calls(loser))));
  const cost = winner.calls === undefined ? "" : `, for ${counted(calls(winner), "call")} a question against ${theirs}`;
  return `${winner.name} is clearly better than ${names(losers)}: a mean risk of ${risk(winner)} against ${listed(losers.map(risk))}${cost}`;
}

function describeAlone({ accuracy, auroc, ece, eceNoiseFloor, intervals }: Contender): string {
  const right = `${percent(accuracy ?? 0)} of the answers are right`;
  if (auroc === null) return `${right}, so nothing shows whether the confidence tells right from wrong`;
  const separates = (intervals.auroc?.low ?? 0) > 0.5;
  const ranking = separates
    ? `a right answer outranks a wrong one ${percent(auroc)} of the time`
    : "the confidence doesn't clearly tell right from wrong";
  if (ece === null || eceNoiseFloor === null) return `${right}, and ${ranking}`;
  const gap = `it is off by ${(ece * 100).toFixed(1)} points on average, where chance alone gives ${(eceNoiseFloor * 100).toFixed(1)}`;
  return `${right}, ${ranking}, and ${separates ? gap.replace(/^it/, "the confidence") : gap}`;
}
