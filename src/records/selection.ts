import { inputError } from "../core/errors.js";

/** A moment as the user wrote it, which an age such as "7d" needs to be known again later. */
export interface Moment {
  text: string;
  time: number;
}

const MILLISECONDS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export function ageOf(text: string): number {
  const [, count, unit] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(text) ?? [];
  if (!unit) throw inputError("Give an age such as 30d or 12h.");
  return Number(count) * MILLISECONDS[unit as keyof typeof MILLISECONDS];
}

export function toMoment(given: string | Date | Moment): Moment {
  if (typeof given === "object" && "time" in given) return given;
  const text = typeof given === "string" ? given : String(given.toJSON());
  if (/^[\d. ]+[smhdw]$/.test(text)) return { text, time: Date.now() - ageOf(text) };
  const [, day, clock = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const time = day ? Date.parse(`${day}T${clock}${zone}`) : Number.NaN;
  // JavaScript takes the 30th of February for a day in March.
  if (Number.isNaN(time) || !new Date(String(day)).toISOString().startsWith(String(day)))
    throw inputError("Give an age such as 7d or 12h, a date such as 2026-03-01, or 2026-03-01T14:30.");
  return { text, time };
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
