import { slipsIn } from "../slips.js";
import { type State, skippedRows } from "../state.js";
import type { Check, Plan } from "./error-check.js";
import { allowedWrong, type Bound, type Cut, cutOf } from "./rule.js";
import type { Progress } from "./target.js";

/** What became of a row. This is worked out after every label, so it is kept as one byte a row. */
const [OPEN, UNDONE, RIGHT, WRONG, SKIPPED] = [0, 1, 2, 3, 4];

function fatesOf({ answers }: Check, { labels, undone }: State): Uint8Array {
  const fates = new Uint8Array(answers.length);
  for (const row of undone.keys()) fates[row] = UNDONE;
  labels.forEach(({ key }, row) => {
    fates[row] = key === null ? SKIPPED : key === answers[row] ? RIGHT : WRONG;
  });
  return fates;
}

export function progressOf(total: number, bound: Bound, state: State, { rounds, check }: Plan): Progress {
  const { labels, undone } = state;
  const [allowed, skips] = [allowedWrong(total, bound), skippedRows(state).length];
  // No amount of reading makes up for these.
  if (skips > allowed) return { phase: "done", due: [], isMet: false };
  const learning = rounds.flatMap(({ rows }) => rows.filter((row) => !labels.has(row) && !undone.has(row)));
  if (!check || learning.length > 0) return { phase: "learn", due: learning };
  const { order, rows, answers, isFrozen } = check;
  const fates = fatesOf(check, state);
  const isOpen = (row: number) => fates[row] === OPEN;
  if (rows.some((row) => !labels.has(row))) return { phase: "check", due: rows.filter(isOpen) };

  // The check says nothing of a row that was not frozen with an answer.
  const uncovered: number[] = [];
  for (let row = 0; row < fates.length; row++)
    if (isOpen(row) && (answers[row] === null || !isFrozen[row])) uncovered.push(row);
  const urn = { total: order.length, drawn: rows.length };
  const cut = cutOf(wrongPlaces(state, check, rows), urn, allowed, bound.certainty);
  // Once every row is read, repeats go on until the slips fit. A limit that is looked at so often must be surer.
  const slips = slipsIn(state, labels.size < total ? bound.certainty : 1 - (1 - bound.certainty) / 4);
  const excess = skips + slips + mostWrongUnread(fates, check, cut) - allowed;
  // One label lowers the excess by one at most, so at least that many more are needed.
  const doubtful: number[] = [];
  for (let place = order.length - 1; place >= 0 && doubtful.length < excess; place--) {
    const row = order[place] as number;
    if (isOpen(row) && answers[row] !== null) doubtful.push(row);
  }
  const due = uncovered.concat(doubtful);
  return due.length > 0 ? { phase: "finish", due } : { phase: "done", due, isMet: excess <= 0 };
}

/** The places in the order of the wrong ones among some drawn rows, as far as they are labelled. A skip counts as wrong. */
export function wrongPlaces({ labels }: State, { order, answers }: Check, drawn: number[]): number[] {
  const isWrong = new Uint8Array(answers.length);
  for (const row of drawn) {
    const key = labels.get(row)?.key;
    isWrong[row] = +(key === null || (key !== undefined && key !== answers[row]));
  }
  const places: number[] = [];
  for (let place = 0; place < order.length; place++) if (isWrong[order[place] as number]) places.push(place);
  return places;
}

/**
 * The most unread rows that are wrong if the cut holds: all those below it, and the cut's own limit above it. Each wrong
 * row that is found above the cut after the check is one fewer there, which is how a skipped row is made up for.
 */
function mostWrongUnread(fates: Uint8Array, { order, isDrawn }: Check, cut: Cut): number {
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
