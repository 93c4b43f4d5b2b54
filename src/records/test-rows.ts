import { readGiven, withGiven } from "../answers/given.js";
import { answerType } from "../answers/table.js";
import { Session } from "../calls/session.js";
import { toModel } from "../calls/to-model.js";
import { HowsureError, inputError } from "../core/errors.js";
import { verdictOf } from "../core/labelled.js";
import type { Warning } from "../core/model.js";
import { fieldKind, UNASKED } from "../core/result.js";
import type { Profile } from "../profiles/format.js";
import { LATEST_PROMPTS } from "../prompts/versions.js";
import { parseQuestion } from "../questions/parse.js";
import { type Task, withTask } from "../questions/task.js";
import { counted, someOf } from "../util/format.js";
import { display } from "../util/json.js";
import { at, groupBy, mapValues, uniqueBy } from "../util/lists.js";
import { gradingOf, type TextGrader } from "./grading.js";
import { type RowRecord, rawScoreOf } from "./record.js";
import { findRepeats } from "./repeats.js";
import type { GradedAnswer } from "./run.js";

/** A row with a verdict, on its raw score, and on the dearer model's answer too where that was asked. */
export type Tested = GradedAnswer & { second?: GradedAnswer; isRepeat?: boolean };

/** A row without one, because its calls failed or because it was skipped. Only a skipped row has a score. */
export type Untested = { error: string; confidence?: number; isRepeat?: boolean };

export type TestRow = Tested | Untested;

export function isTested<T extends GradedAnswer>(row: T | Untested): row is T {
  return !("error" in row);
}

export function isSkipped(row: TestRow): boolean {
  return !isTested(row) && row.confidence !== undefined;
}

/** A row whose confidence was not read goes to review, so a threshold is tested as if it had no answer. */
export function asDecided(row: Tested, { coversUnstated }: Pick<Profile, "coversUnstated">): Tested {
  const second = row.second && { second: asDecided(row.second, { coversUnstated }) };
  if (!row.confidenceUnread || coversUnstated) return { ...row, ...second };
  const none = { confidence: 0, correct: false };
  return { ...row, ...none, ...second, answer: null, fields: row.fields && mapValues(row.fields, () => none) };
}

export interface GradeOptions {
  /** For rows that don't say how they were scored. */
  task?: Task | null;
  grade?: TextGrader;
  /** Whether rows with the same `group` belong together. */
  grouped?: boolean;
  seed?: number;
}

const NO_JUDGE = toModel(() => {
  throw inputError(
    `Scored rows are graded with no call, so a model can't be the judge. Add a column "correct" instead.`,
  );
});

/** Grades records by their labels, with no call. A label that is no possible answer is an error that names its row. */
export async function gradeRecords(records: RowRecord[], options: GradeOptions) {
  checkLabelsAreAnswers(records);
  const session = new Session({ model: NO_JUDGE, origin: "", prompts: LATEST_PROMPTS });
  const questions = records.map(({ question }) => question);
  const groups = options.grouped && records.length > 0 ? records.map(({ group }) => group) : undefined;
  const repeats = findRepeats(questions, groups, options.seed);
  const rows: TestRow[] = [];
  for (const [index, record] of records.entries()) {
    const graded = await gradeRecord(record, session, options).catch((error) => {
      throw error instanceof HowsureError ? inputError(`${record.place}: ${error.message}`) : error;
    });
    const unread = record.result?.confidenceUnread && { confidenceUnread: true };
    rows.push({ ...graded, ...unread, isRepeat: at(repeats.standsFor, index) !== index });
  }
  if (rows.some(isSkipped) && rows.filter(isTested).every(({ correct }) => !correct))
    throw inputError(
      "Only the rows with a wrong answer have a label, and a blank can't be told from a row that nobody read. Fill in the right rows too.",
    );
  const warnings = [...repeats.warnings, ...editsIn(records), ...session.ledger.warnings];
  return { rows, warnings: uniqueBy(warnings, ({ code }) => code) };
}

