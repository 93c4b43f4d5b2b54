import type { Summary } from "howsure";
import { type Asking, type Column, compare, measure, rowsOf, type Settings, type Study } from "./study.js";
import { differenceTable, table, votesTable, withInterval } from "./tables.js";

const QUESTIONS = 150;
const METHODS = ["sampling", "delete", "randaugment"];
/** The same model is right far less often with the second prompt, so the two test the claim at two levels of overconfidence. */
const PROMPTS: Record<string, Settings> = {
  "question first": {},
  "choices first": {
    templates: ["Answer the multiple-choice question. {format}\n\nOptions:\n{choices}\n\nQuestion: {question}"],
  },
};

/** The augmentation paper's claim, on questions where a good model is mostly right and too sure. */
export async function* wordEdits(study: Study): AsyncGenerator<string> {
  const rows = await rowsOf(study, "ARC-Challenge", QUESTIONS);
  const { rewriter, onRow } = study;
  for (const model of study.models) {
    for (const [prompt, settings] of Object.entries(PROMPTS)) {
      const columns = await votesOf(settings, { model, rewriter, rows, onRow });
      yield votesTable(`Word edits on ARC-Challenge, ${prompt}: ${model.id}`, columns);
      const summary = compare(columns);
      yield differenceTable(summary);
      yield overconfidenceTable(summary);
    }
  }
}

/** One question at a time, so that a run that is stopped has cached whole questions for every method. */
async function votesOf(settings: Settings, { rows, onRow, ...asking }: Asking): Promise<Column[]> {
  const columns: Column[] = METHODS.map((name) => ({ name, scale: "raw", rows: [] }));
  for (const row of rows) {
    for (const { name, rows: done } of columns)
      done.push(...(await measure(name, { ...settings, name, reasoning: false }, { ...asking, rows: [row] })).rows);
    onRow?.();
  }
  return columns;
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
