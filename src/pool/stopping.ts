import type { PoolPlan, ReadPlan } from "../core/plan.js";
import { meetsStop, pool, poolAsPlanned } from "../core/pool.js";
import type { Answer } from "../core/question.js";
import type { Reading } from "../core/result.js";

/** How many variants to read next, given the readings so far. At 0, the rest are left unread. */
export function nextRound(readings: Reading[], planned: number, stop: ReadPlan["stop"], plan: PoolPlan): number {
  if (!stop) return planned - readings.length;
  if (readings.length === 0) return "after" in stop ? stop.after : 1;
  const isMet =
    "after" in stop
      ? meetsStop(stop, readings.length, poolAsPlanned(readings, plan).confidence)
      : isDecided(readings, planned, stop.threshold, plan.given);
  return isMet ? 0 : 1;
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
