// People slip. Rows that were asked twice show how often, and a target counts those slips against its bound.
import { fewestMarked, mostMarked } from "../stats/hypergeometric.js";
import type { Label, State, Twice } from "./state.js";

/** Whether a difference is of the kind that a target minds. `settled` is the row's label now. */
export type Matters = (twice: Twice, settled?: Label) => boolean;

/** The repeats that were drawn at random and answered, and how many of them differed. A second look is no fair sample. */
export function repeatsIn({ seconds, labels }: State, matters?: Matters): { compared: number; differed: number } {
  const counts = { compared: 0, differed: 0 };
  seconds.forEach((twice, row) => {
    if (twice.second.isLook || twice.second.key === null) return;
    counts.compared++;
    if (!twice.agrees && (!matters || matters(twice, labels.get(row)))) counts.differed++;
  });
  return counts;
}

/** Two answers differ where just one of them slips, which for a rate r has the chance 2r(1 - r). */
const rateFor = (differing: number) => (1 - Math.sqrt(Math.max(0, 1 - 2 * differing))) / 2;

/**
 * Limits on the share of answers that are slips, each with this certainty, and how many of people's labels that makes at
 * most. Until a repeat differs, people are taken at their word, as the certificate says.
 */
export function slipsIn(state: State, certainty: number, matters?: Matters) {
  const { compared, differed } = repeatsIn(state, matters);
  if (differed === 0) return { low: 0, high: 0, most: 0 };
  const labels = state.counts.persons;
  let confirmed = 0;
  state.seconds.forEach(({ first, second, agrees }, row) => {
    confirmed += +(agrees && second.key !== null && first.key === state.labels.get(row)?.key);
  });
  const urn = { total: Math.max(labels, compared), drawn: compared };
  const limit = (of: typeof mostMarked) => rateFor(of(differed, urn, 1 - certainty) / urn.total);
  const [low, high] = [limit(fewestMarked), limit(mostMarked)];
  // A label that was confirmed is wrong only if both slipped.
  return { low, high, most: Math.round(high * (labels - confirmed) + high ** 2 * confirmed) };
}
