import type { StoredCentres } from "../profiles/ranking.js";
import { at, range } from "../util/lists.js";
import { seededRandom, shuffled } from "../util/random.js";
import { type AnsweredRow, centresOf, type Reporting, type RowCentres } from "./rows.js";
import { spaceOf } from "./space.js";
import type { View } from "./support.js";

/** More rows than this hardly move a centre, and each one adds its hash to a profile. */
export const MOST_STORED_ROWS = 10_000;

const toBase64 = (bytes: Uint8Array) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const fromBase64 = (text: string) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** Centres for a profile. There are none where similar rows say nothing. */
export async function storedCentresOf(rows: readonly AnsweredRow[], reporting?: Reporting) {
  const some = shuffled(seededRandom("centres"), rows).slice(0, MOST_STORED_ROWS);
  const { centres, warnings } = await centresOf(some, reporting);
  return { stored: centres.strength > 0 ? toStored(centres) : undefined, warnings };
}

export function toStored({ members, views, ...rest }: RowCentres): StoredCentres {
  const keys = rest.answers.map((): string[] => []);
  for (const [key, answers] of members) for (const answer of answers) at(keys, answer).push(key);
  return { ...rest, rows: keys.map((its) => its.sort().join(" ")), views: views.map(storedView) };
}

/** Roots keep the small values, which are most of a row's own part in a sum. */
function storedView({ space: { counts, sums }, sharpness, rarity }: View): StoredCentres["views"][number] {
  const { length } = counts;
  const largest = range(length).fill(0);
  for (const [cell, value] of sums.entries())
    largest[cell % length] = Math.max(at(largest, cell % length), Math.abs(value));
  const bytes = Int8Array.from(sums, (value, cell) =>
    Math.round(Math.sign(value) * 127 * Math.sqrt(Math.abs(value) / (at(largest, cell % length) || 1))),
  );
  return {
    rarity: rarity && toBase64(rarity),
    sharpness,
    counts,
    largest,
    sums: toBase64(new Uint8Array(bytes.buffer)),
  };
}

/** A server sets every request against the same centres. */
const OPENED = new WeakMap<StoredCentres, RowCentres>();

export function fromStored(stored: StoredCentres): RowCentres {
  const known = OPENED.get(stored);
  if (known) return known;
  const { rows, views, ...rest } = stored;
  const members = new Map<string, number[]>();
  for (const [answer, keys] of rows.entries())
    for (const key of keys.split(" ")) members.set(key, [...(members.get(key) ?? []), answer]);
  const opened = views.map(({ rarity, sharpness, counts, largest, sums }): View => {
    const values = Float32Array.from(
      new Int8Array(fromBase64(sums).buffer),
      (byte, cell) => Math.sign(byte) * (byte / 127) ** 2 * at(largest, cell % counts.length),
    );
    return { space: spaceOf(counts, values), sharpness, rarity: rarity ? fromBase64(rarity) : undefined };
  });
  const centres = { ...rest, members, views: opened };
  OPENED.set(stored, centres);
  return centres;
}
