// Where tools were offered, an answer is a list of calls, or else a reply in words.
import type { Call } from "../../answers/tool-calls.js";
import { canonicalJson, isObject, type Json } from "../../util/json.js";

/** It is empty for a reply in words. */
export function callsIn(answer: Json | undefined): Call[] {
  const isCall = (one: Json) => isObject(one) && typeof one.name === "string" && isObject(one.arguments);
  return Array.isArray(answer) && answer.every(isCall) ? (answer as Call[]) : [];
}

/** A program reads the arguments, so they must be exactly equal. Calls that are made together have no order. */
export function sameCalls(a: Call[], b: Call[]): boolean {
  return String(a.map(canonicalJson).sort()) === String(b.map(canonicalJson).sort());
}
