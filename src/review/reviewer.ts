import type { Json } from "../util/json.js";
import type { Review } from "./review.js";

/** A reviewer that answers by itself: a function or a model. People come to the same loop through the page. */
export interface Reviewer {
  name?: string;
  /** Whether it is given the model's answer. */
  seesAnswers: boolean;
  /** Gives each of the rows its right answer, or null to skip it. */
  read(rows: number[], give: (row: number, answer: Json) => void): Promise<void>;
}

/** Takes a review to its end. `onRows` is told before each lot of rows is read. */
export async function reviewWith(review: Review, reviewer: Reviewer, onRows?: () => void): Promise<void> {
  const given = { by: "reviewer" as const, reviewer: reviewer.name, suggested: reviewer.seesAnswers };
  for (await review.ready(); review.progress.phase !== "done"; await review.ready()) {
    if (review.problem) throw new Error(review.problem);
    onRows?.();
    await reviewer.read(review.progress.due, (row, answer) => review.give(row, answer, given));
  }
}
