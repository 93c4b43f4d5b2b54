import { advice, inputError, option } from "../core/errors.js";
import { LETTERS } from "../core/limits.js";
import { cellText, own } from "../util/json.js";
import { groupBy, range } from "../util/lists.js";
import { columnKey, type Rows } from "./row.js";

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

/** The columns of a list such as "subject,body", unless one column has that very name. */
export function findColumns(table: Columns, named: string | undefined, usual: string[] = []): string[] {
  const isOne = named === undefined || table.columns.some((column) => isSameName(column, named));
  const names = isOne ? [named] : named.split(",").map((name) => name.trim());
  return [...new Set(names.flatMap((name) => findColumn(table, name, usual) ?? []))];
}

const isSameName = (one: string, other: string) => columnKey(one) === columnKey(other);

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

export const ROWS_TO_LOOK_AT = 20;
const LOOKS_LIKE = {
  context:
    /context|passage|paragraph|article|story|document|evidence|background|excerpt|snippet|chunk|transcript|^(?:text|body|content|input|instruction|system(?:prompt)?|premise|support|source(?:text)?|docs?|facts?\d?|table)$/,
  choices: /choice|option|distractor|candidate|alternative|ending|incorrectanswer|^(?:[a-h]|answer[a-h\d])$/,
};
/** A cell this long is prose, whatever its column is called. */
const PROSE_LENGTH = 300;
const FILE_NAME = /^.{1,200}\.(?:pdf|png|jpe?g|gif|webp|tiff?|heic|docx?|pptx?)$/i;
/** Numbers, dates, codes such as T-1042, and marks of yes, no or nothing. */
const NO_TEXT = /^(?:\P{L}*|(?=.*\d)[\w.:+#/-]+|true|false|null|nan|-?infinity|#?n\/a)$/iu;
/** Right answers, which the model must not see. From "answer" on, a usual name may as well hold something else. */
const KEYS = [...USUAL_NAMES.expected.slice(0, USUAL_NAMES.expected.indexOf("answer")), ...USUAL_NAMES.verdict];

/** What to say of the columns that no prompt holds. Each that has text is named, in whatever row and however short. */
export async function doubtsAbout(unused: string[], asked: string[], table: Rows): Promise<string[]> {
  const isAmong = (names: string[], column: string) => names.some((name) => isSameName(name, column));
  const others = unused.filter((column) => !column.startsWith("howsure") && !isAmong(KEYS, column));
  const texts = await longestTexts(others, table);
  const mayBeKey = (column: string) => isAmong(USUAL_NAMES.expected, column);
  const looksLike = (kind: keyof typeof LOOKS_LIKE, column: string) => LOOKS_LIKE[kind].test(columnKey(column));
  const byFix = groupBy(others, (column) => {
    const text = texts.get(column) ?? "";
    if (FILE_NAME.test(text)) return isAmong(USUAL_NAMES.file, column) ? "none" : "file";
    if (looksLike("choices", column)) return "choices";
    if (looksLike("context", column) || (text.length > PROSE_LENGTH && !mayBeKey(column))) return "passage";
    return text ? "text" : "none";
  });
  const several = [...asked, byFix.get("text")?.find((column) => !mayBeKey(column)) ?? "…"].join(",");
  const fixes = {
    file: `If that is a file that the question needs, name it with ${option("attachColumn")}.`,
    passage: `If that is a passage that the question needs, name it with ${option("contextColumn")}.`,
    choices: `If that is the choices, name it with ${option("choicesColumns")}.`,
    text: `To send more than one column, list them in ${option("questionColumn")}, as in "${several}".`,
  };
  return Object.entries(fixes).flatMap(([kind, fix]) => {
    const names = byFix.get(kind as keyof typeof fixes)?.map((column) => `"${column}"`);
    return names ? `The model is not shown the column${names[1] ? "s" : ""} ${names.join(", ")}. ${fix}` : [];
  });
}

/** The longest text that each column has shown by the time that all have shown one. */
async function longestTexts(columns: string[], table: Rows): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  let count = 0;
  for await (const { values } of table.rows()) {
    for (const column of columns) {
      const text = cellText(own(values, column));
      if (text.length > (texts.get(column)?.length ?? 0) && (FILE_NAME.test(text) || !NO_TEXT.test(text)))
        texts.set(column, text);
    }
    if (++count >= ROWS_TO_LOOK_AT && texts.size === columns.length) break;
  }
  return texts;
}
