// A JSON answer as the parts of a form, and back.
import type { Shape } from "../../review/shape.js";
import { isObject, type Json, own } from "../../util/json.js";
import { problemsIn } from "../schema-problems.js";
import { type Typed, textOf, typedNumber } from "./typed.js";

export type Steps = (string | number)[];

/** A field, or an object or a list with the parts that it holds. */
export interface Part {
  /** The JSON of its steps. An item keeps its position there when others are taken out. */
  id: string;
  steps: Steps;
  shape: Shape;
  /** As it came, and after the edits. What nobody touched stays as it was. */
  value: Json | undefined;
  edited: Json | undefined;
  isEdited: boolean;
  text: string;
  inner?: Part[];
  isList?: boolean;
  problem?: string;
}

/** What the person changed, by id: a field's text, the positions or keys that were added, and the items taken out. */
export interface Edits {
  texts: Record<string, string>;
  added: Record<string, Steps>;
  removed: string[];
}

export const NO_EDITS: Edits = { texts: {}, added: {}, removed: [] };

export const allParts = (part: Part): Part[] => [part, ...(part.inner ?? []).flatMap(allParts)];
export const fieldsIn = (part: Part) => allParts(part).filter(({ inner }) => !inner);

export function optionsOf({ shape, value }: Pick<Part, "shape" | "value">): Json[] | undefined {
  return shape.options ?? (shape.type === "boolean" || typeof value === "boolean" ? [true, false] : undefined);
}

function typedValue(text: string, shape: Shape, value: Json | undefined): Typed {
  const offered = optionsOf({ shape, value })?.find((option) => textOf(option) === text);
  if (offered !== undefined) return { value: offered };
  if (shape.type === "number") return typedNumber(text);
  // Where nothing says what it is, only what is plainly a number becomes one.
  const mayBeNumber = typeof value === "number" || (!shape.type && String(Number(text)) === text);
  return { value: mayBeNumber ? (typedNumber(text).value ?? text) : text };
}

function visit(value: Json | undefined, shape: Shape, steps: Steps, edits: Edits, isRoot = false): Part {
  const id = JSON.stringify(steps);
  const added = edits.added[id] ?? [];
  const part = { id, steps, shape, value, text: "" };
  const empty = value == null ? value : shape.isNeverNull ? undefined : null;
  if (Array.isArray(value) || (value == null && shape.item)) {
    const places = [...new Set([...(value ?? []).keys(), ...(shape.places?.keys() ?? []), ...added])] as number[];
    const all = places.map((at) => visit(value?.[at], shape.places?.[at] ?? shape.item ?? {}, [...steps, at], edits));
    const inner = all.filter((item) => !edits.removed.includes(item.id));
    const items = itemsOf({ shape, inner }).map(({ edited }) => edited ?? null);
    const isEdited = all.some((item) => (inner.includes(item) ? item.isEdited : item.value !== undefined));
    return { ...part, inner, isList: true, isEdited, edited: isEdited || (isRoot && !value) ? items : value };
  }
  if (isObject(value) || (value == null && shape.keys)) {
    const [shapes, object] = [new Map(shape.keys), value ?? {}];
    const keys = [...new Set([...shapes.keys(), ...Object.keys(object), ...added])] as string[];
    const inner = keys.map((key) =>
      visit(own(object, key), shapes.get(key) ?? shape.other ?? {}, [...steps, key], edits),
    );
    const isEdited = inner.some((one) => one.isEdited);
    if (!isEdited && (value || !isRoot)) return { ...part, inner, isEdited, edited: value };
    const entries = inner.flatMap(({ edited, shape }, place): [string, Json][] => {
      const key = keys[place] as string;
      // Null says that a named field is empty. A key of a map that is emptied is gone.
      if (!shapes.has(key) && edited === null && inner[place]?.isEdited) return [];
      return edited !== undefined || (!value && shapes.has(key) && !shape.isNeverNull) ? [[key, edited ?? null]] : [];
    });
    const isBlank = !isRoot && inner.flatMap(fieldsIn).every(({ text }) => !text.trim());
    const edited =
      isBlank && (!shape.isNeverNull || entries.length === 0 || !value) ? empty : Object.fromEntries(entries);
    return { ...part, inner, isEdited, edited };
  }
  const text = edits.texts[id] ?? textOf(value);
  if (text === textOf(value)) return { ...part, text, isEdited: false, edited: value };
  const typed = text.trim() ? typedValue(text.trim(), shape, value) : { value: empty, problem: undefined };
  return { ...part, text, isEdited: true, edited: typed.problem ? text : typed.value, problem: typed.problem };
}

/** The items that a list has after the edits. One that was emptied is gone, unless its position has a meaning. */
function itemsOf({ shape, inner = [] }: Pick<Part, "shape" | "inner">): Part[] {
  return inner.filter(({ edited, value }) => shape.places || edited != null || value === null);
}

/** An answer with the edits, where each part has what the schema holds against it. `steps` set it apart from others. */
export function partsOf(
  answer: Json | undefined,
  form: { shape?: Shape; schema?: Json },
  edits: Edits,
  steps: Steps = [],
) {
  const root = visit(answer, form.shape ?? {}, steps, edits, true);
  const within = (part: Part, step: string) =>
    (part.isList ? itemsOf(part)[Number(step)] : part.inner?.find((one) => one.steps.at(-1) === step)) ?? part;
  for (const problem of problemsIn(root.edited ?? null, form.schema))
    problem.steps.reduce(within, root).problem ??= problem.text;
  return root;
}
