import { asReleased } from "../changes.js";
import { digest } from "./script.js";

const pick = (value, keys) => Object.fromEntries(keys.map((key) => [key, value[key]]));
const RATED = ["answer", "confidence", "decision", "certified"];

/** What a program would act on in a result. Keys that later releases add stay out of it. */
export function outcomeOf(result) {
  if (result instanceof Error || result.error) return { error: result.code ?? result.message };
  const { fields, claims, toolChoice } = result;
  const outcome = {
    ...pick(result, [...RATED, "mean", "answerSet", "escalated"]),
    fields: fields && Object.fromEntries(Object.entries(fields).map(([path, field]) => [path, pick(field, RATED)])),
    claims: claims?.map((claim) => pick(claim, ["text", "verdict", "confidence"])),
    toolChoice: toolChoice && pick(toolChoice, ["answer", "confidence"]),
  };
  return JSON.parse(JSON.stringify(outcome));
}

export const settled = (asking) => asking.then(outcomeOf, outcomeOf);

/** A digest of the requests and one of the result, each beside a figure that hints at what moved. */
export const digestsOf = (sent, outcome) => ({
  requests: `${digest(sent.map(asReleased).toSorted().join("\n"))} ${sent.length}`,
  result: `${digest(JSON.stringify(outcome))} ${outcome.error ?? outcome.confidence}`,
});
