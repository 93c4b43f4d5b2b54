// Which rows of a review's output are labels, and which of those may certify. Tables and the library's rows share these rules.

import { labelKey } from "../core/labels.js";
import { someOf } from "../util/format.js";
import { display, type Json } from "../util/json.js";
import { isLabel, type Reviewed } from "./label.js";
import { answerPrint } from "./prints.js";
import type { Draw, RowRecord } from "./record.js";

/** A row as it comes back. Its `answer` is the final one, if that is still known. */
export interface Returned extends Partial<Reviewed> {
  modelAnswer?: Json;
  /** What stands where right answers and verdicts go. Either may be a copy of what the model said. */
  expected?: Json;
  verdict?: boolean;
  /** Its place in a draw by `sample`, and whether it has been labelled since. */
  sampled?: Draw;
  isFilled?: boolean;
}

export interface Sorted extends Pick<RowRecord, "draw" | "needsDraw" | "labelledBy"> {
  label?: { expected?: Json; verdict?: boolean };
}

export function spellsSame(one: Json | undefined, other: Json | undefined): boolean {
  return labelKey(display(one ?? "")) === labelKey(display(other ?? "")) || answerPrint(one) === answerPrint(other);
}

/** The rows that show whether a column is the model's: those that kept its answer, or else any that nobody labelled. */
export function witnesses<T extends Returned>(rows: T[]): T[] {
  const unread = rows.filter(({ answeredBy }) => answeredBy && !isLabel(answeredBy));
  return [unread.filter(({ answeredBy }) => answeredBy === "model"), unread].find(({ length }) => length > 0) ?? rows;
}

/** Whether `expected` was made elsewhere. Only its values can tell, since people copy columns. */
function hasOwnAnswers(rows: Returned[]): boolean {
  const filled = witnesses(rows).filter(({ expected }) => expected !== undefined);
  const isFinal = ({ expected, answer, provenance }: Returned) =>
    answer === undefined || spellsSame(expected, answer) || answerPrint(expected) === provenance?.final;
  return !filled.every(isFinal) && !filled.every(({ expected, modelAnswer }) => spellsSame(expected, modelAnswer));
}

/** Each row's label, and its place in the draw that counts. */
export function sortOut(rows: Returned[]): Sorted[] {
  const places = rows.flatMap(({ provenance }) => provenance?.draw?.place ?? []);
  // A sample of a review's output holds scraps of that review's draw, and a review of a sample holds its whole draw.
  const isWhole = places.length > 0 && places.every((place) => place <= places.length);
  const mayBeCopy = isWhole && witnesses(rows).every(({ expected, verdict }) => labelOf(expected, verdict));
  const isFilled = !mayBeCopy && rows.some((row) => row.isFilled);
  const hasAnswers = isFilled || hasOwnAnswers(rows);
  // A column that calls every unread answer right says no more than the final answers do.
  const hasVerdicts =
    isFilled || witnesses(rows).some(({ verdict, answeredBy }) => verdict === false && !isLabel(answeredBy));
  const own = rows.map((row) =>
    labelOf(hasAnswers ? row.expected : undefined, hasVerdicts ? standing(row) : undefined),
  );
  const labels = rows.map((row, index) => own[index] ?? reviewersLabel(row));
  const isComplete = labels.every(Boolean);
  const reach = rows.reduce((last, { sampled }, index) => Math.max(last, (own[index] && sampled?.place) || 0), 0);
  const isSample = rows.some(({ sampled }) => sampled) && (reach > 0 || isComplete || !isWhole);
  const isPart = !isComplete || places.length > 0 || rows.some(({ provenance }) => provenance?.chosen);
  const isTakenAtWord = places.length > 0 ? own.every(Boolean) : own.some(Boolean);

  return rows.map(({ sampled, provenance, answeredBy, reviewer }, index): Sorted => {
    const said = { label: labels[index], labelledBy: isLabel(answeredBy) ? reviewer : undefined };
    // A review's label far down a sample would make every blank before it count, so it fills only the gaps.
    if (isSample) return { ...((isComplete || (sampled?.place ?? 0) <= reach) && said), draw: sampled };
    if (isTakenAtWord) return { label: own[index] };
    const draw = provenance?.draw && { ...provenance.draw, isReached: true };
    return { ...said, draw, needsDraw: isPart };
  });
}

function labelOf(expected?: Json, verdict?: boolean): Sorted["label"] {
  return expected === undefined && verdict === undefined ? undefined : { expected, verdict };
}

/** A yes or no stays with the answer that it judged. In a sample, the trace says which that was. */
function standing({ verdict, provenance, modelAnswer, sampled, answeredBy }: Returned): boolean | undefined {
  const judged = sampled && !isLabel(answeredBy) ? undefined : provenance?.judged;
  return judged === undefined || judged === answerPrint(modelAnswer) ? verdict : undefined;
}

function reviewersLabel(row: Returned): Sorted["label"] {
  // A review gives a place to a row that it didn't show only if that row had a label already.
  if (row.answeredBy === "model" && row.provenance?.draw) return labelOf(row.expected, standing(row));
  if (!isLabel(row.answeredBy)) return undefined;
  const final = row.answer ?? row.expected;
  // After a bare "no", the final answer is still the wrong one.
  const isRefuted = row.verdict === false && answerPrint(final) === row.provenance?.judged;
  const { kept, judged, final: written } = row.provenance ?? {};
  const isKept = kept && judged === answerPrint(row.modelAnswer) && written === answerPrint(final);
  return labelOf(isRefuted ? undefined : final, standing(row) ?? (isKept || undefined));
}

/** Answers that a reviewer has put right would pass every test against that reviewer's labels. */
export function holdsCorrections(rows: Returned[]): boolean {
  const isAsJudged = ({ modelAnswer, provenance }: Returned) => provenance?.judged === answerPrint(modelAnswer);
  const isCorrected = (row: Returned) =>
    isLabel(row.answeredBy) &&
    !isAsJudged(row) &&
    ![undefined, answerPrint(row.answer)].includes(row.provenance?.judged);
  const isFinal = (row: Returned) => row.answeredBy === "learned" || spellsSame(row.modelAnswer, row.answer);
  // A few cells that were changed since make no new model of them.
  const nearlyAll = (test: (row: Returned) => boolean) => rows.filter(test).length >= 0.98 * rows.length;
  const corrected = rows.filter(isCorrected);
  return (
    (corrected.length > 0 && nearlyAll(isFinal)) ||
    (rows.some(({ provenance }) => provenance?.copied) && nearlyAll(isAsJudged))
  );
}

/** What lets a later reader tell whether either answer has changed, and whether the review took them for the same. */
export function printsOf({ answer, answeredBy }: Reviewed, modelAnswer: Json | undefined, isKept: boolean) {
  const [judged, final] = [modelAnswer === undefined ? undefined : answerPrint(modelAnswer), answerPrint(answer)];
  return { version: 1 as const, judged, final, kept: (isKept && isLabel(answeredBy) && judged !== final) || undefined };
}

/** The reviewers that these rows name, if any. */
export function reviewersOf(rows: readonly Pick<RowRecord, "labelledBy">[]): string[] | undefined {
  const names = [...new Set(rows.flatMap(({ labelledBy }) => labelledBy ?? []))];
  return names.length > 0 ? names : undefined;
}

/** A reviewer may be a model, and its mistakes are then no part of the bound. */
export function takenAsRight(names: string[]): string {
  return `An answer counts as right where it agrees with ${someOf(names, 5)}.`;
}
