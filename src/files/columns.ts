import { advice, inputError } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import { range } from "../core/lists.js";
import { columnKey } from "./row.js";
import type { Table } from "./table.js";

/** The usual names of each kind of column, likeliest first. */
export const USUAL_NAMES = {
  question: ["question", "prompt", "text", "input", "query", "message", "body", "sentence", "messages", "document"],
  choices: ["choices", "options"],
  context: ["context", "passage"],
  expected: [
    "expected",
    "correct answer",
    "correct answer letter",
    "right answer",
    "gold",
    "target",
    "ground truth",
    "answer key",
    // These come later because, in a file that has one of the names above, they hold some model's answer.
    "answer",
    "answers",
    "label",
    "category",
    "class",
    "intent",
  ],
};

/** The column that the user named, or else the first with a usual name. */
export function findColumn(
  table: Pick<Table, "name" | "columns">,
  named: string | undefined,
  usual: string[] = [],
): string | undefined {
  if (named !== undefined && table.columns.includes(named)) return named;
  for (const key of (named === undefined ? usual : [named]).map(columnKey)) {
    const matches = table.columns.filter((column) => columnKey(column.replace(/ \(\d+\)$/, "")) === key);
    if (matches.length > 1)
      throw inputError(
        `${table.name} has ${matches.length} columns named "${matches[0]}". Rename one, or name the one to use with its ${advice("option", "flag")}.`,
      );
    if (matches[0] !== undefined) return matches[0];
  }
  if (named === undefined) return undefined;
  throw inputError(`${table.name} has no column "${named}". Its columns are: ${table.columns.join(", ")}.`);
}

/** A run such as A, B, C or option_1, option_2. */
export function choiceColumns({ columns }: Pick<Table, "columns">): string[] {
  const series = [[...LETTERS.toLowerCase()], range(26).map((index) => String(index + 1)), range(26).map(String)];
  const runs = ["", "option", "choice", "answer"].flatMap((prefix) =>
    series.slice(0, prefix ? undefined : 1).map((suffixes) => {
      const found = suffixes.map((suffix) => columns.find((column) => columnKey(column) === prefix + suffix));
      return found.slice(0, [...found, undefined].indexOf(undefined)) as string[];
    }),
  );
  return runs.reduce((longest, run) => (run.length > Math.max(1, longest.length) ? run : longest), []);
}
