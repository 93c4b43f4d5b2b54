/** A moment as the user wrote it, which an age such as "7d" needs to be known again later. */
export interface Moment {
  text: string;
  time: number;
}

/** Which of a store's exchanges are meant. */
export interface Selection {
  since?: Moment;
  /** Up to this moment, and not including it. */
  until?: Moment;
  /** A kind's name. Where tools are offered, ":words" or ":calls" after it says which replies a profile is for. */
  kind?: string;
}

export function isWithin({ time }: { time: number }, { since, until }: Selection): boolean {
  return time >= (since?.time ?? -Infinity) && time < (until?.time ?? Infinity);
}

export type Shape = "words" | "calls";

export function kindAsked({ kind }: Selection): { name?: string; shape?: Shape } {
  const [, name, shape] = /^(.*?)(?::(words|calls))?$/s.exec(kind ?? "") ?? [];
  return { name: name || undefined, shape: shape as Shape | undefined };
}
