// All that a target asks of the learner.
import type { Job } from "./job.js";
import { createRanking } from "./ranking.js";
import type { Taught } from "./similar.js";

export type { Taught };

export interface Beliefs {
  /** The key of each row's likeliest answer. It is the model's where nothing is learned. */
  answers: (string | null)[];
  /** The chance that this answer is wrong. */
  doubt: Float64Array;
  /** Each row's chance of having one label. For a labelled row, it doesn't rest on its own label. */
  chanceOf?(key: string): Float64Array;
}

export type Believe = (taught: Taught) => Promise<Beliefs>;

export function createBeliefs(job: Job): Believe {
  const ranking = createRanking(job);
  return async (taught) => ({ answers: job.answers, doubt: ranking(taught) });
}
