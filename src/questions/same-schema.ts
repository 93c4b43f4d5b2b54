// Libraries and drafts of JSON Schema write one schema in several ways, and none of those changes what is asked for.

import type { Tool } from "../core/model.js";
import { canonicalJson, isObject, type Json, type JsonObject, type JsonSchema, own } from "../util/json.js";
import { defined, mapValues } from "../util/lists.js";
import { fingerprint } from "../util/random.js";

type Node = Record<string, Json | undefined>;

const IGNORED = ["$schema", "$id", "$comment", "$defs", "definitions"];
const HOLD_ONE = "items additionalProperties propertyNames contains not if then else".split(" ");
const HOLD_NAMED = ["properties", "patternProperties", "dependentSchemas"];
const HOLD_SETS = ["anyOf", "oneOf", "allOf"];

/** The same text for every spelling of a schema. */
export const schemaPrint = (schema: JsonSchema): string => printOf(schema as JsonObject);

export const sameSchema = (a: JsonSchema, b: JsonSchema): boolean => schemaPrint(a) === schemaPrint(b);

/** Tools in one spelling. A key that a tool's schema forbids makes a call's confidence 0, so that ban counts here. */
export function plainTools(tools: Tool[]): string[] {
  return tools.map(({ parameters, ...rest }) =>
    canonicalJson({ ...rest, parameters: parameters && printOf(parameters as JsonObject, { keepsBan: true }) }),
  );
}

const asSet = (items: Json[]): Json[] => [...new Set(items.map(canonicalJson))].sort().map((text) => JSON.parse(text));

function printOf(root: JsonObject, { keepsBan = false } = {}): string {
  // Each target is worked out once, so references that share one cost no more. One that leads back stays a name.
  const targets = new Map<string, JsonObject>([["#", { $ref: "#" }]]);
  const hash = (node: Json | undefined) => fingerprint(canonicalJson(plain(node)));

  function targetOf(ref: string): JsonObject {
    const known = targets.get(ref);
    if (known) return known;
    const steps = ref.split("/").slice(1);
    const found = steps.reduce<Json | undefined>((node, key) => (node ? own(Object(node), key) : undefined), root);
    // A reference that can't be followed could mean anything, so all that it might lead to must be the same.
    if (!ref.startsWith("#/") || found === undefined) return { $ref: fingerprint(ref, canonicalJson(root)) };
    targets.set(ref, { $ref: ref.replace("#/definitions/", "#/$defs/") });
    targets.set(ref, plain(found));
    return targets.get(ref) as JsonObject;
  }

  /** A schema in one spelling, with a hash in place of each schema inside it. */
  function plain(schema: Json | undefined): JsonObject {
    if (!isObject(schema)) return schema === false ? { not: true } : {};
    const { $ref, ...written } = respelled(schema, keepsBan);
    const node: Node = {};
    for (const key of Object.keys(written).sort()) {
      const value = written[key] as Json;
      if (HOLD_ONE.includes(key)) node[key] = hash(value);
      else if (key === "prefixItems" && Array.isArray(value)) node[key] = value.map(hash);
      else if (HOLD_NAMED.includes(key) && isObject(value))
        node[key] = mapValues(JSON.parse(canonicalJson(value)), hash);
      else if (!IGNORED.includes(key) && !HOLD_SETS.includes(key)) node[key] = value;
    }
    const sets = HOLD_SETS.filter((key) => key in written).map((key) => joined(key, [written[key]].flat().map(plain)));
    return [...sets, ...(typeof $ref === "string" ? [targetOf($ref)] : [])].reduce(merged, node as JsonObject);
  }
  return hash(root);
}

/** The keywords of one schema, each in its usual form. */
function respelled(schema: JsonObject, keepsBan: boolean): JsonObject {
  const node: Node = { ...schema };
  if ("const" in schema && !schema.enum) Object.assign(node, { const: undefined, enum: [schema.const] });
  if (Array.isArray(schema.items))
    Object.assign(node, { prefixItems: schema.items, items: schema.additionalItems, additionalItems: undefined });
  // Keys that a schema doesn't name are dropped from every answer, whether or not it forbids them.
  if (!keepsBan && schema.properties && schema.additionalProperties === false) node.additionalProperties = undefined;
  if (canonicalJson(schema.propertyNames ?? null) === '{"type":"string"}') node.propertyNames = undefined;
  // zod gives every whole number these bounds.
  if (schema.minimum === Number.MIN_SAFE_INTEGER) node.minimum = undefined;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) node.maximum = undefined;
  if (Array.isArray(schema.required)) node.required = schema.required.length > 0 ? asSet(schema.required) : undefined;
  const types = schema.type === undefined ? undefined : [schema.type].flat();
  const values = Array.isArray(node.enum) ? node.enum : undefined;
  const isTyped = (value: Json) =>
    !types ||
    types.includes(value === null ? "null" : typeof value) ||
    (Number.isInteger(value) && types.includes("integer"));
  // Listed values say their own type.
  if (values?.every(isTyped)) Object.assign(node, { type: undefined }, withoutNull("enum", values, null));
  else if (types && !values) Object.assign(node, withoutNull("type", types, "null"));
  return defined(node) as JsonObject;
}

function withoutNull(key: string, items: Json[], empty: Json): Node {
  const rest = items.filter((item) => item !== empty);
  return { [key]: asSet(rest), ...(rest.length < items.length && { nullable: true }) };
}

/** A union of types, of values, or of one schema and null, as it would be written without the union. */
function joined(key: string, members: JsonObject[]): JsonObject {
  const isNull = ({ nullable, type, enum: values, ...rest }: JsonObject) =>
    nullable === true && canonicalJson([type ?? values, rest]) === "[[],{}]";
  const others = key === "anyOf" ? members.filter((member) => !isNull(member)) : members;
  const nullable = others.length < members.length ? { nullable: true } : undefined;
  if (others.length === 1) return { ...others[0], ...nullable };
  const only = ["type", "enum"].find(
    (name) => key === "anyOf" && others.every((one) => Object.keys(one).join() === name),
  );
  if (only) return { [only]: asSet(others.flatMap((one) => one[only] as Json[])), ...nullable };
  return { [key]: others.map((member) => fingerprint(canonicalJson(member))).sort(), ...nullable };
}

/** Two sets of keywords that both apply. */
function merged(a: JsonObject, b: JsonObject): JsonObject {
  const clashes = Object.keys(b).some((key) => key in a) || Boolean((a.type || a.enum) && b.nullable);
  return clashes ? { both: [fingerprint(canonicalJson(a)), fingerprint(canonicalJson(b))] } : { ...a, ...b };
}
