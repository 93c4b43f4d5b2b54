import { z } from "zod";
import { inputError, option, quote } from "../core/errors.js";
import type { ChoiceInput } from "../core/question-input.js";
import { validate } from "../core/validate.js";
import { ANSWERERS, type AnsweredBy, isLabel, type Provenance, provenanceSchema } from "../records/label.js";
import { isFinal, withFinalsBack } from "../records/labelled-rows.js";
import { printsOf } from "../records/reviewed.js";
import { allFinished } from "../util/async.js";
import type { Json } from "../util/json.js";
import { at, defined, range } from "../util/lists.js";
import { formOf } from "./answers/form.js";
import { answerReader, labelReader } from "./answers/read.js";
import { takeEarlier } from "./earlier.js";
import { type Finished, finishedRows } from "./finished.js";
import { labelsIn, learnFrom } from "./learn-from.js";
import { type Outcome, outcomeOf } from "./outcome.js";
import { Review } from "./review.js";
import { type Reviewer, reviewWith } from "./reviewer.js";
import { labelsAround, takeScores } from "./scores.js";
import { idsOf, jobOf, type Source } from "./source.js";
import { type Goal, plannerFor, targetsFor, toGoal } from "./targets/table.js";

/** What `review` adds to a row. Given back, it tells a later review, `tune` and `audit` which rows are labels. */
export interface ReviewMarks {
  answeredBy: AnsweredBy;
  /** The model's own answer, where `answer` is a label or was learned. A new model's answers go here. */
  modelAnswer?: Json;
  /** The name of who gave the label. */
  reviewer?: string;
  provenance?: Provenance;
}

export interface ReviewRow extends Partial<ReviewMarks> {
  question: string;
  /** The model's answer. */
  answer?: Json;
  /** From 0 to 1. */
  confidence?: number | null;
  /** With `minRecall` for one label, in place of an answer: how likely the row is to have that label. */
  score?: number | null;
  /** With `margin`, shares are estimated for each group. */
  group?: string | number | null;
}

/** One of `maxError`, `minRecall` and `margin` is needed. */
export interface ReviewOptions<Row extends ReviewRow = ReviewRow> extends Partial<Goal> {
  /** Gives a row's right answer, or null or undefined to skip it. It is asked about a row once at most. */
  reviewer(row: Row, index: number): Json | undefined | Promise<Json | undefined>;
  /** The labels. By default they are taken from the answers, if most of those repeat. */
  choices?: readonly ChoiceInput[];
  /** Rows that earlier reviews returned. Their labels teach this one, and a question that has one is not asked again. */
  learnFrom?: readonly ReviewRow[];
  /** Whether anything is learned from the texts. By default, true. */
  similar?: boolean;
  /** Fixes the draw. The bound holds for a seed that was chosen beforehand. By default, 0. */
  seed?: number;
  /** How many rows the reviewer is given at once. By default, 1. */
  concurrency?: number;
}

export interface Reviewed<Row extends ReviewRow = ReviewRow> extends Outcome {
  /** In their own order, each with its final answer and who gave it. */
  rows: (Omit<Row, "answer" | keyof ReviewMarks> & ReviewMarks & { answer: Json })[];
}

const rowSchema = z.object({
  question: z.string(),
  answer: z.json().optional(),
  confidence: z.number().min(0).max(1).nullish(),
  answeredBy: z.enum(ANSWERERS).optional(),
  modelAnswer: z.json().optional(),
  provenance: provenanceSchema.optional().catch(undefined),
});
const rowsSchema = z.array(rowSchema).min(1, "there are no rows");
const optionsSchema = z.object({
  reviewer: z.custom((value) => typeof value === "function", "expected a function"),
  choices: z.array(z.union([z.string(), z.object({ label: z.string() })])).optional(),
  learnFrom: z.array(rowSchema).default([]),
  similar: z.boolean().default(true),
  seed: z.int().default(0),
  concurrency: z.int().min(1).default(1),
});

const WHOSE = { by: "reviewer" } as const;

