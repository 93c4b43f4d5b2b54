import type { Decision, Result } from "../core/result.js";

/** A threshold that the user chose. Nothing certifies it. */
export function decideByThreshold(result: Result, threshold: number): Result {
  const decide = (confidence: number): { decision: Decision; certified: boolean } => ({
    decision: result.answer !== null && confidence >= threshold ? "accept" : "review",
    certified: false,
  });
  const fields = Object.entries(result.fields ?? {}).map(([path, field]) => [
    path,
    { ...field, ...decide(field.confidence) },
  ]);
  return { ...result, ...decide(result.confidence), ...(result.fields && { fields: Object.fromEntries(fields) }) };
}
