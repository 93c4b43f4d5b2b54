// A JSON answer as the fields of a form, and back.

import type { Shape } from "../../review/shape.js";
import { display, isObject, type Json, own } from "../../util/json.js";

type Steps = (string | number)[];

export interface Part {
  /** The JSON of the keys and positions that lead to it. */
  id: string;
  name: string;
  value: Json | undefined;
  shape: Shape;
  /** For a list: the ids of its items. */
  items?: string[];
}

/** What the person changed, by id: the text of a field, how many items a list gained, and the items taken out. */
export interface Edits {
  texts: Record<string, string>;
  added: Record<string, number>;
  removed: string[];
}

/** A text area ends its lines with a line feed alone. */
export const textOf = (value: Json | undefined) => (value == null ? "" : display(value).replace(/\r\n?/g, "\n"));

/** Only a plain number, since 1,500 could be either of two. */
export function toNumber(text: string): number | undefined {
  return /^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?\s*$/i.test(text) ? Number(text) : undefined;
}

export const isEdited = ({ id, value }: Part, { texts }: Edits) => (texts[id] ?? textOf(value)) !== textOf(value);

/** A field's value after the edits. Undefined if its text is no value of its type. */
export function editedValue(part: Part, edits: Edits): Json | undefined {
  if (!isEdited(part, edits)) return part.value ?? null;
  const text = (edits.texts[part.id] ?? "").trim();
  const offered = optionsOf(part)?.find((option) => textOf(option) === text);
  if (!text || offered !== undefined) return offered ?? null;
  if (part.shape.type === "number") return toNumber(text);
  return typeof part.value === "number" ? (toNumber(text) ?? text) : text;
}

export function optionsOf({ shape, value }: Part): Json[] | undefined {
  return shape.options ?? (shape.type === "boolean" || typeof value === "boolean" ? [true, false] : undefined);
}

/** Walks an answer, and gives its fields and lists, and the answer as edited. What nobody touched stays as it was. */
export function walk(
  answer: Json | undefined,
  shape: Shape,
  edits: Edits,
): { parts: Part[]; edited: Json | undefined } {
  const parts: Part[] = [];
  function visit(value: Json | undefined, shape: Shape, steps: Steps): Json | undefined {
    const name = steps.map((step) => (typeof step === "number" ? step + 1 : step)).join(" › ") || "answer";
    const part: Part = { id: JSON.stringify(steps), name, value, shape };
    if (isObject(value) || (value == null && shape.keys)) {
      const [shapes, object] = [new Map(shape.keys), value ?? {}];
      const keys = [...new Set([...Object.keys(object), ...shapes.keys()])];
      const entries = keys.map((key) => [key, visit(own(object, key), shapes.get(key) ?? {}, [...steps, key])]);
      const kept = entries.filter(([, inner]) => inner !== undefined);
      return kept.length > 0 ? Object.fromEntries(kept) : value;
    }
    parts.push(part);
    if (!Array.isArray(value) && !(value == null && shape.item))
      return isEdited(part, edits) ? editedValue(part, edits) : value;
    const all = [...(value ?? []), ...Array<undefined>(edits.added[part.id] ?? 0).fill(undefined)];
    const places = [...all.keys()].filter((place) => !edits.removed.includes(JSON.stringify([...steps, place])));
    part.items = places.map((place) => JSON.stringify([...steps, place]));
    const items = places.map((place) => visit(all[place], shape.item ?? {}, [...steps, place]));
    const kept = items.filter((item) => item !== undefined);
    return kept.length > 0 || value ? kept : value;
  }
  return { parts, edited: visit(answer, shape, []) };
}
