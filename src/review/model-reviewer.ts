// A model reads in the person's place. It is asked once about each row, and never sees the answer that it checks.
import { inputError, option, unavailable } from "../core/errors.js";
import type { Message } from "../core/model.js";
import type { QuestionInput } from "../core/question-input.js";
import { eachRow } from "../jobs/each-row.js";
import type { RowEvent } from "../jobs/run-labelled.js";
import type { RaterOptions } from "../rater/options.js";
import { createRater } from "../rater/rater.js";
import { at } from "../util/lists.js";
import { labelReader } from "./answers/read.js";
import type { FileSource } from "./file/open.js";
import type { OpenReview } from "./open.js";
import type { Reviewer } from "./reviewer.js";
import type { Item } from "./source.js";

export interface ModelReviewerOptions extends RaterOptions {
  name: string;
  maxTokens?: number;
  onRow?(event: RowEvent): void;
}

/** Each skip brings more rows to read, so a model that never answers would be asked about the whole file. */
const SKIPS_IN_A_ROW = 25;

export function modelReviewer({ source, store, review }: OpenReview, given: ModelReviewerOptions): Reviewer {
  const { name, maxTokens, onRow, ...options } = given;
  if (source.form.kind === "claims" || (source.form.kind === "fields" && !source.known.schema))
    throw inputError(
      source.form.kind === "claims"
        ? `A model can't write the one right long answer. To have it check each claim, use score with ${option("claims")}.`
        : `To have a model fill in these fields, give their ${option("schema")}.`,
    );
  if (source.items.some(({ form }) => form?.kind === "calls" || form?.kind === "claims"))
    throw inputError("A model can't review tool calls or long answers. Give these rows to a person.");
  const skips = new Map<string, number>();
  for (const entry of store.entries)
    if (entry.type === "label" && entry.answer === null && entry.reviewer === name)
      skips.set(entry.id, (skips.get(entry.id) ?? 0) + 1);
  async function rate(row: number, signal: AbortSignal) {
    // The cache holds the reply that could not be read, so another try must be another sample.
    const seed = skips.get(at(review.parts.job.ids, row)) ?? 0;
    const once = { name: "sampling", n: 1, temperature: Math.min(1, seed), reasoning: false };
    const method = { ...(!options.panel && once), ...(maxTokens && { maxTokens }) };
    const question = questionOf(source, at(source.items, row));
    return { result: (await createRater({ ...options, method, seed }).rate(question, { signal })).result };
  }
  const read = labelReader({ ...source.form, isOpen: false });
  let skipsInARow = 0;
  return {
    name,
    seesAnswers: false,
    async read(rows, give) {
      for await (const done of eachRow(rows, options, rate)) {
        const { place, choices, form } = at(source.items, done.row);
        const answer = "error" in done ? null : (read(done.result.answer, { choices, form }) ?? null);
        const error =
          "error" in done ? done.error : answer === null ? new Error("Its reply gave no answer.") : undefined;
        onRow?.({ place, error, usage: "error" in done ? undefined : done.result.usage });
        give(done.row, answer);
        skipsInARow = error ? skipsInARow + 1 : 0;
        if (skipsInARow === SKIPS_IN_A_ROW)
          throw unavailable(`${SKIPS_IN_A_ROW} rows got no answer, one after another. The last: ${error?.message}`);
      }
    },
  };
}

/** The row as a person would see it, with the form's own kind of answer. */
function questionOf({ form: shared, known, asked, attachment }: FileSource, item: Item): QuestionInput {
  const { question, history = [], files = [], columns = {}, form = shared } = item;
  const others = asked.flatMap((name) => (columns[name] ? `${name}: ${columns[name]}` : []));
  const choices = (form.choices ?? item.choices)?.map(({ label, description }) => ({ label, description }));
  const answer: QuestionInput =
    form.kind === "fields"
      ? { schema: form.schema as QuestionInput["schema"] }
      : known.scale
        ? { scale: known.scale as QuestionInput["scale"] }
        : choices && known.type !== "boolean"
          ? { choices, multiple: form.kind === "multiple" || undefined, sharedChoices: form.choices !== undefined }
          : { type: choices ? "boolean" : form.kind === "number" ? "number" : "text" };
  return {
    ...(history.length > 0
      ? { messages: [...(history as Message[]), { role: "user", content: question }] }
      : { question }),
    context: [item.context, ...others].filter(Boolean).join("\n\n") || undefined,
    attach: files.length > 0 ? files.map(attachment) : undefined,
    instruction: form.instruction,
    system: known.system,
    ...answer,
  };
}
