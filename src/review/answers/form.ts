// Works out what kind of answer some rows hold.
import { ratingsOf } from "../../answers/scale.js";
import { labelKey, tidyLabel } from "../../core/labels.js";
import { LETTERS, LIMITS } from "../../core/limits.js";
import type { ChoiceInput } from "../../core/question-input.js";
import { type ClassOptions, classesOf } from "../../files/classes.js";
import { keyResolver } from "../../files/keys.js";
import { labelsIn } from "../../files/label-cells.js";
import type { Task } from "../../questions/task.js";
import type { Item as Asked } from "../../tables/row.js";
import { cellText, type Json } from "../../util/json.js";
import { groupBy, maxBy } from "../../util/lists.js";
import { shapeOf } from "../shape.js";
import type { Choice, Form } from "../source.js";
import { failureTest } from "./failures.js";
import { labelsAmong } from "./guess-labels.js";
import { isBlank, parsed, YES_OR_NO } from "./read.js";

/** What the flags, or the rows' traces, say of the answers. */
export interface Known extends Partial<Omit<Task, "choices" | "scale">>, ClassOptions {
  choices?: readonly ChoiceInput[];
  scale?: string | readonly number[];
  claims?: boolean;
  /** A program's own values were not typed or exported, so two that look alike are two labels. */
  isFromProgram?: boolean;
}

const EXAMPLES = 500;

export function formOf(cells: Json[], hasOwnChoices: boolean, known: Known): Form {
  const given = cells.filter((cell) => !isBlank(cell));
  const values = given.map(parsed);
  const mostly = (test: (value: Json) => boolean) => values.filter(test).length * 2 > values.length;
  const { type, claims, scale } = known;
  if (claims) return { kind: "claims" };
  if (type === "text" || type === "number") return { kind: type };
  if (type === "boolean") return { kind: "choice", choices: YES_OR_NO };
  if (scale) return { kind: "choice", choices: ratingsOf(scale).map(({ label }) => ({ label, value: Number(label) })) };
  const hasLists = type !== "json" && mostly(Array.isArray) && (known.choices || hasOwnChoices || areLabelSets(values));
  const multiple = Boolean(known.multiple || type === "multiple" || hasLists);
  const kind = multiple ? "multiple" : "choice";
  const typed = typedChoice(values);
  if (known.choices) return { kind, choices: known.choices.map(typed) };
  if (hasOwnChoices) return { kind };
  if (type === "json" || (!multiple && mostly((value) => typeof value === "object")))
    return {
      kind: "fields",
      shape: shapeOf(values.slice(0, EXAMPLES), known.schema as Json),
      schema: known.schema as Json,
    };
  const texts = cells.map((cell) => (isBlank(cell) ? "" : cellText(cell)));
  const labels = multiple ? withoutFailures(texts) : labelsAmong(texts);
  if (!labels) return { kind: mostly((value) => typeof value === "number") ? "number" : "text" };
  const classes = known.isFromProgram ? distinct(labels, multiple) : classesOf(labels, { ...known, multiple });
  if (classes.length > LIMITS.choices) return { kind: "text" };
  const inOrder = classes.toSorted(new Intl.Collator("en", { numeric: true }).compare);
  return { kind, isOpen: true, choices: inOrder.map(typed) };
}

/** Lists are sets of labels if their items are words that recur, each once in its list. Any other list is data. */
function areLabelSets(values: Json[]): boolean {
  const lists = values.filter((value) => Array.isArray(value));
  const isSet = (list: Json[]) => list.every((one) => typeof one === "string") && new Set(list).size === list.length;
  return lists.every(isSet) && labelsAmong(lists.flat() as string[]) !== undefined;
}

function withoutFailures(texts: string[]): string[] {
  const plain = texts.filter((text) => text && !Array.isArray(parsed(text)) && labelKey(text) !== "none");
  const isFailure = failureTest(new Map([...groupBy(texts, String)].map(([text, { length }]) => [text, length])));
  const failures = new Set([...new Set(plain)].filter(isFailure));
  return texts.map((text) => (failures.has(text) ? "" : text));
}

/** Each label in its commonest spelling. */
function distinct(texts: string[], multiple: boolean): string[] {
  const labels = (multiple ? texts.flatMap(labelsIn) : texts.map(tidyLabel)).filter(Boolean);
  const commonest = (group: string[]) => maxBy(groupBy(group, String), ([, { length }]) => length)?.[0] ?? "";
  return [...groupBy(labels, labelKey).values()].map(commonest);
}

/** Answers that are numbers or booleans get their corrections as such, also with a label that the model never gave. */
function typedChoice(values: Json[]): (choice: ChoiceInput) => Choice {
  const plain = values.flat();
  const typed = new Map(plain.filter((one) => typeof one !== "string").map((one) => [cellText(one), one]));
  const areNumbers = plain.filter((one) => typeof one === "number").length * 2 > plain.length;
  return (choice) => {
    const { label } = toChoice(choice);
    return toChoice(choice, areNumbers && String(Number(label)) === label ? Number(label) : typed.get(label));
  };
}

function toChoice(choice: ChoiceInput, value?: Json): Choice {
  const named = typeof choice === "string" ? { label: choice } : choice;
  return { ...named, value: value ?? named.label };
}

/** Each row's own choices. Where the file gives its answers as letters or numbers, so do they. */
export function ownChoices(asked: Asked[], cells: Json[], name: string): (Choice[] | undefined)[] {
  const entries = asked.map((item, row) => ({ item, key: cells[row], place: "" }));
  const resolve = keyResolver(entries, name);
  const placeOf = ({ item, key = "" }: (typeof entries)[number]) =>
    cellText(key) && resolve(key, item) !== key ? (item.positions ?? []).indexOf(cellText(resolve(key, item))) : -1;
  const keyed = entries.find((entry) => placeOf(entry) >= 0);
  const first = keyed && Number(keyed.key) - placeOf(keyed);
  const keyAt = (place: number) =>
    first === undefined ? undefined : Number.isNaN(first) ? LETTERS[place] : first + place;
  return asked.map(({ input, positions = [] }) =>
    input.choices?.map((choice) => toChoice(choice, keyAt(positions.indexOf(toChoice(choice).label)))),
  );
}
