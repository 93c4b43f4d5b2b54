import type { Method } from "../core/method.js";
import { confidenceOf, meetsStop, pool } from "../core/pool.js";
import type { Answer, Question } from "../core/question.js";
import type { Reading } from "../core/result.js";

/** When the variants after those read so far can be left unread. */
interface Stop {
  /** How many to read before asking. The rest are then read one at a time. */
  after: number;
  isMet(readings: Reading[], planned: number): boolean;
}

/** A document's fields and the baselines' scores are no mean of the readings, which both kinds of stop reason about. */
export function canStop({ schema }: Question, method: Method): boolean {
  return method.pool === "mean" && !schema;
}

export function stopFor(question: Question, method: Method, threshold?: number): Stop | undefined {
  const { stop } = method;
  if (!stop || !canStop(question, method)) return undefined;
  if (stop !== "decided")
    return {
      after: stop.after,
      isMet: (readings) =>
        meetsStop(stop, readings.length, confidenceOf(pool(readings, question.given), method.asPublished)),
    };
  if (threshold === undefined) return undefined;
  return { after: 1, isMet: (readings, planned) => isDecided(readings, planned, threshold, question.given) };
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
