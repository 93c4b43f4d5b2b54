import type { Plan } from "../core/plan.js";
import type { Answer } from "../core/question.js";
import type { Evidence, Reading } from "../core/result.js";
import type { Json } from "../util/json.js";
import { maxBy } from "../util/lists.js";
import { meetsStop, pool, poolAsPlanned, sameAnswer } from "./mean.js";

type Same = (a: Json, b: Json) => boolean;

/** How many variants to read next, given the evidence so far. At 0, the rest are left unread. */
export function nextRound(
  evidence: Evidence[],
  planned: number,
  { read, pool: pooling, vary }: Plan,
  same: Same = sameAnswer,
): number {
  const { stop } = read;
  const readings = evidence.map(({ reading }) => reading);
  if (!stop) return planned - readings.length;
  // No stop may leave a member of a panel unasked.
  if ("lead" in stop) {
    const half = Math.max(vary.members, 2, Math.ceil(planned / 2));
    return readings.length < half ? half - readings.length : +(leadOf(readings) <= stop.lead);
  }
  if (readings.length === 0)
    return Math.max(vary.members, "after" in stop ? stop.after : "agree" in stop ? stop.agree : 1);
  if ("agree" in stop) return allAgree(evidence, same) ? 0 : planned - readings.length;
  const isMet =
    "after" in stop
      ? meetsStop(stop, readings.length, poolAsPlanned(readings, pooling).confidence)
      : isDecided(readings, planned, stop.threshold, pooling.given);
  return isMet ? 0 : 1;
}

/** Whether a reply was asked for a confidence, and gave an answer without one that could be read. */
export function lacksConfidence({ reading, stated }: Pick<Evidence, "reading" | "stated">): boolean {
  return reading.length > 0 && typeof stated === "string";
}

/** How much more the best answer's probabilities add up to than the next one's. */
function leadOf(readings: Reading[]): number {
  const [best, next] = pool(readings).distribution;
  return ((best?.probability ?? 0) - (next?.probability ?? 0)) * readings.length;
}

function allAgree(evidence: Evidence[], same: Same): boolean {
  const favourites = evidence.map(({ reading }) => maxBy(reading, ({ probability }) => probability)?.answer ?? null);
  // A lone reply agrees with itself, so it is enough only if it says how sure it is.
  if (evidence.length === 1) return favourites[0] !== null && typeof evidence[0]?.stated === "number";
  return favourites.every((answer) => same(favourites[0] ?? null, answer));
}

/** Whether the unread variants could no longer change the decision, nor the answer of an accepted one. */
function isDecided(readings: Reading[], planned: number, threshold: number, given?: Answer): boolean {
  const unread: Reading[] = Array.from({ length: planned - readings.length }, () => []);
  const { confidence, distribution, noneOfThese, answer } = pool([...readings, ...unread], given);
  const open = unread.length / planned;
  const leader = given === undefined ? (distribution[0]?.probability ?? 0) : confidence;
  const rival = given === undefined ? Math.max(distribution[1]?.probability ?? 0, noneOfThese) : -1;
  return leader + open < threshold - 1e-9 || (answer !== null && confidence >= threshold && confidence > rival + open);
}
