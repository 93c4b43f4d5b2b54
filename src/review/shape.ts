import { isObject, type Json } from "../util/json.js";

/** What a form must know of a JSON value, to offer the fields that an answer left out and to add an item to a list. */
export interface Shape {
  type?: "string" | "number" | "boolean";
  options?: Json[];
  keys?: [string, Shape][];
  item?: Shape;
}

/** An object with more keys than this among the answers is a map, whose keys are no fields. */
const MOST_KEYS = 60;
const MOST_DEPTH = 12;

/** The shape that a JSON Schema gives, filled in from some answers where it is silent. */
export function shapeOf(examples: Json[], schema: Json = {}, root = schema, depth = 0): Shape {
  if (depth > MOST_DEPTH) return {};
  const rules = rulesOf(schema, root);
  const inner = (values: Json[], part: Json = {}) => shapeOf(values, part, root, depth + 1);
  const [objects, lists] = [examples.filter(isObject), examples.filter((one) => Array.isArray(one))];
  const declared = new Map(rules.flatMap(({ properties }) => (isObject(properties) ? Object.entries(properties) : [])));
  if (declared.size > 0 || objects.length > 0) {
    const seen = new Set(objects.flatMap(Object.keys));
    const valuesOf = (key: string) => objects.flatMap((one) => (Object.hasOwn(one, key) ? [one[key] as Json] : []));
    const keys = [...(declared.size > 0 || seen.size > MOST_KEYS ? declared.keys() : seen)];
    return { keys: keys.map((key) => [key, inner(valuesOf(key), declared.get(key))]) };
  }
  const types = rules.flatMap(({ type }) => type ?? []).map((type) => (type === "integer" ? "number" : type));
  if (lists.length > 0 || types.includes("array"))
    return { item: inner(lists.flat(), rules.find(({ items }) => items)?.items) };
  const known = types.length > 0 ? types : examples.map((one) => typeof one);
  const options = rules.flatMap((rule) => rule.enum ?? []).filter((one) => one !== null);
  return {
    type: (["string", "number", "boolean"] as const).find((type) => known.includes(type)),
    ...(options.length > 0 && { options }),
  };
}

/** A schema with those that it refers to or may be. */
function rulesOf(schema: Json, root: Json, depth = 0): Record<string, Json>[] {
  if (!isObject(schema) || depth > MOST_DEPTH) return [];
  const steps = typeof schema.$ref === "string" ? schema.$ref.split("/").slice(1) : undefined;
  const referred = steps?.reduce((part, step) => (isObject(part) ? (part[step] ?? null) : null), root);
  const others = [referred ?? [], schema.anyOf ?? [], schema.oneOf ?? [], schema.allOf ?? []].flat();
  return [schema, ...others.flatMap((other) => rulesOf(other, root, depth + 1))];
}
