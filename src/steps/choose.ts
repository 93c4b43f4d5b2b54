import { toModel } from "../calls/to-model.js";
import { askCandidates } from "../choose/ask-candidates.js";
import { type Choice, rankSetups } from "../choose/rank-setups.js";
import { inputError, option } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import { type Model, type ModelFunction, withoutAddress } from "../core/model.js";
import { jobOptionsIn, type LabelledRunOptions } from "../jobs/run-labelled.js";
import { withSpending } from "../models/spending.js";
import { sampleRows } from "../records/draw.js";
import { labelledRows, type OrReviewed } from "../records/labelled-rows.js";
import type { SourceOptions } from "../sources/source.js";
import { at } from "../util/lists.js";
import { readRows } from "./read-rows.js";

export interface ChooseOptions
  extends Omit<LabelledRunOptions, "model" | "panel" | "escalate">,
    Omit<SourceOptions, keyof LabelledRunOptions> {
  /** The candidates. `price` is for the first, and for any other whose own is unknown. */
  models: readonly (Model | ModelFunction)[];
  /** What to call each in the result. By default, its id. */
  names?: readonly string[];
  /** The error at which the share that passes is given. By default, 0.1. */
  maxError?: number;
  /** Called with the number of rows, before any is asked. */
  onStart?: (rows: number) => void;
}

/** The number of triples grows with the cube of this. */
const MOST_CANDIDATES = 16;

/** Asks several models a sample of the rows (200, or `limit`), and ranks the ways to use them: alone, as panels and as cascades. */
export async function choose(
  from: string | readonly OrReviewed<LabelledRow>[],
  options: ChooseOptions,
): Promise<Choice> {
  const { maxError = 0.1, limit = 200, seed } = options;
  const models = options.models.map(toModel);
  const { names = models.map(({ id }) => withoutAddress(id)) } = options;
  if (models.length < 2 || models.length > MOST_CANDIDATES || new Set(names).size !== models.length)
    throw inputError(`${option("models")} takes from 2 to ${MOST_CANDIDATES} models, with different names.`);
  const settings = await withSpending({ ...jobOptionsIn(options), model: at(models, 0), panel: models.slice(1) });
  const rows = sampleRows(
    typeof from === "string" ? await readRows(from, options, settings) : withoutReviewedAnswers(from),
    { limit, seed },
  );
  options.onStart?.(rows.length);
  const replies = await askCandidates(rows, [settings.model, ...settings.panel], settings);
  const setups = await rankSetups(replies, [...names], maxError);
  return { rows: replies.rows, failedRows: replies.failedRows, labelled: replies.isLabelled, maxError, setups };
}

/** Each candidate gives its own answers, so those that a review checked have no part. */
function withoutReviewedAnswers(given: readonly OrReviewed<LabelledRow>[]): LabelledRow[] {
  const { rows } = labelledRows(given);
  return rows === given ? rows : rows.map(({ answer: _, confidence: __, ...row }) => row);
}
