// Guesses that steer the effort. The bound rests on none of them.

import { firstThat } from "../../stats/hypergeometric.js";
import { mean } from "../../util/lists.js";
import { tolerates } from "./rule.js";

export interface Forecast {
  /** The size of the check that leaves the most rows unread. */
  size: number;
  unread: number;
  /** How many rows will rank below the cut. */
  doubtful: number;
}

/** The middles of seven equally likely parts of a normal distribution. */
const QUANTILES = [-1.47, -0.79, -0.37, 0, 0.37, 0.79, 1.47];
/** How far off the ranking's chances may be as a whole, in logs. */
const DOUBT = 0.3;
/** A smaller check than this many times the root of the rows says too little about each label's share. */
const LEAST_CHECK = 3;

/** `chances` are the rows' chances of being wrong, in ascending order. */
export function forecast(chances: number[], allowed: number, certainty: number): Forecast {
  const total = chances.length;
  let sum = 0;
  const wrongAbove = chances.map((chance) => (sum += chance));
  const rowsHolding = (wrong: number) => firstThat(0, total - 1, (place) => (wrongAbove[place] as number) >= wrong);
  const standing = Math.min(allowed, total);
  let best = { size: 0, unread: standing, doubtful: total - standing };
  if (allowed === 0) return best;
  for (let k = 0; ; k = Math.max(k + 1, Math.round(k * 1.1))) {
    // Each k is worth only the smallest check that tolerates it.
    const size = firstThat(1, total, (drawn) => tolerates(k, { total, drawn }, allowed, certainty));
    if (total - size <= best.unread) return best;
    if (size < LEAST_CHECK * Math.sqrt(total)) continue;
    const undrawn = 1 - size / total;
    const spread = Math.hypot(Math.sqrt(undrawn / (k + 1)), DOUBT);
    const cut = mean(QUANTILES.map((z) => rowsHolding((((k + 1) * total) / size) * Math.exp(z * spread))));
    if (cut * undrawn > best.unread) best = { size, unread: cut * undrawn, doubtful: total - cut };
  }
}
