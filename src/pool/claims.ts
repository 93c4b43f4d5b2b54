import type { Findings } from "../core/result.js";
import { mean } from "../util/lists.js";
import type { Score } from "./mean.js";

const NOTHING_TO_CHECK = {
  code: "nothing-to-check",
  message: "The answer makes no claim, as in a refusal. There is nothing to check, so it is never accepted.",
};

/** A long answer is as sure as its weakest claim. */
export function poolClaims({ answer = null, evidence, checked = { claims: [], agreed: 0 } }: Findings): Score {
  const { claims, agreed } = checked;
  const unanswered = evidence.length > 0 ? mean(evidence.map(({ reading }) => +(reading.length === 0))) : 0;
  const rest = { claims, unanswered, noneOfThese: 0, ambiguity: 0 };
  if (answer === null || claims.length === 0)
    return { ...rest, answer: null, confidence: 0, agreed: 0, distribution: [], warnings: [NOTHING_TO_CHECK] };
  const confidence = Math.min(...claims.map((claim) => claim.confidence));
  return { ...rest, answer, confidence, agreed, distribution: [{ answer, probability: confidence }] };
}
