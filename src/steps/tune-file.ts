// Whether `tune` takes the scores that a file holds, or asks its rows again.

import { statSync } from "node:fs";
import { mapRoles } from "../calls/roles.js";
import { advice, ifRefused, inputError, option } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import { isScored } from "../files/scored.js";
import { jobOptionsIn } from "../jobs/run-labelled.js";
import { toSettings } from "../rater/presets.js";
import { rowsThatCount } from "../records/draw.js";
import { ANSWERED_BY } from "../records/label.js";
import type { RowRecord } from "../records/record.js";
import { type Setup, setupOfAll } from "../records/setup.js";
import { hasAnswers, openScoreOutput, readResults, withQuestions } from "../sources/score-output.js";
import { openSource, type Source, type SourceInput } from "../sources/source.js";
import type { Input } from "../tables/input.js";
import type { Table } from "../tables/table.js";
import { tuneRecords, whyUncertifiable } from "../tuning/from-records.js";
import { checkWhoAnswered, planTune, tune } from "../tuning/tune.js";
import { defined } from "../util/lists.js";
import { continuing, otherSetting } from "./kept-settings.js";
import { readRows } from "./read-rows.js";
import { tuneExchanges } from "./tune-exchanges.js";
import { type FileTuned, needingCalls, type TuneFileOptions, type Tuning } from "./tune-options.js";

/**
 * Makes a profile from a labelled table, a sample or a store. Scores that are there already are calibrated and certified
 * with no call, unless the options ask for other scores.
 */
export function tuneFile(
  labelled: SourceInput,
  options: Tuning & Required<Pick<Tuning, "openModels">>,
): Promise<FileTuned | undefined>;
export function tuneFile(labelled: SourceInput, options?: TuneFileOptions): Promise<FileTuned>;
export async function tuneFile(labelled: SourceInput, options: Tuning = {}): Promise<FileTuned | undefined> {
  if (typeof labelled === "string" && statSync(labelled, { throwIfNoEntry: false })?.isDirectory())
    return askRows(labelled, options);
  const source = await openSource(labelled, options);
  const { input, reading } = source;
  const exchanges = await source.exchanges();
  if (exchanges) return tuneExchanges(input.name, exchanges, options);
  const table = await tableOfResults(source);
  const results = table ? await readResults(table, reading) : [];
  const setup = setupOfAll(results);
  const reason = setup && reasonToAskAgain(setup, options);
  if (reason) options.onNotice?.(`${input.name} holds scores, but ${reason}, so its rows are asked again.`);
  const isReviewed = table?.columns.includes(ANSWERED_BY);
  // A review's labels are right answers, so they can test another model than the one that it checked.
  const { model, confidenceColumn, methods, method, similar } = options;
  const asksOthers =
    isReviewed && (model ?? confidenceColumn ?? needingCalls(options) ?? methods ?? toSettings(method).name);
  // A review's output is cut down to its draw as it is read.
  if (!table || reason || (!setup && (similar || asksOthers || !isScored(table))))
    return askRows(input, options, setup, isReviewed ? [] : results);
  if (options.search || options.answerSets)
    throw inputError(
      `${input.name} holds scores already, so there is nothing to search and no choices to make sets of.`,
    );
  const records = await withQuestions(results, { input, table }, { ...reading, onNotice: undefined });
  return tuneRecords(records, { ...options, grouped: options.groupBy !== undefined });
}

function reasonToAskAgain(setup: Setup, options: Tuning): string | undefined {
  const needsCalls = needingCalls(options) ?? (options.methods && "method");
  if (needsCalls) return `${option(needsCalls)} needs more than those`;
  const isRepair = toSettings(options.method).name !== undefined && whyUncertifiable(setup);
  const other = otherSetting(options, setup) ?? (isRepair && "method");
  return other
    ? `they were made with another ${option(other === "choices" ? advice("choices", "labels") : other)}`
    : undefined;
}

/** The file as a table that was scored or drawn, if it is one. Any fault in another kind is reported when it is read as questions. */
async function tableOfResults({ input, reading }: Source): Promise<Table | undefined> {
  const table = await openScoreOutput(input, { ...reading, onNotice: undefined }).catch(ifRefused);
  return table && (hasAnswers(table) || isScored(table) || table.columns.includes("howsure_trace")) ? table : undefined;
}

/** `setup` says how the rows were scored before, and `earlier` how they were drawn, if they were. */
async function askRows(input: Input | string, options: Tuning, setup?: Setup, earlier: RowRecord[] = []) {
  const models = await options.openModels?.(setup?.pins.model, setup?.method.claims);
  const similar = options.similar ?? setup?.similar;
  const given = { ...jobOptionsIn(options), ...models, similar, groupBy: options.groupBy && "group" };
  const settings = setup ? continuing(given, setup) : given;
  const rows = drawnRows(await readRows(input, { ...setup?.columns, ...defined(options) }, settings), earlier);
  checkWhoAnswered(rows, setup?.pins, mapRoles(settings).model?.id);
  // Several methods are each tried with the other settings, and with no name of the rows' own.
  const tuning = {
    ...settings,
    ...(options.methods && { method: { ...toSettings(settings.method), name: undefined } }),
  };
  if (!options.dryRun) return tune(rows, tuning);
  options.onPlan?.(await planTune(rows, tuning));
  return undefined;
}

/** The rows of a sample up to its last label. One that was skipped before that is then refused, as any row without a label is. */
function drawnRows(rows: LabelledRow[], earlier: RowRecord[]): LabelledRow[] {
  if (!earlier.some(({ draw }) => draw)) return rows;
  const records = earlier.map((record, index) => ({ ...record, label: rows[index]?.expected ? {} : undefined }));
  const places = new Set(rowsThatCount(records).records.map(({ place }) => place));
  return rows.filter(({ place }) => places.has(place));
}
