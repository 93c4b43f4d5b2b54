import { inputError, option } from "../core/errors.js";
import { findLabel, isMissingValue } from "../core/labels.js";
import { LETTERS } from "../core/limits.js";
import { parseCell } from "../tables/python.js";
import type { Item } from "../tables/row.js";
import { cellText, isObject, type Json } from "../util/json.js";
import { listedLabels, readLabel, refuseMissing } from "./label-cells.js";

/** A labelled row, with its right answer as the file has it. */
export interface Entry {
  item: Item;
  key: Json | undefined;
  place: string;
  group?: string;
}

/** The accepted forms that a cell gives. A list gives several, and so do the objects of SQuAD and of TriviaQA. */
function formsOf(key: Json, { positions = [] }: Item): Json[] {
  const parsed = typeof key === "string" && positions.length === 0 ? parseCell(key) : undefined;
  // As text, "[1, 2]" and "{}" are more likely an answer than a list of them.
  const isListed = Array.isArray(parsed)
    ? parsed.every((form) => typeof form === "string" || textsIn(form))
    : textsIn(parsed);
  return [isListed ? (parsed as Json) : key].flat().flatMap((form) => {
    if (!isObject(form)) return form;
    const texts = textsIn(form);
    if (texts) return texts;
    throw inputError(`Its right answer is an object with no text in it. Give plain answers, or a ${option("schema")}.`);
  });
}

function textsIn(value: Json | undefined): Json[] | undefined {
  const texts = isObject(value) ? [value.text, value.value, value.aliases].filter((part) => part != null) : [];
  return texts.length > 0 ? (texts.flat() as Json[]) : undefined;
}

/** What is known of the answers, from outside the file. */
export interface AnswerOptions {
  /** Every row has the same choices, or a type with none, so no column is taken for choices unless it is named. */
  ignoreChoices?: boolean;
  /** The choices that all rows share, or an empty list if it is known that they share none. */
  knownLabels?: string[];
  /** The answers follow a schema, so a list is one answer and not several accepted forms. */
  documents?: boolean;
  /** Any number of labels may apply, so a cell may list several. */
  multiple?: boolean;
}

/** Where the labels are not known, NA may be one of them. Grading refuses it if it is not. */
function checkPresent(cell: Json, { positions = [] }: Item, { knownLabels, ignoreChoices }: AnswerOptions): void {
  if (knownLabels === undefined && ignoreChoices) return;
  const text = cellText(cell);
  if (isMissingValue(text) && findLabel(text, [...positions, ...(knownLabels ?? [])]) === undefined)
    refuseMissing(text);
}

/** A labelling tool's export, where the labels are not known. Numbers are left, since "[1, 5]" may be a label. */
function exportedLabels(cell: Json): string[] | undefined {
  const isExport = /^(?:\[\s*)?\{.*["'](?:choices|value|result|labels)["']\s*:|^\[\s*["']/s.test(cellText(cell));
  return isExport ? listedLabels(cell) : undefined;
}

/** An answer that a row brings along to be rated. */
export function givenAnswer(cell: Json, item: Item, options: AnswerOptions): Json {
  const { knownLabels, multiple, documents, ignoreChoices } = options;
  checkPresent(cell, item, options);
  if (documents) return cell;
  if (knownLabels?.length && !item.positions?.length) return readLabel(cell, knownLabels, multiple);
  const hasLabels = item.positions?.length ? !item.positions.includes(cellText(cell)) : ignoreChoices && !knownLabels;
  const listed = hasLabels ? exportedLabels(cell) : undefined;
  return (multiple ? listed : listed?.length === 1 ? listed[0] : undefined) ?? cell;
}

/** The right answers that a row's key gives, of which any one counts. */
export function rightAnswers({ key, item }: Entry, options: AnswerOptions): Json[] {
  const { knownLabels, multiple, documents } = options;
  const cell = key ?? "";
  if (!item.expected) checkPresent(cell, item, options);
  const hasOwnAnswers = documents || item.expected || item.positions?.length;
  if (knownLabels?.length && !hasOwnAnswers) return [readLabel(cell, knownLabels, multiple)];
  if (multiple && !documents) return [exportedLabels(cell) ?? parsed(cell)];
  if (documents || item.expected) return [parsed(cell)];
  return item.positions?.length && typeof cell === "string" ? [givenAnswer(cell, item, options)] : formsOf(cell, item);
}

const parsed = (cell: Json) => (typeof cell === "string" ? (parseCell(cell) ?? cell) : cell);

/** Whether keys give a choice's text, letter or number is decided for the whole file, since one row can't show it. */
export function keyResolver(entries: Entry[], name: string): (key: Json, item: Item) => Json {
  const keyed = entries
    .filter(({ item, key }) => item.positions?.length && !item.expected && cellText(key) && !Array.isArray(key))
    .map(({ item, key }) => ({ key: cellText(key), positions: item.positions ?? [] }));
  const most = (test: (entry: (typeof keyed)[number]) => boolean) => keyed.filter(test).length * 2 > keyed.length;
  const byPosition = (positionOf: (key: string) => number) => (key: Json, item: Item) =>
    item.positions?.length ? item.positions[positionOf(cellText(key))] || `key ${cellText(key)}` : key;

  if (keyed.every(({ key, positions }) => positions.includes(key))) return (key) => key;
  if (keyed.every(({ key }) => /^[a-z]$/i.test(key))) return byPosition((key) => LETTERS.indexOf(key.toUpperCase()));
  if (
    !keyed.every(({ key }) => /^\d+(?:\.0)?$/.test(key)) ||
    most(({ key, positions }) => findLabel(key, positions) !== undefined)
  )
    return (key) => key;
  const fromZero = keyed.some(({ key }) => Number(key) === 0);
  if (fromZero || keyed.some(({ key, positions }) => Number(key) === positions.length)) {
    return byPosition((key) => Number(key) - (fromZero ? 0 : 1));
  }
  throw inputError(
    `${name} gives its answers as numbers, and nothing shows whether they count from 0 or 1. Use letters or the choices' text.`,
  );
}
