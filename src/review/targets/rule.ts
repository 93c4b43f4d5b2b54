// The exact rule. The rows are frozen in order of trust, and a uniform sample of them is labelled. Let B be how many may
// stay wrong. Every row above the sample's (k + 1)th wrong row stands. More than B wrong rows stand only if at most k of
// the first B + k + 1 wrong rows were drawn, and k is the largest number for which that is unlikely enough.
import { chanceOfAtMost, mostMarked, type Urn } from "../../stats/hypergeometric.js";

export interface Bound {
  /** The share of the finished file that may be wrong. */
  maxError: number;
  /** The chance, over the draw of the check, that the bound holds. */
  certainty: number;
}

export function allowedWrong(rows: number, { maxError }: Bound): number {
  // 0.29 * 100 is a little under 29.
  return Math.floor(maxError * rows + 1e-9);
}

/** Whether the rule holds with this k. */
export function tolerates(k: number, urn: Urn, allowed: number, certainty: number): boolean {
  return allowed + k + 1 <= urn.total && chanceOfAtMost(k, allowed + k + 1, urn) <= 1 - certainty;
}

/** The rule's k, or -1 if the sample is too small to have one. */
export function toleratedWrong(urn: Urn, allowed: number, certainty: number): number {
  let k = -1;
  while (tolerates(k + 1, urn, allowed, certainty)) k++;
  return k;
}

export interface Cut {
  /** This many rows stand, from the top of the order. */
  standing: number;
  /** At most this many of those are wrong and were not drawn, with the bound's certainty. */
  mostWrong: number;
}

/** `wrongPlaces` are the places in the order of the sample's wrong rows, in ascending order. */
export function cutOf(wrongPlaces: number[], urn: Urn, allowed: number, certainty: number): Cut {
  const k = toleratedWrong(urn, allowed, certainty);
  if (k < 0) return { standing: 0, mostWrong: 0 };
  const standing = wrongPlaces[k];
  if (standing !== undefined) return { standing, mostWrong: allowed };
  // With fewer wrong rows than k + 1 in the sample, the same risk covers a lower limit. That leaves room for skipped rows.
  const seen = wrongPlaces.length;
  return { standing: urn.total, mostWrong: mostMarked(seen, urn, 1 - certainty) - seen };
}
