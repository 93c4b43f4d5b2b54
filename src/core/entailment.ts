/** What an entailment model says of a premise and a claim. A request to its `score` has these as its continuations. */
export const ENTAILMENT_LABELS = ["entailment", "neutral", "contradiction"];

export interface Pair {
  premise: string;
  claim: string;
}

/** The chances that a premise supports a claim and that it contradicts it. What they lack of 1 is "not mentioned". */
export interface Entailment {
  supports: number;
  contradicts: number;
}
