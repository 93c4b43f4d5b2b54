// What an earlier review's output brings to this one.
import { isLabel, type Reviewed } from "../records/label.js";
import { answerReader, labelReader } from "./answers/read.js";
import { counts, type Source, type Whose } from "./source.js";

/**
 * Gives each item the label or the skip that it came with. Where the earlier reviewer's answers don't count here, as a
 * model's don't for people, they and what was learned from them become the answers to check. So does a learned
 * answer that no review wrote as it stands.
 */
export function takeEarlier({ items, form }: Source, earlier: (Reviewed | undefined)[], whose: Whose): void {
  const [readAnswer, readLabel] = [answerReader(form), labelReader(form)];
  const isForeign = ({ answeredBy, reviewer }: Reviewed) =>
    isLabel(answeredBy) && !counts({ by: answeredBy, reviewer }, whose);
  const hasForeign = earlier.some((one) => one && isForeign(one));
  for (const [row, item] of items.entries()) {
    const one = earlier[row];
    if (!one || one.answeredBy === "model") continue;
    if (one.answeredBy === "skipped") item.reviewed = { ...one, answer: null };
    else if (isForeign(one) || (one.answeredBy === "learned" && (hasForeign || !one.provenance))) {
      const confidence = isForeign(one) ? 1 : undefined;
      const carried = { ...one, modelAnswer: item.answer };
      Object.assign(item, { answer: readAnswer(one.answer, item), confidence, carried });
    } else if (isLabel(one.answeredBy)) {
      // A label that is no longer among the choices is asked for again.
      const answer = readLabel(one.answer, item) ?? null;
      item.reviewed = { ...one, answer, answeredBy: answer === null ? "skipped" : one.answeredBy };
    }
  }
}
