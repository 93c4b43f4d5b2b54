// A sample is all that `tune` sees of a file, so it carries the centres of the rows that were not drawn, in the traces of
// its first rows. Those are the rows that a person can't leave out.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { centresSchema, type StoredCentres } from "../profiles/ranking.js";
import { at, range } from "../util/lists.js";
import type { Trace } from "./trace.js";

/** Once in its trace, a part stays well below the 32,767 characters that Excel keeps of a cell. */
const PART = 15_000;
const MOST_BYTES = 64e6;

/** For the first places of the draw, in order. Null says that the rows had nothing to tell. */
export function partsOf(centres: StoredCentres | null): NonNullable<Trace["centres"]>[] {
  const whole = deflateRawSync(JSON.stringify(centres)).toString("base64url");
  const parts = Math.ceil(whole.length / PART);
  return range(parts).map((part) => ({ text: whole.slice(part * PART, (part + 1) * PART), parts }));
}

/** Undefined unless the rows are of one draw and hold every part. Another draw's rows may be in these centres. */
export function carriedBy(traces: (Trace | undefined)[]): StoredCentres | null | undefined {
  const drawn = traces.filter((trace) => trace?.draw !== undefined) as Trace[];
  const carriers = drawn.filter(({ centres }) => centres);
  if (carriers.length === 0 || new Set(drawn.map(({ draw }) => draw?.id)).size > 1) return undefined;
  const texts = new Map(carriers.map(({ draw, centres }) => [draw?.place, centres?.text]));
  const whole = range(at(carriers, 0).centres?.parts ?? 0).map((part) => texts.get(part + 1) ?? "");
  try {
    const json = inflateRawSync(Buffer.from(whole.join(""), "base64url"), { maxOutputLength: MOST_BYTES });
    return whole.includes("") ? undefined : centresSchema.nullable().parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}
