// Test rows as another ranking would score them, with no call.

import { HowsureError } from "../core/errors.js";
import type { Answer } from "../core/question.js";
import type { QuestionInput } from "../core/question-input.js";
import { UNASKED } from "../core/result.js";
import { sameAnswer } from "../pool/mean.js";
import { membersOf } from "../pool/members.js";
import type { Profile } from "../profiles/format.js";
import type { StoredCentres, Weights } from "../profiles/ranking.js";
import { type Candidate, candidatesOf, type Plain, ranked } from "../similar/ranking.js";
import { describeFor } from "../similar/rows.js";
import { fromStored } from "../similar/stored.js";
import type { Json } from "../util/json.js";
import { at } from "../util/lists.js";
import { memberIds, plainOf, storedAnswer } from "./plain.js";
import type { RowRecord } from "./record.js";
import type { Setup } from "./setup.js";
import { type GradeOptions, gradeRecords, isTested, type TestRow } from "./test-rows.js";

/** A test row with what it takes to score it again. `rightAnswers` holds those of its candidates that are known to be right. */
export type Rankable = TestRow & { question: QuestionInput; plain?: Plain; rightAnswers?: Json[] };

/** Whether every row has its answer from one set, so that an answer means the same on each. */
export function sharesAnswers({ task, pins }: Setup): boolean {
  const isLabel = task.type === "choice" ? task.choices !== undefined : ["boolean", "scale"].includes(task.type);
  return isLabel || pins.model === UNASKED;
}

/** Whether there is anything to weigh: answers that the rows share, or members that each give one whole answer. */
export function canRank(setup: Setup): boolean {
  const { task, pins, method, similar } = setup;
  const isWhole = ["choice", "number"].includes(task.type) || (task.type === "text" && pins.answers === "own");
  return !pins.escalate && !method.claims && Boolean(similar || sharesAnswers(setup) || (pins.panel && isWhole));
}

/** A row that was asked and graded just now. */
export function rankableOf(row: TestRow, question: QuestionInput, { pins }: Setup): Rankable {
  if (!isTested(row)) return { ...row, question };
  const { answer = null, confidence, variants = [], given } = row;
  const members = pins.panel && membersOf(variants, memberIds(pins));
  return { ...row, question, plain: { answer, confidence, members, isGiven: given } };
}

/** `rows` are the records, graded. */
export async function rankablesOf(records: RowRecord[], rows: TestRow[], options: GradeOptions): Promise<Rankable[]> {
  const all: Rankable[] = [];
  for (const [index, record] of records.entries()) {
    const row = { ...at(rows, index), question: record.question };
    const parts = await rankableParts(record, row, options).catch((error) => {
      // A verdict needs no choices, so a row may have lost those. It then can't be scored again.
      if (!(error instanceof HowsureError)) throw error;
    });
    all.push({ ...row, ...parts });
  }
  return all;
}

async function rankableParts(record: RowRecord, row: TestRow, { task, grade }: GradeOptions) {
  const { result, label } = record;
  const plain = plainOf(record);
  if (!plain || !result || !isTested(row) || label?.isCorrected) return { plain, rightAnswers: [] };
  const stored = storedAnswer(record);
  const rightAnswers = row.correct && stored !== null ? [stored] : [];
  // A verdict is about the stored answer alone. Only a right answer can show another to be right.
  const expected = label?.expected;
  for (const { answer } of expected ? candidatesOf(plain) : []) {
    if (sameAnswer(answer, stored)) continue;
    const other = { ...record, result: { ...result, answer }, label: { expected } };
    const graded = at((await gradeRecords([other], { task, grade })).rows, 0);
    if (isTested(graded) && graded.correct) rightAnswers.push(answer);
  }
  return { plain, rightAnswers };
}

/** Each row's candidates, with their support from a profile's centres. */
export async function candidatesFor(rows: Rankable[], similar?: StoredCentres, signal?: AbortSignal) {
  const centres = similar && fromStored(similar);
  const questions = rows.map(({ question }) => question);
  const texts = centres && (await describeFor(centres, questions, signal));
  return rows.map(({ plain }, row) => (plain ? candidatesOf(plain, centres, texts?.[row]) : []));
}

export function isRight({ rightAnswers = [] }: Rankable, answer: Answer | null): boolean {
  return rightAnswers.some((right) => sameAnswer(right, answer));
}

/** Where a row's own answer is lost, so is its score, and then any threshold may accept it. */
export function reranked(row: Rankable, candidates: Candidate[], weights?: Weights): TestRow {
  if (!row.plain) return row.confidence === undefined ? row : { ...row, confidence: 1, correct: false };
  const { answer, confidence } = ranked(row.plain, candidates, weights);
  return isTested(row) ? { ...row, answer, confidence, correct: isRight(row, answer) } : { ...row, confidence };
}

/** Graded records on the raw score that a profile gives, whatever ranked them when they were scored. */
export async function rankedAs(profile: Profile, records: RowRecord[], rows: TestRow[], options: GradeOptions) {
  const { similar, weights } = profile;
  if (!similar && !weights && !records.some(({ result }) => result?.plain)) return rows;
  const rankables = await rankablesOf(records, rows, options);
  const candidates = await candidatesFor(rankables, similar);
  // An answer that was escalated is the dearer model's, which no ranking touches.
  return rankables.map((row, index) =>
    records[index]?.result?.escalated ? at(rows, index) : reranked(row, at(candidates, index), weights),
  );
}