/** Has a reviewer check as few rows as it can, for a bound on their error, a label's recall or each label's share. */
export async function review<Row extends ReviewRow>(
  given: readonly Row[],
  options: ReviewOptions<Row>,
): Promise<Reviewed<Row>> {
  const { choices, similar, seed, concurrency } = validate(optionsSchema, options, "An option of review");
  const goal = toGoal(options);
  validate(rowsSchema, given, "The list of rows");
  const rows = withFinalsBack(given);
  const others = options.learnFrom?.length ? [sourceOf(withFinalsBack(options.learnFrom), choices)] : [];
  if (others.length > 0 && labelsIn(others).length === 0)
    throw inputError(`${option("learnFrom")} has no label. Give it rows that review returned, with their answeredBy.`);
  const [sought, another] = Object.keys(goal.minRecall ?? {});
  const isScored = sought !== undefined && another === undefined && rows.every(({ answer }) => answer == null);
  const source = sourceOf(rows, choices, [...labelsIn(others), ...(isScored && !choices ? labelsAround(sought) : [])]);
  if (isScored)
    takeScores(
      source,
      sought,
      rows.map(({ score, confidence }) => score ?? confidence ?? undefined),
    );
  const earlier = learnFrom(source, others, WHOSE);
  const job = jobOf(source, { ids: idsOf(source, []), whose: WHOSE, similar, seed, earlier });
  if (rows.some(({ group }) => group != null)) job.groups = rows.map(({ group }) => String(group ?? ""));
  const targets = targetsFor(job, goal);
  const loop = new Review({ source, job, goal, targets, plan: plannerFor(job, targets) });
  await reviewWith(loop, functionReviewer(given, options.reviewer, source, concurrency));
  return { rows: finishedRows(loop).map((one, row) => marked(at(rows, row), one, source)), ...outcomeOf(loop) };
}

function functionReviewer<Row extends ReviewRow>(
  rows: readonly Row[],
  ask: ReviewOptions<Row>["reviewer"],
  { form }: Source,
  concurrency: number,
): Reviewer {
  const readLabel = labelReader(form);
  async function answerOf(index: number): Promise<Json> {
    const said = (await ask(at(rows, index), index)) ?? null;
    const answer = readLabel(said);
    if (answer !== undefined) return answer;
    throw inputError(`The reviewer's answer to row ${index}, ${quote(said)}, is not one of the choices.`);
  }
  return {
    // A function that is written in place is named after its option.
    name: ["", "reviewer"].includes(ask.name) ? undefined : ask.name,
    seesAnswers: rows.some(({ answer }) => answer != null),
    async read(due, give) {
      const waiting = due.toReversed();
      async function work(): Promise<void> {
        try {
          for (let row = waiting.pop(); row !== undefined; row = waiting.pop()) give(row, await answerOf(row));
        } finally {
          // Once an answer has failed, no other is asked for.
          waiting.length = 0;
        }
      }
      await allFinished(range(Math.min(concurrency, due.length)).map(work));
    },
  };
}

/** A program writes a model's new answers into `answer`, so one that has changed since the review is no label. */
function isAsReviewed(row: ReviewRow): boolean {
  return row.answeredBy !== undefined && isFinal(row.answer ?? null, row);
}

function modelAnswerOf(row: ReviewRow): Json {
  return (isAsReviewed(row) && row.modelAnswer !== undefined ? row.modelAnswer : row.answer) ?? null;
}

function sourceOf(rows: readonly ReviewRow[], choices?: readonly ChoiceInput[], earlierLabels: Json[] = []): Source {
  const cells = rows.map(modelAnswerOf);
  const labels = rows.flatMap((row) => (isLabel(row.answeredBy) && isAsReviewed(row) ? [row.answer ?? null] : []));
  const form = formOf([...cells, ...labels, ...earlierLabels], false, { choices, isFromProgram: true });
  const read = answerReader(form);
  const items = rows.map(({ question, confidence }, row) => ({
    place: `row ${row}`,
    question,
    answer: read(at(cells, row)),
    confidence: confidence ?? undefined,
  }));
  const source = { name: "The rows", form, items, asked: [], judgesAnswers: false };
  const earlier = rows.map((row) => {
    const { answer = null, answeredBy, reviewer, provenance } = row;
    return answeredBy && isAsReviewed(row) ? { answer, answeredBy, reviewer, provenance } : undefined;
  });
  takeEarlier(source, earlier, WHOSE);
  return source;
}

function marked<Row extends ReviewRow>(row: Row, finished: Finished, { form }: Source): Reviewed<Row>["rows"][number] {
  const { answeredBy: _, modelAnswer: __, provenance: ___, ...own } = row;
  const { answeredBy, reviewer, provenance } = finished;
  const modelAnswer = modelAnswerOf(row);
  const isModels = !isLabel(answeredBy) && answeredBy !== "learned";
  // An unread answer comes back as it was, apart from a label's spelling.
  const answer = isModels && form.kind !== "choice" ? modelAnswer : (finished.answer ?? modelAnswer);
  const rest = row.answeredBy ? own : row;
  if (answeredBy === "model") return { ...rest, answer, answeredBy } as Reviewed<Row>["rows"][number];
  // A label that came without the model's answer must not pass for that answer.
  const judged = isLabel(row.answeredBy) && isAsReviewed(row) ? row.modelAnswer : modelAnswer;
  const prints = printsOf({ answer, answeredBy }, judged, finished.isKept);
  const marks = {
    modelAnswer: isModels ? undefined : judged,
    reviewer: row.reviewer ?? reviewer,
    provenance: defined({ ...provenance, ...prints, left: { answer, confidence: row.confidence ?? null } }),
  };
  return { ...rest, answer, answeredBy, ...defined(marks) } as Reviewed<Row>["rows"][number];
}
