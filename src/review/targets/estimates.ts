// Each label's true share of some rows, from the labels and from a random sample of the rows that have none.
import { added, type Estimate, markedIn } from "../../stats/stratified.js";
import type { Job } from "../job.js";
import type { State } from "../state.js";
import type { Share } from "./target.js";

export class Tally extends Map<string | null, number> {
  all = 0;

  add(key: string | null): void {
    this.all++;
    this.set(key, this.of(key) + 1);
  }

  of(key: string | null): number {
    return this.get(key) ?? 0;
  }
}

export interface Sampling {
  /** For each of the job's rows: whether it could be drawn, whether it was, and its answer if nobody reads it. */
  isFrozen: Uint8Array;
  isDrawn: Uint8Array;
  answers: (string | null)[];
}

export function labelsOf({ classes = [] }: Job, { labels }: State): string[] {
  return [...new Set([...classes, ...[...labels.values()].flatMap(({ key }) => key ?? [])])];
}

/**
 * Returns a function that estimates how many of the rows have a label. Those that could not be drawn are counted. The
 * rest are two strata: the rows that have it as their answer, and the others.
 */
export function counterOf(
  rows: number[],
  { labels }: State,
  { isFrozen, isDrawn, answers }: Sampling,
  certainty: number,
) {
  const [known, kept, seen] = [new Tally(), new Tally(), new Tally()];
  const [frozen, drawn, skipped, unknown] = [new Tally(), new Tally(), new Tally(), new Tally()];
  for (const row of rows) {
    const answer = answers[row] ?? null;
    if (isFrozen[row]) frozen.add(answer);
    if (isFrozen[row] && !isDrawn[row]) continue;
    const key = labels.get(row)?.key ?? null;
    if (isFrozen[row]) drawn.add(answer);
    if (key === null) (isFrozen[row] ? skipped : unknown).add(answer);
    else (isFrozen[row] ? (key === answer ? kept : seen) : known).add(key);
  }
  return (label: string): Estimate => {
    const own = { total: frozen.of(label), drawn: drawn.of(label), unknown: skipped.of(label), seen: kept.of(label) };
    const rest = { total: frozen.all - own.total, drawn: drawn.all - own.drawn, unknown: skipped.all - own.unknown };
    const { estimate, low, high } = added([
      markedIn(own, certainty, 1),
      markedIn({ ...rest, seen: seen.of(label) }, certainty, 0),
    ]);
    const sure = known.of(label);
    return { estimate: estimate + sure + unknown.of(label), low: low + sure, high: high + sure + unknown.all };
  };
}

/** The shares of some rows, the largest first. `countOf` estimates how many of them have a label. */
export function sharesAmong(
  rows: number[],
  job: Job,
  state: State,
  answers: Job["answers"],
  countOf: (label: string) => Estimate,
): Share[] {
  const [model, final] = [new Tally(), new Tally()];
  for (const row of rows) {
    model.add(job.answers[row] ?? null);
    final.add(state.labels.get(row)?.key ?? answers[row] ?? null);
  }
  const shareOf = (count: number) => Math.min(1, Math.max(0, count / rows.length));
  const shares = labelsOf(job, state).map((label) => {
    const { estimate, low, high } = countOf(label);
    const ends = { estimate: shareOf(estimate), low: shareOf(low), high: shareOf(high) };
    return { label, share: shareOf(final.of(label)), ...ends, modelShare: shareOf(model.of(label)) };
  });
  return shares.sort((a, b) => b.estimate - a.estimate);
}

/** After a check, the rows past the last unread one in its order were all read, so they are counted and not estimated. */
export function unreadPart<T extends Sampling & { order: number[] }>(check: T, { labels }: State): T {
  const isFrozen = check.isFrozen.slice();
  for (const row of check.order.slice(check.order.findLastIndex((one) => !labels.has(one)) + 1)) isFrozen[row] = 0;
  return { ...check, isFrozen };
}

export function marks(rows: Iterable<number>, length: number): Uint8Array {
  const isMarked = new Uint8Array(length);
  for (const row of rows) isMarked[row] = 1;
  return isMarked;
}
