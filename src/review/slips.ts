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

/** A lower limit on the share of answers that are slips. */
export function leastSlipRate(state: State, certainty: number): number {
  const { compared, differed } = repeatsIn(state);
  if (differed === 0) return 0;
  const urn = { total: Math.max(state.counts.persons, compared), drawn: compared };
  return rateFor(fewestMarked(differed, urn, 1 - certainty) / urn.total);
}

/**
 * An upper limit on the slips among people's labels. The repeats' answers are a sample of all answers, and each difference
 * shows one slip among them. Until a repeat differs, people are taken at their word, as the certificate says.
 */
export function slipsIn(state: State, certainty: number, matters?: Matters): number {
  const { compared, differed } = repeatsIn(state, matters);
  if (differed === 0) return 0;
  let confirmed = 0;
  state.seconds.forEach(({ first, second, agrees }, row) => {
    confirmed += +(agrees && second.key !== null && first.key === state.labels.get(row)?.key);
  });
  // Two slips may agree. That hides them from the count, and leaves a few confirmed labels wrong.
  const rate = rateFor(differed / compared);
  const atRisk = Math.round(state.counts.persons - confirmed * (1 - rate));
  const most = mostMarked(differed, { total: 2 * compared + atRisk, drawn: 2 * compared }, 1 - certainty);
  return Math.round((most - differed) / (1 - rate));
}
