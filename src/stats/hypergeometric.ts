// Exact chances for a sample that is drawn without replacement.

/** `drawn` rows of `total`, each set of them as likely as any other. */
export interface Urn {
  total: number;
  drawn: number;
}

const LOG_FACTORIALS = [0];

function logFactorial(count: number): number {
  for (let next = LOG_FACTORIALS.length; next <= count; next++)
    LOG_FACTORIALS.push((LOG_FACTORIALS[next - 1] as number) + Math.log(next));
  return LOG_FACTORIALS[count] as number;
}

const logChoose = (all: number, some: number) => logFactorial(all) - logFactorial(some) - logFactorial(all - some);

/** The chance that the sample holds at most `seen` marked rows, when `marked` rows are marked in all. */
export function chanceOfAtMost(seen: number, marked: number, { total, drawn }: Urn): number {
  if (seen >= Math.min(marked, drawn)) return 1;
  let chance = 0;
  for (let count = Math.max(0, drawn - (total - marked)); count <= seen; count++)
    chance += Math.exp(logChoose(marked, count) + logChoose(total - marked, drawn - count) - logChoose(total, drawn));
  return Math.min(1, chance);
}

/** The first whole number from `low` to `high` that passes a test which all later ones pass too, or else `high + 1`. */
export function firstThat(low: number, high: number, passes: (value: number) => boolean): number {
  let [from, to] = [low, high + 1];
  while (from < to) {
    const middle = Math.floor((from + to) / 2);
    if (passes(middle)) to = middle;
    else from = middle + 1;
  }
  return from;
}

/** An upper confidence limit on the marked rows in all. It is too low with a chance of at most `risk`. */
export function mostMarked(seen: number, urn: Urn, risk: number): number {
  return firstThat(seen, urn.total - urn.drawn + seen, (marked) => chanceOfAtMost(seen, marked, urn) <= risk) - 1;
}

/** The lower limit, which is too high with a chance of at most `risk`. */
export function fewestMarked(seen: number, urn: Urn, risk: number): number {
  return firstThat(seen, urn.total, (marked) => 1 - chanceOfAtMost(seen - 1, marked, urn) > risk);
}
