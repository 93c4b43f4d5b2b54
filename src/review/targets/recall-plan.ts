// Which rows to read for a recall, and when to freeze. A poor plan costs reading, and never weakens the certificate.
import { firstThat } from "../../stats/hypergeometric.js";
import { percent } from "../../util/format.js";
import { range, sum } from "../../util/lists.js";
import type { Believe, Taught } from "../beliefs.js";
import type { Job } from "../job.js";
import type { Step } from "../state.js";
import { doubtsToKeep, drawFrom, type Lots, lotsFor } from "./error-check.js";
import { forecast } from "./forecast.js";
import { tolerates } from "./rule.js";
import type { Lesson } from "./target.js";

export interface Recall {
  /** The label's key, and its name for people. */
  label: string;
  name: string;
  /** The share of its members to find. */
  share: number;
  certainty: number;
}

/** How many members may stay unfound beside those that were found. */
export function mayBeMissed(found: number, share: number): number {
  return Math.floor((found * (1 - share)) / share + 1e-9);
}

/**
 * Some members look like no others, so no ranking knows of them. The plan allows for this share of those that may be
 * missed, spread over all the rows.
 */
const HIDDEN = 0.3;

/** `chances` are the unread rows' chances of being members, in ascending order. */
export function checkSize(chances: number[], { share, certainty }: Recall, found: number, skips: number) {
  const [{ length }, out] = [chances, sum(chances)];
  const surely = Math.max(0, mayBeMissed(found, share) - skips);
  // More members will be found, but a check that counted on too many would tolerate one fewer than it was sized for.
  const allowed = Math.max(surely, mayBeMissed(found + Math.max(0, out - surely) / 2, share) - skips);
  const hidden = (HIDDEN * mayBeMissed(found + out, share)) / length;
  const planWith = (more: number) =>
    forecast(
      chances.map((chance) => chance + more),
      allowed,
      certainty,
    );
  const { size, unread } = planWith(hidden);
  // If no more are found, the check must still be of use.
  const least = firstThat(1, length, (drawn) => tolerates(0, { total: length, drawn }, surely, certainty));
  // A round is a poor way to find hidden members, so they count less toward another one.
  const { doubtful } = planWith(hidden / 2);
  return { unread, allowed, doubtful, size: size === 0 ? 0 : Math.min(length, Math.max(size, least)) };
}

function statedChances({ answers, confidences }: Job, label: string): number[] {
  return answers.map((answer, row) => {
    const confidence = confidences[row] ?? 0.9;
    return answer === label ? (1 + confidence) / 2 : (1 - confidence) / 2;
  });
}

const [PRESUMED_SHARE, FEWEST_PRESUMED] = [0.15, 100];

/**
 * Only likely rows are read, which would teach that most rows are members. So some random unread rows are presumed to be
 * none, as nearly all are. That shapes the ranking alone, and is never kept.
 */
function withPresumed({ answers, classes = [] }: Job, { label }: Recall, taught: Taught, open: number[]): Taught {
  const other = [...taught.values(), ...classes].find((key) => key !== label);
  if (other === undefined) return taught;
  const count = Math.min(open.length * PRESUMED_SHARE, FEWEST_PRESUMED + taught.size);
  const rows = open.filter((row) => answers[row] !== label).slice(0, count);
  return new Map([...rows.map((row) => [row, answers[row] ?? other] as const), ...taught]);
}

/** The presumed rows hold a few members, so the learner's odds come out too low. */
const doubled = (chance: number) => (2 * chance) / (1 + chance);

const MOST_ROUNDS = 30;
/** A round takes this share of the rows that will probably have to be read anyway. A larger one overshoots. */
const ROUND_SHARE = 0.25;

export async function nextRecallStep(
  job: Job,
  recall: Recall,
  lesson: Lesson,
  lots: Lots,
  believe: Believe,
): Promise<Step> {
  const { length } = job.ids;
  const { taught, taken, rounds, target } = lesson;
  const isTaken = new Set(taken);
  const open = drawFrom(
    range(length).filter((row) => !isTaken.has(row)),
    lotsFor(job, "tie"),
    length,
  );
  // The first rows need no learner, so nobody waits for it.
  const beliefs = rounds > 0 || taught.size > 0 ? await believe(withPresumed(job, recall, taught, open)) : undefined;
  const learned = beliefs?.chanceOf?.(recall.label).map(doubled);
  const chance = learned ?? statedChances(job, recall.label);
  const order = open.sort((a, b) => (chance[a] as number) - (chance[b] as number));
  const chances = order.map((row) => chance[row] as number);
  const found = [...taught.values()].filter((key) => key === recall.label).length;
  const { size, unread, doubtful, allowed } = checkSize(chances, recall, found, lesson.skips ?? 0);
  const smallest = Math.ceil(0.5 * Math.sqrt(length));
  const wanted = Math.floor(Math.min(doubtful * ROUND_SHARE, taught.size / 2 + Math.sqrt(length)));
  const more = rounds < 2 ? Math.max(wanted, smallest) : wanted;
  const shares = new Set([recall.share, Math.max(recall.share / 2, 2 * recall.share - 1), (1 + recall.share) / 2]);
  const outlook = [...shares].map((share): [string, number] => [
    `finding ${percent(share, 3)} of ${recall.name}`,
    length - checkSize(chances, { ...recall, share }, found, 0).unread,
  ]);
  const step = { type: "step" as const, target, ...(learned && { unread, outlook }) };
  if (rounds < MOST_ROUNDS && more >= smallest && order.length > 0)
    return { ...step, rows: order.slice(-more).reverse() };
  const sizedFor = { allowed, certainty: recall.certainty, doubts: doubtsToKeep(chances) };
  return { ...step, rows: drawFrom(order, lots, size), order, sizedFor };
}
