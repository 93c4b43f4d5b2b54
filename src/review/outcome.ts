import { counted, someOf } from "../util/format.js";
import { learnedAnswers } from "./finished.js";
import type { Review } from "./review.js";
import { skippedRows } from "./state.js";
import type { Goal } from "./targets/table.js";
import type { Share } from "./targets/target.js";

/** What a review came to. */
export interface Outcome extends Partial<Goal> {
  /** Whether the goal is met. It is false until the check and the reading are complete, and if too many were skipped. */
  certified: boolean;
  total: number;
  /** The rows that got a label, and those of them whose answer it changed. */
  read: number;
  corrected: number;
  skipped: number;
  /** The unread rows that took a likelier label than the model's. */
  learned: number;
  /** The names of those whose answers count as right. */
  reviewers: string[];
  /** The same in words. */
  summary: string;
  /** Where the answers are labels, once the review is complete. */
  shares: Share[];
}

export function outcomeOf(review: Review): Outcome {
  const { state, parts, progress } = review;
  const { job, goal, targets } = parts;
  const labels = [...state.labels].filter(([, { key }]) => key !== null);
  const counts = {
    total: job.ids.length,
    read: labels.length,
    corrected: labels.filter(([row, { key }]) => key !== job.answers[row]).length,
    skipped: skippedRows(state).length,
    learned: learnedAnswers(review).size,
    reviewers: [...new Set(labels.flatMap(([, { reviewer }]) => reviewer ?? []))],
  };
  const certified = goal !== undefined && progress.isMet === true;
  // A row that was taken back holds up every target.
  const isHeldUp = state.undone.size > 0;
  const findings = targets.map((target) =>
    target.finding?.(state, isHeldUp ? { phase: "finish", due: [] } : target.progress(state)),
  );
  const whose =
    certified && counts.reviewers.length > 0 && `The answers of ${someOf(counts.reviewers)} count as right.`;
  const summary = [...new Set(findings.map((one) => one?.sentence)), workText(counts), whose].filter(Boolean).join(" ");
  return { certified, ...goal, ...counts, summary, shares: findings.findLast((one) => one?.shares)?.shares ?? [] };
}

function workText({ read, corrected, skipped, learned }: Pick<Outcome, "read" | "corrected" | "skipped" | "learned">) {
  const were = (count: number) => counted(count, "was", "were");
  const rest =
    skipped > 0 ? `, ${were(corrected)} corrected and ${were(skipped)} skipped` : ` and ${were(corrected)} corrected`;
  const taught = learned > 0 ? ` ${counted(learned, "unread row")} took a learned answer.` : "";
  return `${counted(read, "row was", "rows were")} read${rest}.${taught}`;
}
