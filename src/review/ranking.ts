import type { Job } from "./job.js";

/** The key of the right answer, for each row that has a label. */
export type Taught = Map<number, string>;

/** Each row's chance of being wrong. */
export type Ranking = (taught: Taught) => Float64Array;

export async function openRanking({ answers, confidences }: Job): Promise<Ranking> {
  return (taught) => {
    const wrong = [...taught].filter(([row, key]) => answers[row] !== key).length;
    const rate = (wrong + 1) / (taught.size + 2);
    return Float64Array.from(confidences, (confidence) => (rate + (1 - (confidence ?? 1 - rate))) / 2);
  };
}
