import type { Question } from "../core/question.js";
import type { Reading } from "../core/result.js";
import type { RoundResult } from "../read/readers.js";

export interface Proposal {
  /** With the choices that the variants will show. */
  question: Question;
  /** The weight that stays with choices outside a shortlist, and the share left for those inside. */
  outside?: { chances: Reading; inside: number };
  /** Set when there is nothing left to compare, so the proposal's own readings are the result. */
  settled?: RoundResult;
}

/** A reading over a shortlist, as one over all the choices. */
export function widen(reading: Reading, { outside }: Proposal): Reading {
  if (!outside || reading.length === 0) return reading;
  return [
    ...reading.map((entry) => ({ ...entry, probability: entry.probability * outside.inside })),
    ...outside.chances,
  ];
}
