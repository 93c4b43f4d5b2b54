import { inputError, naming, option, quote } from "../core/errors.js";
import { verdictOf } from "../core/labelled.js";
import { labelKey, tidyLabel } from "../core/labels.js";
import { cellOf, type Json } from "../util/json.js";
import { groupBy, maxBy } from "../util/lists.js";
import { HASH, labelsIn, listedLabels, refuseMissing, severalLabels } from "./label-cells.js";

/** What is left of a list that could not be read: a text in brackets or in quotes, or one end of a list. */
const UNREAD_LIST = /^\[.*\]$|^\{|^b?['"].*['"]$|^\[[^\])]*$|^[^[(]*\]$/;

export interface ClassOptions {
  /** A cell may list several labels, or say "none". */
  multiple?: boolean;
  /** How a message names the row of a value. */
  placeOf?: (index: number) => string;
  onNotice?: (message: string) => void;
}

/**
 * The classes that a column's values name, sorted, each in its commonest spelling. Empty cells are skipped. A value that
 * may be no class of its own is an error that names it. `readLabel` then gives the class of each cell.
 */
export function classesOf(values: readonly (Json | undefined)[], options: ClassOptions = {}): string[] {
  const { multiple = false, placeOf = (index) => `row ${index + 1}`, onNotice } = options;
  const places = new Map<string, number>();
  const written = values.flatMap((value, index) => {
    const labels = naming(placeOf(index), () => labelsOfCell(value ?? "", multiple));
    for (const label of labels) if (!places.has(label)) places.set(label, index);
    return labels;
  });
  const classes = [...groupBy(written, labelKey).values()].map((group) => {
    const spellings = [...groupBy(group, (label) => label)];
    if (spellings.length > 1)
      onNotice?.(`${spellings.map(([label]) => quote(label)).join(" and ")} were taken as one label.`);
    // A model answers 1, however often the file says 1.0.
    const [commonest = ""] =
      maxBy(spellings, ([label, { length }]) => (/^-?\d+$/.test(label) ? Infinity : length)) ?? [];
    return commonest;
  });
  refuseLookalikes(classes, (label) => placeOf(places.get(label) ?? 0));
  for (const label of classes.filter((one) => /^(?:none|n\/a)$/i.test(one)))
    onNotice?.(`${quote(label)} was taken as a label. If it marks rows that have none yet, remove those.`);
  return classes.sort();
}

function labelsOfCell(cell: Json, multiple: boolean): string[] {
  const text = tidyLabel(cellOf(cell));
  refuseMissing(text);
  const listed = multiple ? labelsIn(cell) : listedLabels(cell);
  const isList = listed ? listed.length > 1 : /[;|]/.test(text) || HASH.test(text);
  if (isList && !multiple) throw severalLabels(cell);
  const labels = (listed ?? [text])
    .map(tidyLabel)
    .filter((label) => label && !(multiple && labelKey(label) === "none"));
  for (const label of labels) {
    refuseMissing(label);
    if (UNREAD_LIST.test(label))
      throw inputError(`${quote(cell)} can't be read as labels. Write them plainly, or give ${option("labels")}.`);
  }
  return labels;
}

/** Two classes that are probably one, such as late_fee and "late fee", and a class that is only others joined together. */
function refuseLookalikes(classes: string[], placeOf: (label: string) => string): void {
  const refuse = (label: string, doubt: string) =>
    inputError(`${placeOf(label)}: ${quote(label)} ${doubt}. Correct it, or give the labels with ${option("labels")}.`);
  const isYesOrNo = classes.every((label) => verdictOf(label) !== undefined);
  for (const [first, second] of groupBy(classes, isYesOrNo ? (label) => String(verdictOf(label)) : roughKey).values())
    if (second !== undefined) throw refuse(second, `looks like another spelling of ${quote(first)}`);
  const keys = new Set(classes.map(labelKey));
  for (const label of classes) {
    const parts = label.split(/[,#]/).map(labelKey);
    if (parts.length > 1 && parts.every((part) => keys.has(part)))
      throw refuse(label, `looks like a list, which needs ${option("multiple")}`);
  }
}

function roughKey(label: string): string {
  const key = labelKey(label).replace(/^'/, "");
  if (/^-?\d*[.,]?\d+(?:e[-+]?\d+)?$/.test(key)) return String(Number(key.replace(",", ".")));
  return key
    .normalize("NFD")
    .replace(/(?<=[a-z])\p{M}+/gu, "")
    .replace(/(?<=\p{L})[ _-]+(?=[\p{L}\p{N}])| /gu, "");
}
