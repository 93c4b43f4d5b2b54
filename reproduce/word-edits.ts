import { type Column, compare, measure, rowsOf, type Study, UNCHANGED } from "./study.js";
import { differenceTable, votesTable } from "./tables.js";

const QUESTIONS = 150;
const METHODS = ["sampling", "delete", "randaugment"];
/** Only the question is edited. With the choices before it, they are computed once for all of its variants. */
const templates = ["Answer the multiple-choice question. {format}\n\nOptions:\n{choices}\n\nQuestion: {question}"];

/** The augmentation paper's claim, on questions where a good model is mostly right and too sure. */
export async function* wordEdits(study: Study): AsyncGenerator<string> {
  const rows = await rowsOf(study, "ARC-Challenge", QUESTIONS);
  const { rewriter = UNCHANGED, onRow } = study;
  for (const model of study.models) {
    const columns: Column[] = METHODS.map((name) => ({ name, scale: "raw", rows: [] }));
    // One question at a time, so that a run that is stopped has cached whole questions for every method.
    for (const row of rows) {
      for (const { name, rows: done } of columns)
        done.push(
          ...(await measure(name, { name, reasoning: false, templates }, { model, rewriter, rows: [row] })).rows,
        );
      onRow?.();
    }
    yield votesTable(`Word edits on ARC-Challenge: ${model.id}`, columns);
    yield differenceTable(compare(columns));
  }
}
