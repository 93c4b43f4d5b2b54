import { verdictOf } from "../core/labelled.js";
import { labelKey } from "../core/labels.js";
import type { Said } from "../sources/joined-labels.js";
import type { Recorded } from "../traffic/recorded.js";
import { answerOf, callsOf } from "../traffic/recorded-reply.js";
import { canonicalJson, display, type Json, tryParseJson } from "../util/json.js";

const wholeAnswer = (recorded: Recorded): Json => callsOf(recorded) ?? answerOf(recorded);

function isSameAnswer(a: Recorded, b: Recorded): boolean {
  const keyOf = (recorded: Recorded) => {
    const calls = callsOf(recorded);
    if (calls) return canonicalJson(calls.map(canonicalJson).sort());
    const text = display(answerOf(recorded));
    const value = tryParseJson(text);
    return typeof value === "object" ? canonicalJson(value) : labelKey(text);
  };
  return (
    keyOf(a) === keyOf(b) || Boolean(a.exchange && canonicalJson(a.exchange.reply) === canonicalJson(b.exchange?.reply))
  );
}

/**
 * What is known of a new reply from the label of the old one. A right answer holds for any reply. A verdict is about the
 * answer that it judged, and says something of another only where there is one right answer and that was it.
 */
export function movedLabel(said: Said | undefined, old: Recorded, replayed: Recorded): Said | undefined {
  if (!said) return undefined;
  const isFreeText = !callsOf(old) && (old.setup?.task.type ?? "text") === "text";
  // Beside a long answer, yes or no in the column of right answers is a verdict.
  const misplaced = old.setup?.method.claims ? verdictOf(display(said.expected ?? "")) : undefined;
  const isCorrected = said.corrected !== undefined;
  const expected = (misplaced === undefined ? said.expected : undefined) ?? (said.corrected || undefined);
  const verdict = isCorrected ? false : (said.verdict ?? misplaced);
  if (isSameAnswer(old, replayed)) return { expected, verdict };
  if (expected !== undefined) return { expected };
  if (!verdict) return undefined;
  if (!isFreeText) return { expected: wholeAnswer(old) };
  // The right reply was one in words, so a call is wrong. Other words may be right too.
  return callsOf(replayed) ? { verdict: false } : undefined;
}
