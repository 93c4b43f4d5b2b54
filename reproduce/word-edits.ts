import type { Summary } from "howsure";
import { type Column, compare, measure, rowsOf, type Study } from "./study.js";
import { differenceTable, table, votesTable, withInterval } from "./tables.js";

const QUESTIONS = 150;
const METHODS = ["sampling", "delete", "randaugment"];
/** Only the question is edited. With the choices before it, they are computed once for all of its variants. */
const templates = ["Answer the multiple-choice question. {format}\n\nOptions:\n{choices}\n\nQuestion: {question}"];

/** The augmentation paper's claim, on questions where a good model is mostly right and too sure. */
export async function* wordEdits(study: Study): AsyncGenerator<string> {
  const rows = await rowsOf(study, "ARC-Challenge", QUESTIONS);
  const { rewriter, onRow } = study;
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
    const summary = compare(columns);
    yield differenceTable(summary);
    yield overconfidenceTable(summary);
  }
}

/** The claim itself. ECE has no sign, so it can't tell less overconfidence from more underconfidence. */
function overconfidenceTable({ methods }: Summary): string {
  return table(
    "Overconfidence: mean confidence less accuracy",
    ["Method", "Overconfidence", `Less ${methods[0]?.name}'s`],
    methods.map(({ name, intervals, difference }) => [
      name,
      withInterval(intervals.overconfidence),
      withInterval(difference?.overconfidence),
    ]),
  );
}
