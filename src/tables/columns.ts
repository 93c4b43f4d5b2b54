import { advice, inputError, option } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import { someOf } from "../util/format.js";
import { display, own } from "../util/json.js";
import { range } from "../util/lists.js";
import type { Row } from "./row.js";
import { columnKey } from "./row.js";

interface Columns {
  name: string;
  columns: string[];
}

/** The usual names of each kind of column, likeliest first. */
export const USUAL_NAMES = {
  question: [
    "question",
    "prompt",
    "text",
    "input",
    "query",
    "message",
    "body",
    "sentence",
    "messages",
    "document",
    "user input",
    "problem",
    "question stem",
    "instruction",
  ],
  choices: ["choices", "options"],
  context: ["context", "passage", "contexts", "retrieved contexts", "passages"],
  attach: [
    "attach",
    "attachment",
    "attachments",
    "image",
    "images",
    "image path",
    "image file",
    "image url",
    "pdf",
    "pdf path",
  ],
  /** These hold attachments only where the files are there. */
  file: ["file", "files", "path", "paths", "file path", "file name", "document", "photo", "picture", "scan"],
  response: ["response", "answer"],
  verdict: ["correct", "is correct", "supported"],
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
    // Only where a file has none of the names above.
    "reference",
    "ground truths",
    "references",
    "labels",
    "tags",
    "rating",
  ],
};

/** The column that the user named, or else the first with a usual name. */
export function findColumn(table: Columns, named: string | undefined, usual: string[] = []): string | undefined {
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
export function choiceColumns({ columns }: Pick<Columns, "columns">): string[] {
  const series = [[...LETTERS.toLowerCase()], range(26).map((index) => String(index + 1)), range(26).map(String)];
  const runs = ["", "option", "choice", "answer", "op", "ending", "sol"].flatMap((prefix) =>
    series.slice(0, prefix ? undefined : 1).map((suffixes) => {
      const found = suffixes.map((suffix) => columns.find((column) => columnKey(column) === prefix + suffix));
      return found.slice(0, [...found, undefined].indexOf(undefined)) as string[];
    }),
  );
  return runs.reduce((longest, run) => (run.length > Math.max(1, longest.length) ? run : longest), []);
}

const LOOKS_LIKE = {
  context:
    /context|passage|paragraph|article|story|document|evidence|background|excerpt|snippet|chunk|transcript|^(?:text|body|content|input|instruction|system(?:prompt)?|premise|support|source(?:text)?|docs?|facts?\d?|table)$/,
  choices: /choice|option|distractor|candidate|alternative|ending|incorrectanswer|^(?:[a-h]|answer[a-h\d])$/,
};
/** A cell this long is prose, whatever its column is called. */
const PROSE_LENGTH = 300;

/** What to say of the columns that no prompt holds, where one seems to belong to the question. */
export function doubtsAbout(unused: string[], sample: Row[]): string[] {
  const isLong = (column: string) =>
    sample.some(({ values }) => display(own(values, column) ?? "").length > PROSE_LENGTH);
  const isKey = (column: string) => USUAL_NAMES.expected.map(columnKey).includes(columnKey(column));
  const others = unused.filter((column) => !column.startsWith("howsure") && !isKey(column));
  const choices = others.filter((column) => LOOKS_LIKE.choices.test(columnKey(column)));
  const context = others.filter(
    (column) => !choices.includes(column) && (LOOKS_LIKE.context.test(columnKey(column)) || isLong(column)),
  );
  const files = others.filter(
    (column) =>
      !USUAL_NAMES.file.map(columnKey).includes(columnKey(column)) &&
      sample.some(({ values }) =>
        /^.{1,200}\.(?:pdf|png|jpe?g|gif|webp|tiff?|heic|docx?|pptx?)$/i.test(display(own(values, column) ?? "")),
      ),
  );
  const doubt = (columns: string[], what: string, fix: string) =>
    columns.length === 0
      ? []
      : `The model is not shown the column ${someOf(columns.map((column) => `"${column}"`))}. If that is ${what}, name it with ${option(fix)}.`;
  return [
    doubt(files, "a file that the question needs", "attachColumn"),
    doubt(context, "a passage that the question needs", "contextColumn"),
    doubt(choices, "the choices", "choicesColumns"),
  ].flat();
}
