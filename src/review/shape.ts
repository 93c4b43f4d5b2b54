import { formsOf } from "../compare/conform.js";
import { isObject, type Json, type JsonObject, own } from "../util/json.js";

/** What a form must know of a JSON value, to offer the fields that an answer left out and to add an item to a list. */
export interface Shape {
  type?: "string" | "number" | "boolean";
  options?: Json[];
  description?: string;
  /** Its schema doesn't allow null, so it is left out when it is empty. */
  isNeverNull?: boolean;
  keys?: [string, Shape][];
  /** The shape of the keys that are not listed, where an object may have any. */
  other?: Shape;
  item?: Shape;
  /** The first items of a list, where each has a shape of its own. */
  places?: Shape[];
}

/** An object with more keys than this among the answers is a map, whose keys are no fields. */
const MOST_KEYS = 60;
const MOST_DEPTH = 12;

/** The shape that a JSON Schema gives, filled in from some answers where it is silent. */
export function shapeOf(examples: Json[], schema: Json = {}, root = schema, above: JsonObject[][] = []): Shape {
  const rules = formsOf(schema, root);
  const given = examples.filter((one) => one !== null);
  // A schema that refers to itself is followed one step past the answers.
  const isRepeat = rules.some((rule) => rule.properties && above.filter((outer) => outer.includes(rule)).length > 1);
  if (above.length > MOST_DEPTH || (isRepeat && given.length === 0)) return {};
  const inner = (values: Json[], part?: Json) => shapeOf(values, part ?? {}, root, [...above, rules]);
  const said = (keyword: string) => rules.map((rule) => rule[keyword]).find(Boolean);
  const types = rules.flatMap(({ type }) => type ?? []).map((type) => (type === "integer" ? "number" : type));
  const listed = rules.flatMap((rule) => ("const" in rule ? [rule.const as Json] : (rule.enum ?? [])));
  const common = {
    ...(typeof said("description") === "string" && { description: said("description") as string }),
    ...(types.length + listed.length > 0 && !types.includes("null") && !listed.includes(null) && { isNeverNull: true }),
  };

  const [objects, lists] = [given.filter(isObject), given.filter((one) => Array.isArray(one))];
  const declared = rules.map(({ properties }) => properties).filter(isObject);
  if (declared.length > 0 || objects.length > 0 || types.includes("object")) {
    const [named, seen] = [new Set(declared.flatMap(Object.keys)), new Set(objects.flatMap(Object.keys))];
    const extra = said("additionalProperties");
    const isMap = named.size === 0 && (isObject(extra) || seen.size > MOST_KEYS);
    const at = (among: JsonObject[], key: string) =>
      among.map((one) => own(one, key)).filter((one) => one !== undefined);
    const keys = [...(named.size > 0 || isMap ? named : seen)];
    return {
      ...common,
      keys: keys.map((key) => [key, inner(at(objects, key), { anyOf: at(declared, key) })]),
      ...((extra || keys.length === 0) && { other: inner(isMap ? objects.flatMap(Object.values) : [], extra) }),
    };
  }
  if (lists.length > 0 || types.includes("array")) {
    const places = [said("prefixItems"), said("items")].find(Array.isArray)?.map((part: Json) => inner([], part));
    return { ...common, item: inner(lists.flat(), said("items")), ...(places && { places }) };
  }
  const known = types.length > 0 ? types : given.map((one) => typeof one);
  const options = [...new Set(listed)].filter((one) => one !== null);
  // In a union with a plain type, the listed values are not the only ones.
  const isListed = rules.every((rule) => (rule.type ?? "null") === "null" || rule.enum || "const" in rule);
  return {
    ...common,
    type: (["string", "number", "boolean"] as const).find((type) => known.includes(type)),
    ...(options.length > 0 && isListed && { options }),
  };
}
