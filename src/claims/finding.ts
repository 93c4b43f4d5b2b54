import type { Claim } from "../core/result.js";
import type { Passages } from "./passages.js";

/** What one source says of one claim. */
export type Finding = Pick<Claim, "confidence" | "verdict" | "source" | "conflict">;

/** Claims to check against one source. `question` is what their answer replied to. */
export interface Check {
  claims: string[];
  source: Passages;
  question: string;
  /** The source is another answer to that question, and no context. */
  isOtherAnswer: boolean;
}

export const NOT_MENTIONED: Finding = { verdict: "not-mentioned", confidence: 0, source: null };

/** With a passage on each side, the source is no better than a coin's toss. */
export function conflicting(supported: Finding, conflict: Finding["source"]): Finding {
  return { ...supported, verdict: "conflicting", confidence: supported.confidence / 2, ...(conflict && { conflict }) };
}
