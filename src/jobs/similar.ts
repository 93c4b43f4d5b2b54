import type { LabelledRow } from "../core/labelled.js";
import { meetsThreshold } from "../pool/mean.js";
import { questionIn, withRow } from "../questions/row.js";
import { decide } from "../rater/decide.js";
import { withRanking } from "../rater/rank.js";
import { plainAnswer } from "../records/plain.js";
import { isTested, type TestRow } from "../records/test-rows.js";
import { candidatesOf, ranked } from "../similar/ranking.js";
import { centresOf, type Reporting } from "../similar/rows.js";
import { at, defined } from "../util/lists.js";
import type { RatedRow, ScoreOptions } from "./rate-rows.js";
import type { MethodRun } from "./run-labelled.js";

/** Whether the rows are set against each other. A profile's own centres take the place of that. */
export function comparesRows({ similar, profile }: Pick<ScoreOptions, "similar" | "profile">): boolean {
  return Boolean(similar) && !profile;
}

/** The rated rows, with each score moved by what the others say. It yields none until it has them all. */
export async function* withSimilarRows<T>(
  rated: AsyncIterable<RatedRow<T>>,
  { threshold, signal, onRead }: Pick<ScoreOptions, "threshold"> & Reporting,
): AsyncGenerator<RatedRow<T>> {
  const all: RatedRow<T>[] = [];
  for await (const done of rated) all.push(done);
  const answered = all.map((done) =>
    "error" in done ? undefined : { question: done.record.question, answer: plainAnswer(done.record) },
  );
  const { centres, texts, warnings } = await centresOf(
    answered.filter((row) => row !== undefined),
    { signal, onRead },
  );
  let next = 0;
  for (const [index, done] of all.entries()) {
    if ("error" in done) {
      yield done;
      continue;
    }
    const row = { answer: answered[index]?.answer ?? null, confidence: done.result.confidence };
    const moved = withRanking(done.result, row, { centres, text: at(texts, next++) });
    const result = decide({ ...moved, warnings: [...moved.warnings, ...warnings] }, { threshold }, []);
    yield { ...done, result, record: { ...done.record, result } };
  }
}

/** The same for a method's run on labelled rows. The labels play no part. */
export async function withSimilarOutcomes(
  run: MethodRun,
  rows: LabelledRow[],
  options: ScoreOptions,
): Promise<MethodRun> {
  const { threshold, signal } = options;
  const answered = run.outcomes.map((outcome, row) => ({
    question: withRow(questionIn(options), at(rows, row)),
    answer: isTested(outcome) ? (outcome.answer ?? null) : null,
  }));
  const { centres, texts, warnings } = await centresOf(answered, { signal });
  const outcomes = run.outcomes.map((outcome, row): TestRow => {
    if (!isTested(outcome)) return outcome;
    const plain = { answer: outcome.answer ?? null, confidence: outcome.confidence };
    const { confidence } = ranked(plain, candidatesOf(plain, centres, texts[row]));
    const passes = plain.answer !== null && meetsThreshold(confidence, threshold ?? 0, run.method.read === "stated");
    const decision = threshold === undefined ? outcome.decision : passes ? "accept" : "review";
    return defined({ ...outcome, confidence, decision, isRanked: true });
  });
  return { ...run, outcomes, similar: centres.strength, warnings: [...run.warnings, ...warnings] };
}
