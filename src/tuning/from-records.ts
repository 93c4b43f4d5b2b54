import { inputError, option } from "../core/errors.js";
import { WeakestField } from "../pool/weakest-field.js";
import { isTemplate } from "../questions/system.js";
import { drawOrder, rowsThatCount, sampleRows } from "../records/draw.js";
import { plainAnswer } from "../records/plain.js";
import { canRank, rankablesOf, sharesAnswers } from "../records/ranked-rows.js";
import type { RowRecord } from "../records/record.js";
import { questionPrint } from "../records/repeats.js";
import { type Setup, setupOfAll } from "../records/setup.js";
import { pinPrompts, promptsOf } from "../records/system-prompts.js";
import { type GradeOptions, gradeRecords, isTested } from "../records/test-rows.js";
import type { AnsweredRow } from "../similar/rows.js";
import { MOST_STORED_ROWS } from "../similar/stored.js";
import type { ErrorBound } from "../stats/guarantee.js";
import { at, defined } from "../util/lists.js";
import { fitProfile, fitScores, signed, type Tuned } from "./fit-profile.js";
import { fitRankedProfile } from "./fit-ranking.js";

export function whyUncertifiable({ method, pins }: Setup): string | undefined {
  const { fingerprints, readers } = pins;
  if (!fingerprints.method || !fingerprints["type of question"] || readers.length > 1)
    return "were scored in more than one way";
  if (pins.escalate) return "were escalated under a threshold of their own";
  return method.stop === "decided" ? "were read only until a threshold of their own was settled" : undefined;
}

/** Makes a profile from labelled records that have their scores already, with no call. */
export async function tuneRecords(
  all: RowRecord[],
  options: GradeOptions & Partial<ErrorBound> & { limit?: number; system?: string; similar?: boolean },
): Promise<Tuned> {
  const scored = setupOfAll(all);
  const template = isTemplate(options.system, scored) ? options.system : undefined;
  const { setup, warnings: aboutPrompts = [] } = scored ? pinPrompts(scored, promptsOf(all), template) : {};
  const refusal = setup && whyUncertifiable(setup);
  if (refusal)
    throw inputError(
      `These rows ${refusal}, so their scores can't be certified. Give tune ${option("method")} and the models, to ask them again.`,
    );
  const counting = rowsThatCount(all);
  const records = counting.records.length > 0 ? sampleRows(counting.records, options) : [];
  const graded = await gradeRecords(records, options);
  if (graded.rows.filter((row) => isTested(row) && !row.isRepeat).length < 2)
    throw inputError(
      `Tuning takes more than one labelled row. Fill in the column "${setup?.method.claims ? "correct" : "expected"}". A verdict that was there before the row got its answer doesn't count: "howsure sample" clears those.`,
    );
  const weakest = new WeakestField();
  for (const { result } of records) if (result) weakest.add(result);
  const warnings = [...counting.warnings, ...graded.warnings, ...aboutPrompts, ...weakest.warnings()];
  const prints = records.map(({ print, question }) => print ?? questionPrint(question));
  if (!setup) {
    const { profile, ...found } = fitScores(graded.rows, options);
    // Another tool's rows may be known only by their places. A review's hold questions, by which an audit leaves them out.
    const areKnown = records.every(({ needsDraw, place, question }) => needsDraw && question.question !== place);
    const tunedOn = areKnown ? prints.toSorted().join(" ") : undefined;
    return signed({ ...found, profile: { ...profile, ...defined({ tunedOn }) }, warnings }, records);
  }
  if (options.similar && !sharesAnswers(setup))
    throw inputError(`${option("similar")} compares the labels of rows, and these rows share none.`);
  const similar = options.similar || setup.similar;
  if (!canRank(setup)) return signed(fitProfile({ setup, rows: graded.rows, prints, warnings }, options), records);
  const rows = await rankablesOf(records, graded.rows, options);
  const centres = records[0]?.centres;
  const teaching = undrawnLabels(all, new Set(prints));
  const spent = await rankablesOf(
    teaching,
    (await gradeRecords(teaching, { ...options, grouped: false })).rows,
    options,
  );
  const spare = similar && centres === undefined ? spareRows(all, [...counting.records, ...teaching]) : [];
  const used = [...prints, ...teaching.map(({ question }) => questionPrint(question))];
  const measured = { setup: { ...setup, similar }, rows, spent, spare, centres, prints: used, warnings };
  return signed(await fitRankedProfile(measured, options), records);
}

/** A service's own labels can't certify, so they are free to teach the ranking, unless a test row asks the same. */
function undrawnLabels(all: RowRecord[], tested: Set<string>): RowRecord[] {
  return all.filter(
    ({ id, draw, label, setup, question }) => id && !draw && label && setup && !tested.has(questionPrint(question)),
  );
}

/** The answered rows that have no part in the test. */
function spareRows(all: RowRecord[], tested: RowRecord[]): AnsweredRow[] {
  const taken = new Set(tested);
  const others = all.filter((record) => record.result && !record.label?.isCorrected && !taken.has(record));
  return drawOrder(others.length)
    .slice(0, MOST_STORED_ROWS)
    .map((index) => ({ question: at(others, index).question, answer: plainAnswer(at(others, index)) }));
}
