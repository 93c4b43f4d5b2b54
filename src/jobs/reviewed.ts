import { answerType, parseAnswer } from "../answers/table.js";
import { HowsureError, inputError, option } from "../core/errors.js";
import { counted, someOf } from "../core/format.js";
import type { LabelledRow } from "../core/labelled.js";
import { mapValues, uniqueBy } from "../core/lists.js";
import type { ModelFunction, Warning } from "../core/model.js";
import type { ScoredCells } from "../files/score-output.js";
import type { Guarantee, Profile } from "../profiles/format.js";
import { withTask } from "../rater/prepare.js";
import type { Setup } from "../records/setup.js";
import type { BoundVerdict } from "../stats/audit.js";
import { testBound } from "../stats/audit.js";
import type { ErrorBound } from "../stats/guarantee.js";
import type { Tuned } from "../tuning/fit-profile.js";
import { fitProfile } from "../tuning/fit-profile.js";
import { separateRows } from "../tuning/profile-parts.js";
import type { TextGrader } from "./grade.js";
import { gradingOf } from "./grade.js";
import type { RowOutcome } from "./run-labelled.js";
import { prepareRow, sampleRows, succeeded } from "./run-labelled.js";
/** A row of `score`'s output, after a person has labelled it. */
export interface Reviewed {
  row: LabelledRow;
  cells: ScoredCells;
}

export interface ReviewOptions {
  task: Profile["task"];
  grade?: TextGrader;
  groupBy?: string;
  seed?: number;
  limit?: number;
}

export interface Graded {
  /** One for each labelled row that counts. Its confidence is the raw score, where the file has that. */
  outcomes: RowOutcome[];
  blankLabels: number;
  warnings: Warning[];
}

const NO_MODEL: ModelFunction = () => {
  throw inputError(
    `Scored rows are graded with no call, so a model can't be the judge. Add a column "correct" instead.`,
  );
};

/** Grades the rows by their labels, with no call. A label that is no possible answer is an error that names its row. */
export async function gradeReviewed(all: Reviewed[], options: ReviewOptions): Promise<Graded> {
  const isLabelled = ({ row, cells }: Reviewed) => row.expected !== undefined || cells.correct !== undefined;
  const labelled = all.filter(isLabelled);
  const outcomes = new Map<string, RowOutcome>();
  const warnings: Warning[] = [];
  for (const one of labelled) {
    const graded = await gradeOne(one, options, warnings).catch((error) => {
      throw error instanceof HowsureError ? inputError(`${one.cells.place}: ${error.message}`) : error;
    });
    outcomes.set(one.cells.place, graded);
  }
  const rows = labelled.map(({ row, cells }) => ({ ...row, place: cells.place }));
  const separate = rows.length > 0 ? separateRows(sampleRows(rows, options), options) : { rows: [], warnings: [] };
  const blank = all.filter((one) => !isLabelled(one)).map(({ cells }) => cells.place);
  if (blank.length > 0) {
    const message = `${counted(blank.length, "row has", "rows have")} no label (${someOf(blank, 3)}), and ${blank.length > 1 ? "are" : "is"} left out. If hard rows were skipped, the error looks too low.`;
    warnings.push({ code: "blank-labels", message });
  }
  return {
    outcomes: separate.rows.map(({ place = "" }) => outcomes.get(place) as RowOutcome),
    blankLabels: blank.length,
    warnings: uniqueBy([...separate.warnings, ...warnings], ({ code }) => code),
  };
}

async function gradeOne(
  { row, cells }: Reviewed,
  { task, grade }: ReviewOptions,
  warnings: Warning[],
): Promise<RowOutcome> {
  if (cells.hasFailed) return { error: `${cells.place} has no score.` };
  const confidence = cells.trace?.raw ?? cells.confidence;
  if (!(confidence >= 0 && confidence <= 1))
    throw inputError("Its confidence is not a number from 0 to 1, or a percentage with its % sign.");
  const decision = (["accept", "review"] as const).find((one) => one === cells.decision);
  if (cells.correct !== undefined) return { answer: cells.answer, confidence, decision, correct: cells.correct };
  const prepared = prepareRow(withTask({ ...row, answer: undefined }, { task }), { model: NO_MODEL });
  const { question, session } = prepared;
  const grading = gradingOf(row.expected, prepared, grade);
  const answer = cells.answer === null ? null : parseAnswer(cells.answer, question, "Its howsure_answer");
  const { isRight, gradeFields } = answerType(question);
  const correct = answer !== null && (await isRight(answer, grading));
  const raw =
    cells.fields &&
    mapValues(cells.fields, (field) => ({ ...field, confidence: field.rawConfidence ?? field.confidence }));
  const fields = gradeFields?.({ answer, fields: raw }, grading);
  warnings.push(...session.ledger.warnings);
  return { answer, confidence, decision, correct, fields };
}

export function whyUncertifiable({ method, pins }: Setup): string | undefined {
  const { fingerprints, readers } = pins;
  if (!fingerprints.method || !fingerprints["type of question"] || readers.length > 1)
    return "were scored in more than one way";
  if (pins.escalate) return "were escalated under a threshold of their own";
  return method.stop === "decided" ? "were read only until a threshold of their own was settled" : undefined;
}

/** Makes a profile from labelled rows of `score`'s output, with no call. */
export function tuneReviewed({ outcomes, warnings }: Graded, setup: Setup, options: Partial<ErrorBound>): Tuned {
  const { method, task, pins, isRank } = setup;
  const refusal = whyUncertifiable(setup);
  if (refusal)
    throw inputError(
      `These rows ${refusal}, so their scores can't be certified. Give tune ${option("method")} and the models, to ask them again.`,
    );
  if (outcomes.length < 2) throw inputError('Tuning takes more than one labelled row. Fill in the column "expected".');
  return fitProfile({ method, task, pins, outcomes, isRank, warnings }, options);
}

export interface Audit {
  verdict: BoundVerdict;
  maxError: number;
  certainty: number;
  /** The labelled rows that count, how many of them the profile accepts, and how many of those are wrong. */
  rows: number;
  accepted: number;
  wrong: number;
  error: number | null;
  blankLabels: number;
  failedRows: number;
  warnings: Warning[];
}

/** Tests a profile's bound on the rows that it accepts. With `isRaw`, that goes by their scores, and otherwise by their decisions. */
export function audit({ outcomes, blankLabels, warnings }: Graded, guarantee: Guarantee, isRaw: boolean): Audit {
  const { maxError, certainty, rawThreshold } = guarantee;
  const scored = outcomes.filter(succeeded);
  const accepted = scored.filter(({ answer, confidence, decision }) =>
    isRaw ? confidence >= (rawThreshold ?? Infinity) && (answer !== null || confidence > 0) : decision === "accept",
  );
  const wrong = accepted.filter(({ correct }) => !correct).length;
  const counts = {
    rows: scored.length,
    accepted: accepted.length,
    wrong,
    error: accepted.length > 0 ? wrong / accepted.length : null,
  };
  const verdict = testBound(wrong, accepted.length, guarantee);
  return {
    verdict,
    maxError,
    certainty,
    ...counts,
    blankLabels,
    failedRows: outcomes.length - scored.length,
    warnings,
  };
}
