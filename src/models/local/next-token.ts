import type { ControlledEvaluateIndexOutput, ControlledEvaluateInputItem, Token } from "node-llama-cpp";
import { failedCall } from "../../core/errors.js";

interface Sampling {
  temperature: number;
  seed?: number;
}

/** Every filter is off: trimming unlikely tokens would inflate agreement and skew the probabilities. */
export const UNTRIMMED = { topK: 0, topP: 1, minP: 0 };

/** Feeds `token`, and asks for the next token with the chances of `watched` and of the `top` likeliest. */
export function withChances(
  token: Token,
  watched: Token[],
  top = 1,
  sampling: Sampling = { temperature: 0 },
): ControlledEvaluateInputItem {
  // The total weight is relative to the highest logit, so that one is always needed.
  const filter = { tokens: watched, includeSelected: true, includeTop: Math.max(1, top) };
  const options = { ...UNTRIMMED, ...sampling };
  return [token, { generateNext: { token: true, logits: { filter }, totalLogitWeight: true, options } }];
}

export function logprobsOf(output: ControlledEvaluateIndexOutput | undefined): Map<Token, number> {
  const { logits, totalLogitWeight } = output?.next ?? {};
  if (!logits || !totalLogitWeight) throw failedCall("The model returned no probabilities.");
  const logTotal = Math.max(...logits.values()) + Math.log(totalLogitWeight);
  return new Map([...logits].map(([token, logit]) => [token, logit - logTotal]));
}
