// The check of the error: a uniform sample of the rows that were left when the learning ended.
import { lowestLots } from "../../records/lots.js";
import { at, mean, range } from "../../util/lists.js";
import { fingerprint } from "../../util/random.js";
import type { Job } from "../job.js";
import type { State, Step } from "../state.js";
import { marks } from "./estimates.js";
import { forecast } from "./forecast.js";
import { allowedWrong, type Bound } from "./rule.js";

export const ERROR = "error";

/** All the rows in the order of their lots. */
export interface Lots {
  id: string;
  rows(): number[];
}

/** Draws with different purposes are independent of each other. */
export function lotsFor({ ids, salt }: Job, purpose: string): Lots {
  const id = fingerprint(salt, purpose).slice(0, 10);
  let rows: number[] | undefined;
  return {
    id,
    rows() {
      rows ??= lowestLots(ids, id);
      return rows;
    },
  };
}

/** The first `count` of some rows by their lots. */
export function drawFrom(some: Iterable<number>, lots: Lots, count: number): number[] {
  const isAmong = new Set(some);
  return lots
    .rows()
    .filter((row) => isAmong.has(row))
    .slice(0, Math.max(0, count));
}

export function drawsOf(job: Job) {
  return { first: lotsFor(job, "first"), tie: lotsFor(job, "tie"), check: lotsFor(job, "check") };
}

export type Draws = ReturnType<typeof drawsOf>;

export interface Check {
  /** The frozen rows, the most trusted first, and those of them that were drawn. */
  order: number[];
  rows: number[];
  /** For each of the job's rows: whether it was drawn, whether it is in the order, and the key of its frozen answer. */
  isDrawn: Uint8Array;
  isFrozen: Uint8Array;
  answers: (string | null)[];
  /** The drawn row with the highest lot. Absent if the check was not drawn by this job's lots. */
  lastDrawn?: number;
  unread: number;
}

export interface Plan {
  rounds: Step[];
  check?: Check;
}

export function roundsOf({ steps }: State, name = ERROR): Step[] {
  return steps.filter(({ target, order }) => target === name && !order);
}

const PARTS = 200;

/** What a freeze keeps of its doubts, which come in ascending order, so that it can size a check for another bound. */
export function doubtsToKeep(doubts: number[]): number[] {
  const parts = Math.min(PARTS, doubts.length);
  const start = (part: number) => Math.floor((part * doubts.length) / parts);
  return range(parts).map((part) => Number(mean(doubts.slice(start(part), start(part + 1))).toPrecision(3)));
}

/** The kept doubts, with one for each row of the order again. */
export function spreadOver(order: number[], doubts: number[]): number[] {
  return order.map((_, place) => at(doubts, Math.floor((place * doubts.length) / order.length)));
}

/**
 * A tighter bound than the freeze's goes on with the same draw, so the earlier labels all count. How far it goes is
 * settled by what was known at the freeze, and never by how the check has turned out.
 */
export function checkOf(job: Job, bound: Bound, { steps }: State, draws: Draws): Check | undefined {
  const freeze = steps.find(({ target, order }) => target === ERROR && order);
  if (!freeze?.order) return undefined;
  const { order, sizedFor, learned = [] } = freeze;
  let { rows, unread = 0 } = freeze;
  const allowed = allowedWrong(job.ids.length, bound);
  if (sizedFor && (allowed < sizedFor.allowed || bound.certainty > sizedFor.certainty)) {
    const tighter = forecast(spreadOver(order, sizedFor.doubts), allowed, bound.certainty);
    [rows, unread] = [drawFrom(order, draws.check, Math.max(rows.length, tighter.size)), tighter.unread];
  }
  const answers = [...job.answers];
  for (const [row, key] of learned) answers[row] = key;
  const [isDrawn, isFrozen] = [marks(rows, answers.length), marks(order, answers.length)];
  return { order, rows, isDrawn, isFrozen, answers, lastDrawn: sizedFor && rows.at(-1), unread };
}
