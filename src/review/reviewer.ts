import { allFinished } from "../util/async.js";
import type { Json } from "../util/json.js";
import { range } from "../util/lists.js";
import type { Review } from "./review.js";

/** A reviewer that answers by itself: a function or a model. People come to the same loop through the page. */
export interface Reviewer {
  name?: string;
  /** Whether it is given the model's answer. */
  seesAnswers: boolean;
  /** How many rows it is given at once. */
  concurrency: number;
  /** A row's right answer, or null to skip it. */
  answer(row: number): Promise<Json>;
}

/** Takes a review to its end. Once an answer has failed, no other is asked for, and those under way are still kept. */
export async function reviewWith(review: Review, reviewer: Reviewer): Promise<void> {
  const given = { by: "reviewer" as const, reviewer: reviewer.name, suggested: reviewer.seesAnswers };
  for (await review.ready(); review.progress.phase !== "done"; await review.ready()) {
    if (review.problem) throw new Error(review.problem);
    const waiting = review.progress.due.toReversed();
    async function work(): Promise<void> {
      try {
        for (let row = waiting.pop(); row !== undefined; row = waiting.pop())
          review.give(row, await reviewer.answer(row), given);
      } finally {
        waiting.length = 0;
      }
    }
    await allFinished(range(Math.min(reviewer.concurrency, waiting.length)).map(work));
  }
}
