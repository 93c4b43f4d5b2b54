import type { Bound, Job } from "./job.js";
import { allowedWrong, type Cut, cutOf } from "./rule.js";
import { type Freeze, type State, skippedRows } from "./state.js";

export type Phase = "learn" | "check" | "finish" | "done";

export interface Progress {
  phase: Phase;
  /** The rows that are sure to need a label, in order. While learning, none means that the next step must be planned. */
  due: number[];
  /** Once it is done: whether the bound holds. Only skipped rows can keep it from that. */
  isMet?: boolean;
}

export function progressOf(job: Job, bound: Bound, state: State): Progress {
  const { labels, undone, rounds, freeze } = state;
  const isOpen = (row: number) => !labels.has(row) && !undone.has(row);
  const again = [...undone.keys()].reverse();
  const learning = rounds.flatMap(({ rows }) => rows.filter(isOpen));
  if (!freeze || learning.length > 0) return { phase: "learn", due: [...again, ...learning] };
  if (freeze.check.some((row) => !labels.has(row)))
    return { phase: "check", due: [...again, ...freeze.check.filter(isOpen)] };

  const unanswered: number[] = [];
  for (const [row, answer] of job.answers.entries()) if (answer === null && isOpen(row)) unanswered.push(row);
  const allowed = allowedWrong(job.answers.length, bound);
  const excess = mostWrongLeft(job, state, freeze, cutAfterCheck(job, bound, state, freeze)) - allowed;
  // One label lowers the excess by one at most, so at least that many more are needed.
  const doubtful = excess > 0 ? freeze.order.filter(isOpen).slice(-excess).reverse() : [];
  const due = [...again, ...unanswered, ...doubtful];
  return due.length > 0 ? { phase: "finish", due } : { phase: "done", due, isMet: excess <= 0 };
}

/** The places in the order of the check's wrong rows, as far as it is labelled. A skipped row counts as wrong. */
export function wrongPlaces({ answers }: Job, { labels }: State, order: number[], check: number[]): number[] {
  const wrong = new Set(check.filter((row) => labels.has(row) && labels.get(row)?.key !== answers[row]));
  const places: number[] = [];
  for (const [place, row] of order.entries()) if (wrong.has(row)) places.push(place);
  return places;
}

function cutAfterCheck(job: Job, bound: Bound, state: State, { order, check }: Freeze): Cut {
  const urn = { total: order.length, drawn: check.length };
  return cutOf(wrongPlaces(job, state, order, check), urn, allowedWrong(job.answers.length, bound), bound.certainty);
}

/**
 * The most rows that are wrong if the cut holds: the skipped ones, the unread ones below the cut, and those that stand.
 * Each wrong row that is then found above the cut is one fewer there, which is how a skipped row is made up for.
 */
function mostWrongLeft({ answers }: Job, state: State, { order, check }: Freeze, cut: Cut): number {
  const drawn = new Set(check);
  let [below, above, found] = [0, 0, 0];
  for (const [place, row] of order.entries()) {
    const label = state.labels.get(row);
    if (place >= cut.standing) below += label ? 0 : 1;
    else if (!label) above++;
    else if (label.key !== null && label.key !== answers[row] && !drawn.has(row)) found++;
  }
  return skippedRows(state).length + below + Math.min(above, Math.max(0, cut.mostWrong - found));
}
