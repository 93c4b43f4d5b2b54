import { inputError, option } from "../core/errors.js";
import { canonicalJson, type Json } from "../util/json.js";
import { groupBy } from "../util/lists.js";

/** What the engine knows of the rows, wherever they came from. Each list has one entry for each row. */
export interface Job {
  texts: string[];
  /** The `answerKey` of the model's answer. Null where it gave none that can stand. */
  answers: (string | null)[];
  confidences: (number | null)[];
  /** The labels that all rows share, if the answer is one of those. */
  classes?: string[];
  /** Whether similar texts may count as evidence. */
  similar: boolean;
  seed: number;
}

export interface Bound {
  /** The share of the finished file that may be wrong. */
  maxError: number;
  /** The chance, over the draw of the check, that the bound holds. */
  certainty: number;
}

export function toBound({ maxError, certainty = 0.9 }: Partial<Bound>): Bound {
  if (!(typeof maxError === "number" && maxError >= 0 && maxError < 1))
    throw inputError(`${option("maxError")} must be at least 0 and below 1, as in 0.05.`);
  if (!(certainty >= 0.5 && certainty < 1)) throw inputError("The certainty must be at least 50% and below 100%.");
  return { maxError, certainty };
}

/** Equal for two answers that are the same. Any other difference counts as a correction, which errs on the safe side. */
export function answerKey(answer: Json): string {
  return typeof answer === "string" ? answer.trim() : canonicalJson(answer);
}

const LONGEST_LABEL = 100;

/** Whether answers are labels and not free text: they are short, and most of them are given more than once. */
export function looksLikeLabels(keys: string[]): boolean {
  const groups = [...groupBy(keys, String)];
  const once = groups.filter(([, { length }]) => length === 1).length;
  return keys.length > 0 && once * 2 <= keys.length && groups.every(([key]) => key.length <= LONGEST_LABEL);
}
