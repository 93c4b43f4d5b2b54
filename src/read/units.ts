import type { Session } from "../calls/session.js";
import type { Answer, Question } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import { groupBy, maxBy, sum } from "../util/lists.js";

/** The unit that a number came with, in a given answer or else in the replies that back it. */
export function unitBehind(answer: Answer, evidence: Evidence[], { givenUnit }: Question): string | undefined {
  return givenUnit ?? evidence.find(({ reading, unit }) => unit && reading[0]?.answer === answer)?.unit;
}

/**
 * 5 km is not 5 m, though both answers are the number 5. Where one number comes with two units, only the replies with
 * the weightiest unit back it, or those with a given answer's. A bare number agrees with a unit only if there is no other.
 */
export function withOneUnitEach(
  evidence: Evidence[],
  question: Question,
  session: Session,
  given?: Answer,
): Evidence[] {
  const outvoted = new Set<Evidence>();
  for (const [value, replies] of groupBy(evidence, ({ reading }) => reading[0]?.answer)) {
    const fixed = value === given ? question.givenUnit : undefined;
    const units = new Set([fixed, ...replies.map(({ unit }) => unit)].filter(Boolean));
    if (units.size < 2) continue;
    const weightOf = (unit?: string) =>
      sum(replies.map((reply) => (reply.unit === unit ? (reply.reading[0]?.probability ?? 0) : 0)));
    const leader = fixed ?? maxBy([...units], weightOf);
    for (const reply of replies) if (reply.unit !== leader) outvoted.add(reply);
    session.warn(
      "mixed-units",
      `The number ${value} came with different units (${[...units].join(", ")}), which don't agree.`,
    );
  }
  return evidence.map((entry) => (outvoted.has(entry) ? { ...entry, reading: [] } : entry));
}
