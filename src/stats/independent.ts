import { contentKeys } from "../attachments/attach.js";
import { counted } from "../core/format.js";
import { at, groupBy, uniqueBy } from "../core/lists.js";
import type { Warning } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import { pick, seededRandom } from "../core/random.js";
/** The rows that count as separate evidence, in their own order, and what to tell the user of the others. */
export interface Independent<T> {
  rows: T[];
  warnings: Warning[];
}

/**
 * A test of an error rate takes each row for a fresh draw. Repeats of a question are not, and nor are rows that share a
 * document or a customer, so one row stands for each of those. `groupOf` gives undefined for a row that stands alone.
 */
export function independentRows<T>(
  all: readonly T[],
  { identityOf, groupOf, seed = 0 }: { identityOf(row: T): unknown; groupOf?(row: T): unknown; seed?: number },
): Independent<T> {
  const distinct = uniqueBy(all, identityOf);
  const groups = [...groupBy(distinct.keys(), (index) => groupOf?.(at(distinct, index)) ?? Symbol()).values()];
  const random = seededRandom("groups", seed);
  const chosen = new Set(groups.map((group) => pick(random, group)));
  const warnings: Warning[] = [];
  if (distinct.length < all.length) {
    const message = `Repeats count once: ${counted(all.length - distinct.length, "row repeats", "rows repeat")} an earlier question, which leaves ${distinct.length}.`;
    warnings.push({ code: "repeated-rows", message });
  }
  if (groups.length < distinct.length) {
    const sizes = new Set(groups.map(({ length }) => length));
    const weights = sizes.size > 1 ? " The groups differ in size, and the bound weighs each of them the same." : "";
    warnings.push({
      code: "grouped-rows",
      message: `One random row stands for each of ${counted(groups.length, "group")}.${weights}`,
    });
  }
  return { rows: distinct.filter((_, index) => chosen.has(index)), warnings };
}

/** Equal for questions that differ only in case, in spacing or in the order of their choices. */
export function questionIdentity(input: QuestionInput): string {
  const { question, messages, context, instruction, choices, answer } = input;
  const texts = [question, messages?.map(({ content }) => content), context, instruction, answer];
  const labels = choices?.map((choice) => (typeof choice === "string" ? choice : choice.label)).sort();
  const plain = (_: string, part: unknown) =>
    typeof part === "string" ? part.normalize().toLowerCase().replace(/\s+/g, " ").trim() : part;
  return JSON.stringify([texts, labels], plain) + contentKeys(input).join();
}
