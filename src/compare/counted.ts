// With `fields`, only some fields of an answer count. Names have dots between their steps, and skip over lists.

import type { Question } from "../core/question.js";
import { isObject, type Json, type JsonSchema } from "../util/json.js";
import { mapValues } from "../util/lists.js";
import { formsOf } from "./conform.js";
import { TUPLES } from "./list-items.js";

/** The names that lead on from a key. */
export function beneath(key: string, names: readonly string[]): string[] {
  return names.filter((name) => name.startsWith(`${key}.`)).map((name) => name.slice(key.length + 1));
}

/** The part of a value that counts. Without names, all of it does. */
export function countedPart(value: Json, names: readonly string[] | undefined): Json {
  if (!names) return value;
  if (Array.isArray(value)) {
    const list = value.map((item) => countedPart(item, names));
    if (TUPLES.has(value)) TUPLES.add(list);
    return list;
  }
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => {
      if (names.includes(key)) return [[key, field]];
      return beneath(key, names).length > 0 ? [[key, countedPart(field, beneath(key, names))]] : [];
    }),
  );
}

/** The fields that a schema names, with their schemas. Those of a list are its items'. */
function propertiesOf(schema: unknown, root: unknown, depth = 0): [string, Json][] {
  return formsOf(schema, root).flatMap(({ properties, items, prefixItems }) => [
    ...Object.entries(isObject(properties) ? properties : {}),
    ...(depth < 3 ? [items, prefixItems].flat().flatMap((item) => propertiesOf(item, root, depth + 1)) : []),
  ]);
}

export function hasField(schema: unknown, name: string, root = schema): boolean {
  return propertiesOf(schema, root).some(
    ([key, inner]) => key === name || beneath(key, [name]).some((rest) => hasField(inner, rest, root)),
  );
}

/** The names of a schema's fields and of theirs, to choose from. */
export function fieldNames(schema: JsonSchema): string[] {
  const withInner = ([key, inner]: [string, Json]) => [
    key,
    ...propertiesOf(inner, schema).map(([own]) => `${key}.${own}`),
  ];
  return [...new Set(propertiesOf(schema, schema).flatMap(withInner))];
}

/** Those of the names that are about this tool's arguments, with or without the tool's own name before them. */
export function namesFor(tool: { name: string; parameters?: JsonSchema }, names: readonly string[]): string[] {
  return [...names, ...beneath(tool.name, names)].filter((name) => hasField(tool.parameters, name));
}

export function holdsField(value: Json, name: string): boolean {
  if (Array.isArray(value)) return value.some((item) => holdsField(item, name));
  return (
    isObject(value) &&
    Object.entries(value).some(
      ([key, inner]) => key === name || beneath(key, [name]).some((rest) => holdsField(inner, rest)),
    )
  );
}

/**
 * The names, if they leave something of this answer to rate. Otherwise every field counts. A schema that names no field,
 * as in JSON mode, can't show a misspelt name, so there each must be in the answer.
 */
export function namesThatCount(answer: Json, { fields, schema }: Question): string[] | undefined {
  if (!fields || !schema) return undefined;
  if (fieldNames(schema.json).length === 0)
    return fields.every((name) => holdsField(answer, name)) ? fields : undefined;
  return JSON.stringify(countedPart(answer, fields)) === "{}" ? undefined : fields;
}

/** Every field of an answer, with the figures of those that count taken from the part that counts. */
export function withUncounted<T extends object>(all: Record<string, T>, counted: Record<string, T>) {
  return { ...mapValues(all, (field) => ({ ...field, counts: false as const })), ...counted };
}
