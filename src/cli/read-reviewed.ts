import { inputError } from "../core/errors.js";
import { at, defined } from "../core/lists.js";
import { methodSchema } from "../core/method.js";
import type { Warning } from "../core/model.js";
import { fingerprint } from "../core/random.js";
import { findColumn, USUAL_NAMES } from "../files/columns.js";
import type { Input } from "../files/input.js";
import type { ColumnOptions } from "../files/items.js";
import { readLabelled } from "../files/labelled.js";
import type { ScoredCells } from "../files/score-output.js";
import { hasAnswers, readScoredCells, setupsOf } from "../files/score-output.js";
import type { Table } from "../files/table.js";
import type { Graded } from "../jobs/reviewed.js";
import { gradeReviewed } from "../jobs/reviewed.js";
import { mergeSetups } from "../jobs/setups.js";
import type { Profile } from "../profiles/format.js";
import type { Setup } from "../records/setup.js";
import type { LabelledFlags } from "./flags.js";
import type { AskingFlags } from "./settings.js";

/** The flags that shape a score, besides those that are named like a method's fields. */
const SHAPING =
  `model panel judge rewriter reasoningEffort replyStart profile replies template writeTemplates grouping type
  labels multiple scale instruction system context attach examples schema`.split(/\s+/);
const COLUMNS = ["questionColumn", "choicesColumns", "contextColumn", "attachColumn", "answerColumn"] as const;

/** What a setup keeps of the flags of `score`. */
export function flagsToKeep(flags: AskingFlags & ColumnOptions): Pick<Setup, "flags" | "columns"> {
  // A --no- flag is true unless it is given.
  const isGiven = ([name, value]: [string, unknown]) =>
    !(["protect", "grouping", "noneOfThese"].includes(name) && value);
  const shaping = Object.entries(flags).filter(([name]) => SHAPING.includes(name) || name in methodSchema.shape);
  return {
    flags: Object.fromEntries(shaping.filter(isGiven).map(([name, value]) => [name, fingerprint(value)])),
    columns: defined(Object.fromEntries(COLUMNS.map((name) => [name, flags[name]]))),
  };
}

export interface ScoreOutput {
  table: Table;
  cells: ScoredCells[];
  /** Absent where the rows have no trace, as in another tool's table. */
  setup?: Setup;
}

export async function readScoreOutput(table: Table, { expectedColumn }: LabelledFlags): Promise<ScoreOutput> {
  const cells = await readScoredCells(table, expectedColumn);
  const [first, ...others] = setupsOf(cells, table.name);
  const untraced = first && cells.find(({ trace, hasFailed }) => !trace && !hasFailed);
  if (untraced)
    throw inputError(
      `${table.name}, ${untraced.place}: it has no howsure_trace, though other rows do. Score it too, or remove it.`,
    );
  return { table, cells, setup: first && others.reduce(mergeSetups, first) };
}

/** The rows of a scored table, graded by their column of right answers or by their column "correct". */
export async function gradeScoreOutput(
  input: Input,
  { table, cells, setup }: ScoreOutput,
  task: Profile["task"],
  flags: LabelledFlags & { seed?: number },
): Promise<Graded> {
  const columns: ColumnOptions = { ...setup?.columns, ...defined(flags) };
  const hasQuestions =
    setup !== undefined || findColumn(table, columns.questionColumn, USUAL_NAMES.question) !== undefined;
  const id = findColumn(table, undefined, ["id"]);
  const rows = await readLabelled(input, {
    ...columns,
    leavesFilesUnread: true,
    // Another tool's table may hold no questions. Its ids then tell its repeats, and any column will do to read its labels.
    ...(!hasQuestions && { questionColumn: id ?? table.columns[0] }),
    ignoreChoices:
      !["choice", "multiple"].includes(task?.type ?? "choice") || task?.choices !== undefined || !hasQuestions,
    documents: task?.type === "json",
    multiple: task?.type === "multiple",
  });
  const reviewed = rows.map((row, index) => {
    const scored = at(cells, index);
    const own = !hasQuestions && { question: id ? row.question : scored.place };
    return { cells: scored, row: { ...row, ...own, ...(!hasAnswers(table) && { expected: undefined }) } };
  });
  const { grade, limit, seed } = flags;
  return gradeReviewed(reviewed, { task, grade, limit, seed, groupBy: flags.groupBy && "group" });
}

/** Rows that were picked for being doubtful are not like the rows that the bound is meant for. */
export function selectionWarnings(cells: ScoredCells[]): Warning[] {
  const decided = cells.filter(({ hasFailed }) => !hasFailed);
  if (decided.length === 0 || !decided.every(({ decision }) => decision === "review")) return [];
  const message =
    'Every row has the decision "review". If they were picked for that, they are no random sample, and the bound says nothing of new rows. Draw rows with "howsure sample".';
  return [{ code: "selected-rows", message }];
}
