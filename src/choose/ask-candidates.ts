import { answerType } from "../answers/table.js";
import { wrapModel } from "../calls/wrap-model.js";
import { failedCall, inputError } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import type { Model } from "../core/model.js";
import { addCost, costOf } from "../core/price.js";
import type { Answer } from "../core/question.js";
import type { Result } from "../core/result.js";
import { eachRow } from "../jobs/each-row.js";
import { checkRows, gradingFor, type LabelledRunOptions, raterFor } from "../jobs/run-labelled.js";
import { breakTie, sameAnswer } from "../pool/mean.js";
import { ratePrepared } from "../rater/answer.js";
import { poolFindings } from "../rater/pipeline.js";
import type { Prepared } from "../rater/prepare.js";
import type { Scored } from "../stats/levels.js";
import { canonicalJson } from "../util/json.js";
import { at } from "../util/lists.js";

/** What the candidates said to a sample of rows. Any panel of them can be scored from it, with no further call. */
export interface Replies {
  /** The rows as a panel of these candidates would score them. */
  scoresOf(members: number[]): Promise<Scored[]>;
  /** What one row costs with each candidate, in dollars and without a cache. Null where a price is unknown. */
  costs: (number | null)[];
  rows: number;
  failedRows: number;
  /** If not, the answer of all the candidates together stands in for the right one. */
  isLabelled: boolean;
}

/** Asks each candidate each row once, as one large panel, so that answers which mean the same are merged across them. */
export async function askCandidates(
  rows: LabelledRow[],
  candidates: Model[],
  given: LabelledRunOptions,
): Promise<Replies> {
  const costs: Replies["costs"] = candidates.map(() => 0);
  const [model, ...panel] = candidates.map((one, index) =>
    metered(one, (dollars) => {
      costs[index] = addCost(costs[index] ?? null, dollars);
    }),
  );
  const method = { ...Object(given.method), read: "stated", n: candidates.length };
  const options = { ...given, model: model as Model, panel, method };
  const isLabelled = rows.every(({ expected, isSkipped }) => expected !== undefined || isSkipped);
  if (rows.some(({ answer }) => answer !== undefined))
    throw inputError("Models are chosen by their own answers, so the rows can't bring any.");
  checkRows(rows, options, isLabelled);
  const rater = raterFor(options);
  const work = async (row: LabelledRow, signal: AbortSignal) => {
    const { record, ran } = await ratePrepared(rater.prepare(row, { signal }));
    // The row's own signal ends with its turn, and a judge may be asked to grade long after that.
    const grading = isLabelled && !row.isSkipped ? gradingFor(row, rater.prepare(row), given.grade) : undefined;
    const { isRight, same = sameAnswer } = answerType(ran.question);
    const verdict = (answer: Answer) =>
      grading ? isRight(answer, grading) : !isLabelled && same(answer, record.result.answer);
    return { result: record.result, scoreOf: scorer(record.result, ran, verdict) };
  };
  const scorers: ReturnType<typeof scorer>[] = [];
  for await (const done of eachRow(rows, options, work)) {
    const { place } = done.row;
    if (!("error" in done)) scorers.push(done.scoreOf);
    given.onRow?.("error" in done ? { place, error: done.error } : { place, ...done.result });
  }
  if (scorers.length === 0) throw failedCall("Every row failed, so there is nothing to compare.");
  return {
    scoresOf: (members) => Promise.all(scorers.map((scoreOf) => scoreOf(members))),
    costs: costs.map((dollars) => dollars && dollars / scorers.length),
    rows: scorers.length,
    failedRows: rows.length - scorers.length,
    isLabelled,
  };
}

/** Variant number i went to candidate number i. */
function scorer(
  { evidence: all }: Result,
  { question, plan }: Prepared,
  isRight: (answer: Answer) => boolean | Promise<boolean>,
) {
  const verdicts = new Map<string, boolean | Promise<boolean>>();
  return async (members: number[]): Promise<Scored> => {
    const evidence = members.map((member) => at(all, member));
    const { answer, confidence } = await poolFindings({ evidence, read: "stated" }, question, plan.pool);
    const key = canonicalJson(answer);
    if (!verdicts.has(key)) verdicts.set(key, answer !== null && isRight(answer));
    return { confidence: breakTie(confidence, evidence), correct: (await verdicts.get(key)) === true };
  };
}

/** Reports what the model's answers cost, or would have cost where they were cached. A judge's calls are no part of that. */
function metered(model: Model, onCost: (dollars: number | null) => void): Model {
  return wrapModel(model, async ({ requests, options, send }) => {
    const [results, pricing] = [await send(requests, options), await model.pricing?.()];
    for (const [index, { usage }] of results.entries())
      if (requests[index]?.purpose !== "judge") onCost(costOf(usage, pricing));
    return results;
  });
}
