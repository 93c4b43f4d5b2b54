import { canonicalJson } from "../core/json.js";
import type { Method } from "../core/method.js";
import { withoutAddress } from "../core/model.js";
import type { Pins } from "../core/profile.js";
import type { Question } from "../core/question.js";
import { fingerprint } from "../core/random.js";
import type { Result } from "../core/result.js";
import type { SessionOptions } from "../core/session.js";
import { PROMPTS_VERSION } from "../vary/templates.js";

type Helpers = Pick<SessionOptions, "judge" | "rewriter">;

/** What one result was measured on: everything that a calibrator or a guarantee depends on. */
export function pinsOf(question: Question, method: Method, { judge, rewriter }: Helpers, result: Result): Pins {
  const system = question.history.filter(({ role }) => role === "system");
  const parts = {
    method: { ...method, name: undefined, vary: method.vary.map(String), read: String(method.read) },
    "type of question": question.type,
    labels: question.choices.map(({ label, description }) => [label, description]),
    instruction: question.instruction,
    context: question.context,
    "system prompt": system,
    "earlier turns": question.history.filter(({ role }) => role !== "system"),
    examples: question.examples.map(({ question, answer }) => [question, answer]),
    schema: question.schema?.json,
    judge: typeof judge === "function" ? String(judge) : judge?.id,
    rewriter: rewriter?.id,
    // Where each row has its own, only that it had one can be pinned.
    "use of an instruction": Boolean(question.instruction),
    "use of a context": Boolean(question.context),
    "use of a system prompt": system.length > 0,
    "use of examples": question.examples.length > 0,
  };
  return {
    model: result.model.id,
    servedBy: result.model.servedBy,
    readers: [String(result.method.read)],
    answers: question.given === undefined ? "own" : "given",
    promptsVersion: PROMPTS_VERSION,
    fingerprints: Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [name, fingerprint(canonicalJson(part ?? null))]),
    ),
  };
}

/** The pins of a whole set of rows. What differs between them, such as each row's own choices, is not pinned. */
export function mergePins(a: Pins, b: Pins): Pins {
  const union = (first: string[], second: string[]) => [...new Set([...first, ...second])].sort();
  const shared = Object.entries(a.fingerprints).filter(([name, print]) => b.fingerprints[name] === print);
  return {
    ...a,
    servedBy: union(a.servedBy, b.servedBy),
    readers: union(a.readers, b.readers),
    fingerprints: Object.fromEntries(shared),
  };
}

/** What differs from the pins, in words. */
export function differences(pinned: Pins | null, now: Pins): string[] {
  if (!pinned) return ["the source of the scores (it was made from a table)"];
  const otherServed = now.servedBy.filter((name) => !pinned.servedBy.includes(name));
  // Another address counts as the same model only if the server there says so.
  const isSameModel =
    pinned.model === now.model ||
    (withoutAddress(pinned.model) === withoutAddress(now.model) && now.servedBy.length > 0);
  return [
    !isSameModel && `the model (${now.model}, not ${pinned.model})`,
    isSameModel &&
      otherServed.length > 0 &&
      `the served model (${otherServed.join(", ")}, not ${pinned.servedBy.join(", ")})`,
    now.readers.some((reader) => !pinned.readers.includes(reader)) &&
      `the reader (${now.readers}, not ${pinned.readers})`,
    pinned.answers !== now.answers && `the source of answers (${now.answers}, not ${pinned.answers})`,
    pinned.promptsVersion !== now.promptsVersion && "the built-in prompts",
    ...Object.entries(pinned.fingerprints).map(([name, print]) => now.fingerprints[name] !== print && `the ${name}`),
  ].filter((difference) => difference !== false);
}
