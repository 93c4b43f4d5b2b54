import { contentKeys } from "../attachments/attach.js";
import { inputError, option } from "../core/errors.js";
import type { Warning } from "../core/model.js";
import { labelsOf, ownContext, type QuestionInput } from "../core/question-input.js";
import { counted } from "../util/format.js";
import { at, groupBy } from "../util/lists.js";
import { fingerprint, pick, seededRandom } from "../util/random.js";

export interface Repeats {
  /** For each row, the place of the row that stands for it as evidence. That is its own, unless it is a repeat. */
  standsFor: number[];
  warnings: Warning[];
}

/**
 * Repeats of a question are no fresh evidence, and nor are rows that share a document or a customer, so one row stands
 * for each of those. They are still real weight, so a bound is tested both with them and without.
 */
export function findRepeats(questions: readonly QuestionInput[], groups?: (string | undefined)[], seed = 0): Repeats {
  if (groups?.every((group) => !group)) throw inputError(`No row has a value for ${option("groupBy")}.`);
  const copies = [...groupBy(questions.keys(), (row) => questionIdentity(at(questions, row))).values()];
  const units = [...groupBy(copies, (rows) => groups?.[at(rows, 0)] || Symbol()).values()];
  const random = seededRandom("groups", seed);
  const standsFor: number[] = [];
  for (const unit of units) {
    const chosen = at(pick(random, unit), 0);
    for (const row of unit.flat()) standsFor[row] = chosen;
  }
  const BOTH = "The bound is tested on every row, and again on";
  const warnings: Warning[] = [];
  if (copies.length < questions.length) {
    const repeats = counted(questions.length - copies.length, "row repeats", "rows repeat");
    const message = `${repeats} an earlier question. ${BOTH} the ${copies.length} different ones.`;
    warnings.push({ code: "repeated-rows", message });
  }
  if (units.length < copies.length)
    warnings.push({ code: "grouped-rows", message: `${BOTH} one from each of ${counted(units.length, "group")}.` });
  const distinct = copies.map((rows) => at(questions, at(rows, 0)));
  return { standsFor, warnings: [...warnings, ...(groups ? [] : sharedPassages(distinct))] };
}

function sharedPassages(questions: QuestionInput[]): Warning[] {
  const passages = questions.map(ownContext).filter(Boolean);
  const distinct = new Set(passages).size;
  if (distinct <= 1 || distinct === passages.length) return [];
  const fix = `If new rows will have other passages, name their column with ${option("groupBy")}, or the bound is too hopeful.`;
  return [{ code: "shared-passages", message: `${passages.length} rows share ${distinct} passages. ${fix}` }];
}

/** Equal for questions that differ only in case, in spacing or in the order of their choices. */
export function questionIdentity(input: QuestionInput): string {
  const { question, messages, context, instruction, choices, answer } = input;
  const texts = [question, messages?.map(({ content }) => content), context, instruction, answer];
  const labels = choices && labelsOf(choices).sort();
  const plain = (_: string, part: unknown) =>
    typeof part === "string" ? part.normalize().toLowerCase().replace(/\s+/g, " ").trim() : part;
  return JSON.stringify([texts, labels], plain) + contentKeys(input).join();
}

/** A short hash of a row's own part of its question. It is the same whether flags or a profile gave the rest. */
export function questionPrint(input: QuestionInput): string {
  const { question, messages, attach, answer } = input;
  return fingerprint(questionIdentity({ question, messages, attach, answer, context: ownContext(input) })).slice(0, 8);
}
