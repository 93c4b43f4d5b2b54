import { counted, percent } from "../util/format.js";
import type { Bound, Job } from "./job.js";
import { progressOf } from "./progress.js";
import { allowedWrong } from "./rule.js";
import { type Share, sharesOf } from "./shares.js";
import { type State, skippedRows } from "./state.js";

/** What a review came to. */
export interface Outcome extends Partial<Bound> {
  /** Whether the bound holds. It is false until the check and the reading are complete, and if too many were skipped. */
  certified: boolean;
  total: number;
  /** The rows that got a label, and those of them whose answer it changed. */
  read: number;
  corrected: number;
  skipped: number;
  /** The same in words. */
  summary: string;
  /** Where the answers are labels, once the review is complete. */
  shares: Share[];
}

export function outcomeOf(job: Job, bound: Bound | undefined, state: State): Outcome {
  const [total, skipped] = [job.answers.length, skippedRows(state).length];
  const read = state.labels.size - skipped;
  const corrected = [...state.labels].filter(([row, { key }]) => key !== null && key !== job.answers[row]).length;
  const counts = { total, read, corrected, skipped };
  const were = (count: number) => counted(count, "was", "were");
  const work = `${counted(read, "row was", "rows were")} read${
    skipped > 0 ? `, ${were(corrected)} corrected and ${were(skipped)} skipped` : ` and ${were(corrected)} corrected`
  }.`;
  if (!bound) return { certified: false, ...counts, summary: work, shares: [] };
  const { phase, isMet = false } = progressOf(job, bound, state);
  const allowed = allowedWrong(total, bound);
  const verdict = isMet
    ? `With ${percent(bound.certainty, 3)} certainty, at most ${percent(bound.maxError, 3)} of the ${counted(total, "row")} are wrong.`
    : phase === "done"
      ? `Nothing is certified, because a skipped row counts as wrong, and only ${counted(allowed, "row")} may be.`
      : "Nothing is certified yet.";
  const shares = phase === "done" && state.freeze ? sharesOf(job, bound, state, state.freeze) : [];
  return { certified: isMet, ...bound, ...counts, summary: `${verdict} ${work}`, shares };
}
