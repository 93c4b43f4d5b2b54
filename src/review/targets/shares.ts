import { fewestMarked, mostMarked } from "../../stats/hypergeometric.js";
import { range } from "../../util/lists.js";
import type { Job } from "../job.js";
import { type State, skippedRows } from "../state.js";
import type { Check } from "./error-check.js";
import { counterOf, sharesAmong, Tally, unreadPart } from "./estimates.js";
import type { Bound } from "./rule.js";
import type { Share } from "./target.js";

/** How the labels of some rows moved them: into a class, out of it, or who knows where, by their frozen answer. */
function movesIn(rows: number[], { answers }: Check, { labels }: State) {
  const moves = { into: new Tally(), outOf: new Tally(), skipped: new Tally(), skips: 0 };
  for (const row of rows) {
    const [key, answer = null] = [labels.get(row)?.key, answers[row]];
    if (key === undefined || key === answer) continue;
    if (key === null) moves.skips++;
    else moves.into.add(key);
    (key === null ? moves.skipped : moves.outOf).add(answer);
  }
  return moves;
}

/**
 * The check is a uniform sample of the frozen rows. So it gives exact limits on how many of those belong in a class and
 * were not put there, and on how many were put there wrongly. Less the ones that were found, these limit the true share.
 */
export function sharesOf(job: Job, { certainty }: Bound, state: State, frozen: Check): Share[] {
  const { order, rows: check } = frozen;
  if (!job.classes) return [];
  const [final, unread, skipped] = [new Tally(), new Tally(), new Tally()];
  for (const [row, answer] of frozen.answers.entries()) {
    const label = state.labels.get(row);
    final.add(label?.key ?? answer);
    if (!label) unread.add(answer);
    else if (label.key === null) skipped.add(answer);
  }
  const [total, skips] = [job.answers.length, skippedRows(state).length];
  const [seen, found] = [movesIn(check, frozen, state), movesIn(order, frozen, state)];
  // Each interval has two ends, and each end rests on two limits.
  const [urn, risk] = [{ total: order.length, drawn: check.length }, (1 - certainty) / 4];
  /** Limits on such moves among the unread rows. A skipped row is counted whichever way widens them. */
  function hidden(way: "into" | "outOf", label: string, skipsOf: (moves: typeof seen) => number, room: number) {
    const [drawn, known] = [seen[way].of(label), found[way].of(label)];
    const within = (count: number) => Math.min(room, Math.max(0, count));
    return {
      least: within(fewestMarked(drawn, urn, risk) - known - skipsOf(found)),
      most: within(mostMarked(drawn + skipsOf(seen), urn, risk) - known),
    };
  }
  const all = range(total);
  const estimated = counterOf(all, state, unreadPart(frozen, state), certainty);
  return sharesAmong(all, job, state, frozen.answers, (label) => {
    const count = final.of(label);
    const elsewhere = total - state.labels.size - unread.of(label);
    const missed = hidden("into", label, (moves) => moves.skips - moves.skipped.of(label), elsewhere);
    const extra = hidden("outOf", label, (moves) => moves.skipped.of(label), unread.of(label));
    const low = Math.min(count, count + missed.least - extra.most - skipped.of(label));
    const high = Math.max(count, count + missed.most - extra.least + skips - skipped.of(label));
    return { estimate: Math.min(high, Math.max(low, estimated(label).estimate)), low, high };
  });
}