async function gradeRecord(record: RowRecord, session: Session, { task, grade }: GradeOptions): Promise<TestRow> {
  const { result, label, setup } = record;
  if (!result) return { error: `${record.place} has no score.` };
  const { decision } = result;
  const confidence = rawScoreOf(result);
  if (!(confidence >= 0 && confidence <= 1))
    throw inputError("Its confidence is not a number from 0 to 1, or a percentage with its % sign.");
  if (!label) return { error: `${record.place} has no label.`, confidence };
  const raw =
    result.fields &&
    mapValues(result.fields, (field) => ({ ...field, confidence: field.rawConfidence ?? field.confidence }));
  if (label.isCorrected) {
    const fields = raw && mapValues(raw, (field) => ({ confidence: field.confidence, correct: false }));
    return { answer: result.answer ?? "", confidence, decision, correct: false, fields };
  }
  const judged = { answer: result.answer, confidence, decision, correct: label.verdict ?? true };
  if (raw && label.fields) {
    const fields = mapValues(raw, (field, path) => ({
      confidence: field.confidence,
      correct: label.fields?.[path] === true,
    }));
    return { ...judged, fields };
  }
  if (!label.expected) return judged;

  const input = withTask(
    { ...record.question, answer: undefined, fields: (setup?.task ?? task)?.fields },
    { task: setup?.task ?? task ?? null },
  );
  const question = parseQuestion(input, {
    claims: setup?.method.claims,
    takesAnyLabel: setup?.pins.model === UNASKED,
  });
  const { isRight, gradeFields, grading: fixedRule } = answerType(question);
  // Free text can be right in other words, so there the verdict is the last word. Elsewhere both must agree.
  if (label.verdict !== undefined && !fixedRule) return judged;
  // No judge is at hand, so a long answer is compared with its reference like a short one.
  const rule = grade ?? (question.type === "long" ? "alias" : undefined);
  const grading = gradingOf(label.expected, { question, session, hasAnswer: true, usualRule: "alias" }, rule);
  // Another tool may have written its failure in the place of an answer.
  if (!setup && typeof result.answer === "string" && readGiven(result.answer, question) === undefined)
    return { answer: null, confidence, decision, correct: false };
  // A given answer is stored as it was written.
  const { given: answer = null, question: read } = withGiven(
    question,
    result.answer ?? undefined,
    "Its howsure_answer",
  );
  const correct =
    judged.correct && answer !== null && (await isRight(answer, { ...grading, unit: read.givenUnit ?? result.unit }));
  return { answer, confidence, decision, correct, fields: gradeFields?.({ answer, fields: raw }, grading) };
}

/** "Yes" and "no" beside answers in free text are verdicts in the wrong column. */
function checkLabelsAreAnswers(records: RowRecord[]): void {
  const isVerdict = (value: unknown) => verdictOf(display(value)) !== undefined;
  const keyed = records.filter(({ label, result }) => result && label?.expected && label.verdict === undefined);
  const isMisplaced = ({ setup, label, result }: RowRecord) =>
    setup?.task.type === "text" &&
    !setup.method.claims &&
    isVerdict(label?.expected?.right[0]) &&
    !isVerdict(result?.answer);
  if (keyed.length > 0 && keyed.every(isMisplaced))
    throw inputError(
      'Every label is yes or no, and no answer is. If the labels say whether each answer is right, name their column "correct".',
    );
}

function editsIn(records: RowRecord[]): Warning[] {
  const warning = (code: string, test: (record: RowRecord) => unknown, say: (rows: string) => string) => {
    const places = records.filter(test).map(({ place = "" }) => place);
    return places.length > 0 ? { code, message: say(`${counted(places.length, "row")} (${someOf(places, 3)})`) } : [];
  };
  const scored = records.filter(({ result }) => result);
  const wasPicked = scored.length > 0 && scored.every(({ result }) => result?.decision === "review");
  const picked =
    'Every row has the decision "review". If they were picked for that, they are no random sample, and the bound says nothing of new rows. Draw rows with "howsure sample".';
  return [
    warning(
      "blank-labels",
      ({ result, label }) => result && !label,
      (rows) => `A row that was skipped may be a hard one, so it counts as wrong. There is no label on ${rows}.`,
    ),
    warning(
      "changed-answers",
      ({ label }) => label?.isCorrected,
      (rows) => `howsure_answer was changed on ${rows}. The model's own answer counts as wrong there.`,
    ),
    wasPicked ? { code: "selected-rows", message: picked } : [],
  ].flat();
}

/** One row for each answer that has the field. The items of one list aren't independent, so they count as one. */
export function fieldRows(rows: Tested[]): Map<string, Tested[]> {
  const perAnswer = rows.flatMap(({ fields = {}, isRepeat }) =>
    [...groupBy(Object.entries(fields), ([path]) => fieldKind(path))].map(([kind, entries]) => ({
      kind,
      isRepeat,
      confidence: Math.min(...entries.map(([, { confidence }]) => confidence)),
      correct: entries.every(([, { correct }]) => correct),
    })),
  );
  return groupBy(perAnswer, ({ kind }) => kind);
}
