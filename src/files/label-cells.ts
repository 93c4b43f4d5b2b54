import { inputError, option, quote } from "../core/errors.js";
import { findLabel, isMissingValue, tidyLabel } from "../core/labels.js";
import { parseCell } from "../tables/python.js";
import { cellOf, display, isObject, type Json, own } from "../util/json.js";

/** Where Label Studio, Argilla, Prodigy and others keep the labels, in the objects that they export. */
const HOLDERS = ["choices", "labels", "accept", "value", "values", "result", "responses", "annotations", "label"];

/** The labels of a cell that holds a list or a labelling tool's object. Undefined for plain text. */
export function listedLabels(cell: Json): string[] | undefined {
  // R prints a list as c("a", "b").
  const value = typeof cell === "string" ? parseCell(cell.replace(/^\s*(?:c|set)\(/, "(")) : cell;
  return typeof value === "object" && value !== null ? [...new Set(labelsWithin(value))] : undefined;
}

function labelsWithin(value: Json): string[] {
  if (Array.isArray(value)) {
    const lists = value.map(labelsWithin);
    // Each object is one person's or one tool's opinion, and two of those don't add up to a longer list.
    if (value.some(isObject) && new Set(lists.map((list) => display(list.toSorted()))).size > 1)
      throw inputError(`${quote(value)} holds several annotations that differ. Keep the right one.`);
    return lists.flat();
  }
  if (!isObject(value)) return [value === null ? "null" : display(value).trim()];
  const holders = HOLDERS.filter((name) => own(value, name) != null);
  const isWithdrawn = value.was_cancelled === true || ["discarded", "draft"].includes(String(value.status));
  if (holders.length === 1 && !isWithdrawn) return labelsWithin(own(value, String(holders[0])) ?? null);
  throw inputError(`${quote(value)} is an object with no final label in it. Give the labels as plain text.`);
}

/** doccano parts labels with #, which is also the end of C#. */
export const HASH = /(?<=\S)#(?=\p{L})|(?<=^[\d#]*\d)#(?=\d+(?:#|$))/u;

/** The labels in a cell that may hold several. */
export function labelsIn(cell: Json): string[] {
  const text = cellOf(cell).trim();
  const separator = [/[;|\n；]/, /[,，、]/].find((mark) => mark.test(text)) ?? HASH;
  return (listedLabels(cell) ?? text.split(separator)).map(tidyLabel).filter(Boolean);
}

export function refuseMissing(text: string): void {
  if (isMissingValue(text))
    throw inputError(
      `${quote(text)} stands for a missing value. Fill it in or remove its row. If it is meant, list it in ${option("labels")}, or write a right answer as ["${text}"].`,
    );
}

/** A cell as the one label, or the list of labels, that it means. Any other is left as it is, for grading to judge. */
export function readLabel(cell: Json, labels: readonly string[], multiple = false): Json {
  const text = cellOf(cell).trim();
  if (!text) return cell;
  const whole = findLabel(text, labels);
  if (whole !== undefined) return multiple ? [whole] : whole;
  refuseMissing(text);
  const listed = listedLabels(cell);
  if (multiple) {
    const parts = labelsIn(cell);
    const found = parts.map((part) => findLabel(part, labels));
    for (const [index, part] of parts.entries()) if (found[index] === undefined) refuseMissing(part);
    return found.includes(undefined) ? (listed ?? cell) : (found as string[]);
  }
  if (listed && listed.length > 1) throw severalLabels(cell);
  return listed ? (findLabel(listed[0] ?? "", labels) ?? listed[0] ?? "") : cell;
}

export function severalLabels(cell: Json): Error {
  return inputError(
    `${quote(cell)} looks like a list. Set ${option("multiple")} if several can apply, or else give the labels yourself.`,
  );
}
