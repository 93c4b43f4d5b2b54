import { existsSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { inputError, option } from "../core/errors.js";
import { type Json, own, tryParseJson } from "../core/json.js";
import type { Expected, LabelledRow } from "../core/labelled.js";
import { LETTERS } from "../core/limits.js";
import { defined } from "../core/lists.js";
import type { ExampleInput } from "../core/question-input.js";
import { findColumn, USUAL_NAMES } from "./columns.js";
import { type Input, nameOf } from "./input.js";
import { type ColumnOptions, cellText, openQuestions } from "./items.js";
import type { Item } from "./row.js";
import { columnKey } from "./row.js";
import type { Table } from "./table.js";

export interface LabelledOptions extends ColumnOptions {
  /** The column of right answers. */
  expectedColumn?: string;
  groupBy?: string;
  /** The right answers follow a schema, so a list is one answer and not several accepted forms. */
  documents?: boolean;
  /** Called when the choices are taken from a column of labels. */
  onLabels?: (labels: string[]) => void;
}

interface Entry {
  item: Item;
  key: Json | undefined;
  place: string;
  group?: string;
}

const LABEL_COLUMNS = ["label", "category", "class", "intent"];

/** A table with right answers, a benchmark as published, or MMLU's folder. A row that can't be used is an error. */
export async function readLabelled(path: string | Input, options: LabelledOptions = {}): Promise<LabelledRow[]> {
  const name = nameOf(path);
  if (statSync(name, { throwIfNoEntry: false })?.isDirectory()) return readMmluFolder(name, options);
  const rows = await readFile(path, options);
  const dev = join(dirname(name), "..", "dev", basename(name).replace(/_(?:test|val)\.csv$/, "_dev.csv"));
  if (!/_(?:test|val)\.csv$/.test(name) || !existsSync(dev)) return rows;
  const examples = await readExamples(dev);
  return rows.map((row) => ({ ...row, examples }));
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

export async function readExamples(path: string, documents = false): Promise<ExampleInput[]> {
  const rows = await readFile(path, { documents }, false);
  return rows.map(({ question = "", choices, expected, place }) => {
    const answer = (expected as Expected | undefined)?.right[0];
    if (answer === undefined) throw inputError(`${path}: ${place} has no answer, which an example needs.`);
    return defined({ question, choices, answer });
  });
}

async function readFile(path: string | Input, options: LabelledOptions, inferLabels = true): Promise<LabelledRow[]> {
  const table = await openQuestions(path, options);
  const free = { ...table, columns: table.columns.filter((column) => !table.used.includes(column)) };
  const keyColumn = options.expectedColumn ? findColumn(table, options.expectedColumn) : guessKeyColumn(free);
  const groupColumn = findColumn(table, options.groupBy);
  const entries: Entry[] = [];
  for await (const row of table.rows()) {
    const item = table.itemOf(row);
    if (item instanceof Error) throw inputError(`${table.name}, ${row.place}: ${item.message}`);
    const cell = (column?: string) => (column === undefined ? undefined : own(row.values, column));
    entries.push({ item, key: cell(keyColumn), place: row.place, group: groupColumn && cellText(cell(groupColumn)) });
  }
  const resolve = keyResolver(entries, table.name);
  const isClassification = inferLabels && !options.ignoreChoices && LABEL_COLUMNS.includes(columnKey(keyColumn ?? ""));
  const labels = isClassification ? labelsOf(entries) : undefined;
  if (labels) options.onLabels?.(labels);
  return entries.map(({ item, key, place, group }) => {
    const forms = options.documents ? [key ?? ""] : formsOf(key ?? "", item);
    const right = forms
      .filter((form) => cellText(form))
      .map((form) => resolve(typeof form === "string" ? form.trim() : form, item));
    return defined({
      choices: labels,
      ...item.input,
      expected: item.expected ?? (right.length > 0 ? { right } : undefined),
      place,
      group,
    });
  });
}

function guessKeyColumn(table: Pick<Table, "name" | "columns">): string | undefined {
  const [column, label] = [USUAL_NAMES.expected, ["label"]].map((names) => findColumn(table, undefined, names));
  if (label === undefined || columnKey(column ?? "") !== "answer") return column;
  throw inputError(
    `${table.name} has both "${column}" and "${label}". Say which holds the right answers with ${option("expectedColumn")}.`,
  );
}

/** A list gives several accepted forms. In a cell of text it is JSON. */
function formsOf(key: Json, { positions = [] }: Item): Json[] {
  const parsed = typeof key === "string" && positions.length === 0 ? tryParseJson(key) : undefined;
  return Array.isArray(parsed) && parsed.every((form) => typeof form === "string") ? parsed : [key].flat();
}

/** The distinct keys of a file whose rows have no choices of their own. */
function labelsOf(entries: Entry[]): string[] | undefined {
  if (entries.some(({ item }) => item.input.choices || item.expected)) return undefined;
  return [...new Set(entries.map(({ key }) => cellText(key)).filter(Boolean))].sort();
}

/** Whether keys give a choice's text, letter or number is decided for the whole file, since one row can't show it. */
function keyResolver(entries: Entry[], name: string): (key: Json, item: Item) => Json {
  const keyed = entries
    .filter(({ item, key }) => item.positions?.length && !item.expected && cellText(key) && !Array.isArray(key))
    .map(({ item, key }) => ({ key: cellText(key), positions: item.positions ?? [] }));
  const most = (test: (entry: (typeof keyed)[number]) => boolean) => keyed.filter(test).length * 2 > keyed.length;
  const byPosition = (positionOf: (key: string) => number) => (key: Json, item: Item) =>
    item.positions?.length ? item.positions[positionOf(cellText(key))] || `key ${cellText(key)}` : key;

  if (keyed.every(({ key, positions }) => positions.includes(key))) return (key) => key;
  if (keyed.every(({ key }) => /^[a-z]$/i.test(key))) return byPosition((key) => LETTERS.indexOf(key.toUpperCase()));
  if (!keyed.every(({ key }) => /^\d+$/.test(key)) || most(({ key, positions }) => positions.includes(key)))
    return (key) => key;
  const fromZero = keyed.some(({ key }) => Number(key) === 0);
  if (fromZero || keyed.some(({ key, positions }) => Number(key) === positions.length)) {
    return byPosition((key) => Number(key) - (fromZero ? 0 : 1));
  }
  throw inputError(
    `${name} gives its answers as numbers, and nothing shows whether they count from 0 or 1. Use letters or the choices' text.`,
  );
}
