// How many rows are marked, from samples of the strata that they are divided into. The intervals are approximate.
import { sum } from "../util/lists.js";
import { chanceOfAtMost, firstThat, type Urn } from "./hypergeometric.js";

export interface Estimate {
  estimate: number;
  low: number;
  high: number;
}

/** `seen` of the drawn rows are marked. `unknown` of them got no label, and may be marked or not. */
export interface Stratum extends Urn {
  seen: number;
  unknown: number;
}

/**
 * Mid-p limits, which count half the chance of the very number that was seen. Unlike limits from a variance, they
 * hold where few rows or none are marked. `guess` is the share to take where nothing was seen.
 */
export function markedIn({ seen, unknown, ...urn }: Stratum, certainty: number, guess: number): Estimate {
  const [tail, undrawn] = [(1 - certainty) / 2, urn.total - urn.drawn];
  const below = (count: number, marked: number) =>
    (chanceOfAtMost(count, marked, urn) + (count > 0 ? chanceOfAtMost(count - 1, marked, urn) : 0)) / 2;
  const most = seen + unknown;
  const low = firstThat(seen, seen + undrawn, (marked) => 1 - below(seen, marked) > tail);
  const high = firstThat(most, most + undrawn, (marked) => below(most, marked) <= tail) - 1;
  const estimate = urn.total * (urn.drawn > unknown ? seen / (urn.drawn - unknown) : guess);
  return { estimate, low: Math.min(low, estimate), high: Math.max(high, estimate) };
}

/** The sum of independent estimates. Their distances to each end add up as errors do (Zou and Donner's MOVER). */
export function added(parts: Estimate[]): Estimate {
  const estimate = sum(parts.map((part) => part.estimate));
  const reach = (end: "low" | "high") => Math.sqrt(sum(parts.map((part) => (part[end] - part.estimate) ** 2)));
  return { estimate, low: estimate - reach("low"), high: estimate + reach("high") };
}

export function scaled({ estimate, low, high }: Estimate, factor: number): Estimate {
  const ends = [low * factor, high * factor];
  return { estimate: estimate * factor, low: Math.min(...ends), high: Math.max(...ends) };
}
