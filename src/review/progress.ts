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

/** What became of a row. This is worked out after every label, so it is kept as one byte a row. */
const [OPEN, UNDONE, RIGHT, WRONG, SKIPPED] = [0, 1, 2, 3, 4];

function fatesOf({ answers }: Job, { labels, undone }: State): Uint8Array {
  const fates = new Uint8Array(answers.length);
  for (const row of undone.keys()) fates[row] = UNDONE;
  labels.forEach(({ key }, row) => {
    fates[row] = key === null ? SKIPPED : key === answers[row] ? RIGHT : WRONG;
  });
  return fates;
}

export function progressOf(job: Job, bound: Bound, state: State): Progress {
  const { labels, undone, rounds, freeze } = state;
  const fates = fatesOf(job, state);
  const isOpen = (row: number) => fates[row] === OPEN;
  const again = [...undone.keys()].reverse();
  const learning = rounds.flatMap(({ rows }) => rows.filter(isOpen));
  if (!freeze || learning.length > 0) return { phase: "learn", due: [...again, ...learning] };
  const { order, check } = freeze;
  if (check.some((row) => !labels.has(row))) return { phase: "check", due: [...again, ...check.filter(isOpen)] };

  const unanswered: number[] = [];
  for (let row = 0; row < fates.length; row++) if (job.answers[row] === null && isOpen(row)) unanswered.push(row);
  const allowed = allowedWrong(fates.length, bound);
  const urn = { total: order.length, drawn: check.length };
  const cut = cutOf(wrongPlaces(job, state, order, check), urn, allowed, bound.certainty);
  const excess = skippedRows(state).length + mostWrongUnread(fates, freeze, cut) - allowed;
  // One label lowers the excess by one at most, so at least that many more are needed.
  const doubtful: number[] = [];
  for (let place = order.length - 1; place >= 0 && doubtful.length < excess; place--)
    if (isOpen(order[place] as number)) doubtful.push(order[place] as number);
  const due = again.concat(unanswered, doubtful);
  return due.length > 0 ? { phase: "finish", due } : { phase: "done", due, isMet: excess <= 0 };
}

/** The places in the order of the check's wrong rows, as far as it is labelled. A skipped row counts as wrong. */
export function wrongPlaces({ answers }: Job, { labels }: State, order: number[], check: number[]): number[] {
  const isWrong = new Uint8Array(answers.length);
  for (const row of check) isWrong[row] = +(labels.has(row) && labels.get(row)?.key !== answers[row]);
  const places: number[] = [];
  for (let place = 0; place < order.length; place++) if (isWrong[order[place] as number]) places.push(place);
  return places;
}

/**
 * The most unread rows that are wrong if the cut holds: all those below it, and the cut's own limit above it. Each wrong
 * row that is found above the cut after the check is one fewer there, which is how a skipped row is made up for.
 */
function mostWrongUnread(fates: Uint8Array, { order, check }: Freeze, cut: Cut): number {
  const isDrawn = new Uint8Array(fates.length);
  for (const row of check) isDrawn[row] = 1;
  let [below, above, found] = [0, 0, 0];
  for (let place = 0; place < order.length; place++) {
    const row = order[place] as number;
    const isUnread = fates[row] === OPEN || fates[row] === UNDONE;
    if (place >= cut.standing) below += +isUnread;
    else if (isUnread) above++;
    else if (fates[row] === WRONG && !isDrawn[row]) found++;
  }
  return below + Math.min(above, Math.max(0, cut.mostWrong - found));
}
