// Works out what kind of answer a file holds, and reads each answer as one of that kind.
import { ratingsOf } from "../../answers/scale.js";
import { verdictOf } from "../../core/labelled.js";
import { findLabel, isMissingValue } from "../../core/labels.js";
import { LETTERS, LIMITS } from "../../core/limits.js";
import type { ChoiceInput } from "../../core/question-input.js";
import { type ClassOptions, classesOf } from "../../files/classes.js";
import { keyResolver } from "../../files/keys.js";
import { labelsIn } from "../../files/label-cells.js";
import type { Task } from "../../questions/task.js";
import { cellText } from "../../tables/cells.js";
import { parseCell } from "../../tables/python.js";
import type { Item as Asked } from "../../tables/row.js";
import { isObject, type Json } from "../../util/json.js";
import { looksLikeLabels } from "../job.js";
import { shapeOf } from "../shape.js";
import type { Choice, Form } from "../source.js";

/** What the flags, or the rows' traces, say of the answers. */
export interface Known extends Partial<Omit<Task, "choices" | "scale">>, ClassOptions {
  choices?: readonly ChoiceInput[];
  scale?: string | readonly number[];
  claims?: boolean;
}

const EXAMPLES = 500;
const parsed = (cell: Json) => (typeof cell === "string" && /^\s*[[{]/.test(cell) ? (parseCell(cell) ?? cell) : cell);
const isBlank = (cell: Json) => cellText(cell) === "" || isMissingValue(cellText(cell));

export function formOf(cells: Json[], hasOwnChoices: boolean, known: Known): Form {
  const given = cells.filter((cell) => !isBlank(cell));
  const values = given.map(parsed);
  const mostly = (test: (value: Json) => boolean) => values.filter(test).length * 2 > values.length;
  const { type, claims, scale } = known;
  if (claims) return { kind: "claims" };
  if (type === "text" || type === "number") return { kind: type };
  if (type === "boolean") return { kind: "choice", choices: YES_OR_NO };
  if (scale) return { kind: "choice", choices: ratingsOf(scale).map(({ label }) => ({ label, value: Number(label) })) };
  const isList = (value: Json) => Array.isArray(value) && value.every((one) => typeof one !== "object");
  const multiple = known.multiple || type === "multiple" || (type !== "json" && mostly(isList));
  const kind = multiple ? "multiple" : "choice";
  if (known.choices) return { kind, choices: known.choices.map((choice) => toChoice(choice)) };
  if (hasOwnChoices) return { kind };
  if (type === "json" || (!multiple && mostly((value) => typeof value === "object")))
    return { kind: "fields", shape: shapeOf(values.slice(0, EXAMPLES), known.schema as Json) };
  if (!multiple && !looksLikeLabels(given.map(cellText)))
    return { kind: mostly((value) => typeof value === "number") ? "number" : "text" };
  const classes = classesOf(
    cells.map((cell) => (isBlank(cell) ? "" : cell)),
    { ...known, multiple },
  );
  if (classes.length > LIMITS.choices) return { kind: "text" };
  // A column of numbers or booleans gets its corrections as such.
  const typed = new Map(given.filter((cell) => typeof cell !== "string").map((cell) => [cellText(cell), cell]));
  const inOrder = classes.toSorted(new Intl.Collator("en", { numeric: true }).compare);
  return { kind, isOpen: true, choices: inOrder.map((label) => toChoice(label, typed.get(label))) };
}

const YES_OR_NO = [toChoice("Yes", true), toChoice("No", false)];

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

/** A function that reads a cell as an answer of this form. It gives null for one that can't stand. */
export function answerReader(form: Form): (cell: Json, own?: Choice[]) => Json {
  const shared = form.choices && chooser(form.choices);
  return (cell, own) => {
    if (form.kind === "fields") return isObject(parsed(cell)) || Array.isArray(parsed(cell)) ? parsed(cell) : null;
    const choose = shared ?? (own && chooser(own));
    if (!choose) return isBlank(cell) ? null : cell;
    if (form.kind !== "multiple") return choose(cellText(cell))?.value ?? null;
    if (isBlank(cell)) return null;
    const listed = choose(cellText(cell)) ? [cellText(cell)] : labelsIn(cell);
    const chosen = listed.filter((label) => choose(label) || label.toLowerCase() !== "none").map(choose);
    if (chosen.includes(undefined)) return null;
    return (form.choices ?? own ?? []).filter((choice) => chosen.includes(choice)).map(({ value }) => value);
  };
}

function chooser(choices: Choice[]): (text: string) => Choice | undefined {
  const [values, labels] = [choices.map(({ value }) => cellText(value)), choices.map(({ label }) => label)];
  const among = (texts: string[], text: string) => choices[texts.indexOf(findLabel(text, texts) ?? "")];
  return (text) =>
    choices === YES_OR_NO
      ? choices.find(({ value }) => value === verdictOf(text))
      : (among(values, text) ?? among(labels, text));
}
