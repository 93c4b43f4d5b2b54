import { existsSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { inputError, naming, option } from "../core/errors.js";
import type { Expected, LabelledRow } from "../core/labelled.js";
import type { ExampleInput } from "../core/question-input.js";
import { isVerdictColumn } from "../records/cells.js";
import { rowsThatCount } from "../records/draw.js";
import type { Sorted } from "../records/reviewed.js";
import { findColumn, USUAL_NAMES } from "../tables/columns.js";
import { type Input, nameOf } from "../tables/input.js";
import { columnKey } from "../tables/row.js";
import type { Table } from "../tables/table.js";
import { someOf } from "../util/format.js";
import { cellText, type Json, own } from "../util/json.js";
import { at, defined } from "../util/lists.js";
import { classesOf } from "./classes.js";
import { type ColumnOptions, openQuestions } from "./items.js";
import { type Entry, givenAnswer, keyResolver, rightAnswers } from "./keys.js";
import { type ReviewedTable, readReviewed } from "./reviewed-table.js";

export interface LabelledOptions extends ColumnOptions {
  groupBy?: string;
  /** Called when the choices are taken from a column of labels. */
  onLabels?: (labels: string[]) => void;
}

const LABEL_COLUMNS = ["label", "category", "class", "intent", "labels", "tags"];

/** A row, and where a review wrote the table, what counts as its label and what the model had answered. */
export type TableRow = LabelledRow & { reviewed?: Sorted & { modelAnswer?: Json } };

/**
 * A table with right answers, a benchmark as published, or MMLU's folder. A row that can't be used is an error. Of a
 * review's output, only the rows that can measure a model are given.
 */
export async function readLabelled(path: string | Input, options: LabelledOptions = {}): Promise<LabelledRow[]> {
  const name = nameOf(path);
  if (statSync(name, { throwIfNoEntry: false })?.isDirectory()) return readMmluFolder(name, options);
  const rows = thoseThatCount(await readEveryRow(path, options), options);
  const dev = join(dirname(name), "..", "dev", basename(name).replace(/_(?:test|val)\.csv$/, "_dev.csv"));
  if (!/_(?:test|val)\.csv$/.test(name) || !existsSync(dev)) return rows;
  const examples = await readExamples(dev);
  return rows.map((row) => ({ ...row, examples }));
}

function thoseThatCount(rows: TableRow[], { onNotice }: LabelledOptions): LabelledRow[] {
  if (!rows.some(({ reviewed }) => reviewed)) return rows;
  const { records, warnings } = rowsThatCount(
    rows.map(({ reviewed, ...row }) => ({ ...reviewed, row, place: row.place })),
  );
  if (records.length === 0) throw inputError('No row of this sample has a label. Fill in the column "expected".');
  for (const { message } of warnings) onNotice?.(message);
  return records.map(({ row, labelledBy }) => defined({ ...row, labelledBy, isSkipped: !row.expected || undefined }));
}

async function readMmluFolder(folder: string, options: LabelledOptions): Promise<LabelledRow[]> {
  const tests = existsSync(join(folder, "test")) ? join(folder, "test") : folder;
  const names = (await readdir(tests)).filter((name) => /_(?:test|val)\.csv$/.test(name)).sort();
  if (names.length === 0) throw inputError(`${folder} is a folder without MMLU's SUBJECT_test.csv files. Give a file.`);
  const subjects: LabelledRow[][] = [];
  for (const name of names) {
    const rows = await readLabelled(join(tests, name), options);
    subjects.push(
      rows.map((row) => ({ ...row, place: `${name} ${row.place}`, group: name.replace(/_\w{3,4}\.csv$/, "") })),
    );
  }
  return subjects.flat();
}

export async function readExamples(path: string, options: LabelledOptions = {}): Promise<ExampleInput[]> {
  const all = await readEveryRow(path, options, false);
  const rows = all.filter(({ reviewed, expected }) => !reviewed || expected);
  if (rows.length === 0) throw inputError(`Nobody has labelled a row of ${path}, so it holds no example.`);
  return rows.map(({ question = "", choices, expected, place, attach }) => {
    if (attach) throw inputError(`${path}: ${place} has an attached file, and examples are shown as text alone.`);
    const answer = (expected as Expected | undefined)?.right[0];
    if (answer === undefined) throw inputError(`${path}: ${place} has no answer, which an example needs.`);
    return defined({ question, choices, answer });
  });
}

export async function readEveryRow(
  path: string | Input,
  options: LabelledOptions,
  inferLabels = true,
): Promise<TableRow[]> {
  const table = await openQuestions(path, options);
  const review = await readReviewed(table, table.answerColumn);
  const free = { ...table, columns: table.columns.filter((column) => !table.used.includes(column)) };
  const verdicts = options.claims && table.answerColumn !== undefined ? USUAL_NAMES.verdict : [];
  const keyColumn = options.expectedColumn
    ? findColumn(table, options.expectedColumn)
    : (findColumn(free, undefined, verdicts) ?? guessKeyColumn(free, review));
  const isVerdict = isVerdictColumn(keyColumn ?? "") && table.answerColumn !== undefined;
  const sorted = review?.sorted(isVerdict ? undefined : keyColumn);
  const keyOf = ({ label }: Sorted) =>
    (isVerdict && label?.verdict !== undefined && String(label.verdict)) || label?.expected;
  const groupColumn = findColumn(table, options.groupBy);
  const entries: Entry[] = [];
  for await (const row of table.rows()) {
    const item = table.itemOf(row);
    if (item instanceof Error) throw inputError(`${table.name}, ${row.place}: ${item.message}`);
    const cell = (column?: string) => (column === undefined ? undefined : own(row.values, column));
    const key = sorted ? keyOf(at(sorted, entries.length)) : cell(keyColumn);
    entries.push({ item, key, place: row.place, group: groupColumn && cellText(cell(groupColumn)) });
  }
  const unused = (await table.noteUnused([keyColumn, groupColumn])).filter((column) => !column.startsWith("howsure"));
  if (unused.length > 0) options.onNotice?.(`These columns of ${table.name} are not used: ${someOf(unused, 12)}.`);
  const placeOf = (index: number) => `${table.name}, ${entries[index]?.place}`;
  const isClassification =
    inferLabels &&
    review?.kind !== "documents" &&
    !options.claims &&
    !options.ignoreChoices &&
    (review?.kind === "labels" ||
      [keyColumn, review?.answerColumn].some((column) => LABEL_COLUMNS.includes(columnKey(column ?? "")))) &&
    !entries.some(({ item }) => item.input.choices || item.expected);
  // A few labels may leave out a class, which the other answers then show.
  const keys = entries.map(({ key }, index) => key ?? review?.finalAnswers[index]);
  const labels = isClassification ? classesOf(keys, { ...options, placeOf }) : undefined;
  if (labels) options.onLabels?.(labels);
  // The choices of examples come from elsewhere.
  const documents = options.documents || (review?.kind === "documents" && !options.multiple);
  const known = {
    ...options,
    documents,
    ...(labels && { knownLabels: labels }),
    ...(!inferLabels && { ignoreChoices: true }),
  };
  const forms = entries.map((entry, index) => naming(placeOf(index), () => rightAnswers(entry, known)));
  const resolve = options.multiple ? (key: Json) => key : keyResolver(entries, table.name);
  return entries.map(({ item, place, group }, index) => {
    const right = at(forms, index)
      .filter((form) => cellText(form))
      .map((form) => resolve(typeof form === "string" ? form.trim() : form, item));
    const { answer } = item.input;
    const given =
      labels && answer !== undefined && naming(placeOf(index), () => givenAnswer(answer as Json, item, known));
    return defined({
      choices: labels,
      sharedChoices: (labels && !item.input.choices) || undefined,
      ...item.input,
      ...(given && { answer: given }),
      // A conversation's last message is the right answer only where no column gives one.
      expected: right.length > 0 && (!item.expected || item.input.messages) ? { right } : item.expected,
      place,
      group,
      reviewed: sorted && { ...at(sorted, index), modelAnswer: review?.modelAnswers?.[index] },
    });
  });
}

function guessKeyColumn(all: Pick<Table, "name" | "columns">, review?: ReviewedTable): string | undefined {
  const table = review ? { ...all, columns: all.columns.filter((column) => mayHoldKeys(column, review)) } : all;
  const [column, label] = [USUAL_NAMES.expected, ["label"]].map((names) => findColumn(table, undefined, names));
  if (label === undefined || columnKey(column ?? "") !== "answer") return column;
  throw inputError(
    `${table.name} has both "${column}" and "${label}". Say which holds the right answers with ${option("expectedColumn")}.`,
  );
}

/** After a rescoring, a column with a vague name may well hold an earlier model's answers. The review's own labels are safer. */
function mayHoldKeys(column: string, { hasDraw, answerColumn }: ReviewedTable): boolean {
  const key = columnKey(column);
  return column !== answerColumn && !/^answers?$/.test(key) && !(hasDraw && LABEL_COLUMNS.includes(key));
}
