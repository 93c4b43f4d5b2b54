// The one way to choose rows at random. Each row gets a lot from its id, and the rows with the lowest lots are drawn.
import { createHash } from "node:crypto";
import { range } from "../util/lists.js";

/**
 * The places of all the ids, the lowest lot first. Any first few are a uniform sample, which is the same in whatever
 * order the ids come. Draws with different salts are independent, so a salt must cover all that an earlier draw changed.
 */
export function lowestLots(ids: readonly string[], salt: string): number[] {
  const lots = Float64Array.from(ids, (id) => createHash("sha256").update(`${salt} ${id}`).digest().readUIntBE(0, 6));
  return range(ids.length).sort((a, b) => (lots[a] as number) - (lots[b] as number));
}
