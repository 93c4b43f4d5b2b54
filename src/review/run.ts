import type { Json } from "../util/json.js";
import type { Bound, Job } from "./job.js";
import { nextLesson, type Planner } from "./planner.js";
import { progressOf } from "./progress.js";
import { apply, newState, type State } from "./state.js";

/** Takes a review from start to end. `label` gives the right answers of some rows, with null for one that it skips. */
export async function runReview(
  job: Job,
  bound: Bound,
  plan: Planner,
  label: (rows: number[]) => Promise<Json[]> | Json[],
): Promise<State> {
  const state = newState();
  for (;;) {
    const { phase, due } = progressOf(job, bound, state);
    if (phase === "done") return state;
    const answers = await label(due);
    for (const [index, row] of due.entries()) apply(state, { type: "label", row, answer: answers[index] ?? null });
    const lesson = nextLesson(job, state);
    if (lesson) apply(state, await plan(lesson));
  }
}
