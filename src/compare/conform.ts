import { isObject, type Json, type JsonObject, type JsonSchema, own } from "../util/json.js";
import { amountIn, leafOf } from "./field-values.js";
import { TUPLES } from "./list-items.js";

/** The forms that a schema allows, with references followed and unions spread out. */
export function formsOf(schema: unknown, root: unknown, depth = 0): JsonObject[] {
  if (!isObject(schema) || depth > 16) return [];
  const { $ref } = schema;
  const referred =
    typeof $ref === "string" &&
    $ref
      .split("/")
      .slice(1)
      .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"))
      .reduce<unknown>((node, key) => (isObject(node) ? own(node, key) : undefined), root);
  const inner = [referred, schema.anyOf, schema.oneOf, schema.allOf].flat();
  return [schema, ...inner.flatMap((form) => formsOf(form, root, depth + 1))];
}

function allows(forms: JsonObject[], type: string): boolean {
  return forms.some(
    (form) => [form.type].flat().includes(type) || (type === "null" && [form.enum].flat().includes(null)),
  );
}

export function allowsType(schema: JsonSchema, type: "object" | "array"): boolean {
  const forms = formsOf(schema, schema);
  return (
    allows(forms, type) ||
    forms.some((form) => (type === "object" ? form.properties : (form.items ?? form.prefixItems)))
  );
}

/**
 * Brings a value to the form that its schema asks for, without changing what it says: "$45.00" becomes 45, a missing
 * field and null become whichever of them is allowed, and keys that the schema doesn't know are dropped.
 * With `keepsCurrency`, "$45" stays as it is for now, so that it can still disagree with "€45".
 */
export function conform(value: Json, schema: unknown, { root = schema, keepsCurrency = false } = {}): Json {
  const forms = formsOf(schema, root);
  const inner = (part: Json, form: unknown) => conform(part, form, { root, keepsCurrency });
  if (typeof value === "string" && !allows(forms, "string") && (allows(forms, "number") || allows(forms, "integer"))) {
    return keepsCurrency && leafOf(value).currency ? value : (amountIn(value) ?? value);
  }
  if (typeof value === "number" && allows(forms, "string") && !allows(forms, "number") && !allows(forms, "integer")) {
    return String(value);
  }
  if (Array.isArray(value)) {
    const { items, prefixItems = items } = forms.find((form) => form.items ?? form.prefixItems) ?? {};
    const places = Array.isArray(prefixItems) ? prefixItems : undefined;
    const list = value.map((item, index) => inner(item, places?.[index] ?? items));
    if (places) TUPLES.add(list);
    return list;
  }
  const shapes = forms.filter((form) => isObject(form.properties));
  const shape = shapes[0];
  // In a union of objects there is no telling which one was meant.
  if (!isObject(value) || !shape || shapes.length > 1) return value;
  const properties = shape.properties as JsonObject;
  const known = Object.entries(properties).flatMap(([key, form]) => {
    const field = own(value, key) ?? null;
    return field === null && !allows(formsOf(form, root), "null") ? [] : [[key, inner(field, form)]];
  });
  const keepsOthers = Boolean(shape.additionalProperties || shape.patternProperties);
  const others = keepsOthers ? Object.entries(value).filter(([key]) => !Object.hasOwn(properties, key)) : [];
  return Object.fromEntries([...known, ...others]);
}

/** With null for each field outside a list that the schema names and the value lacks, so that it gets a confidence too. */
export function withAllFields(value: Json, schema: unknown, root = schema): Json {
  const properties = formsOf(schema, root).find((form) => isObject(form.properties))?.properties;
  if (!isObject(value) || !isObject(properties)) return value;
  const named = Object.entries(properties).map(([key, inner]) => [
    key,
    withAllFields(own(value, key) ?? null, inner, root),
  ]);
  return { ...value, ...Object.fromEntries(named) };
}

/**
 * Whether some object in the value has keys, and none that its schema knows, as {"error": "I can't"} does, or has
 * an unknown key in place of a required one. Conforming it would turn it into a vote for leaving those fields empty.
 */
export function isUnrelated(value: Json, schema: unknown, root = schema): boolean {
  const forms = formsOf(schema, root);
  if (Array.isArray(value))
    return value.some((item) => isUnrelated(item, forms.find((form) => form.items)?.items, root));
  const properties: JsonObject = Object.assign({}, ...forms.map((form) => form.properties));
  if (!isObject(value) || Object.keys(properties).length === 0) return false;
  const known = Object.entries(value).filter(([key]) => Object.hasOwn(properties, key));
  const shapes = forms.filter((form) => form.properties);
  const lacksRequired = shapes.every(({ required = [] }) =>
    [required].flat().some((key) => !Object.hasOwn(value, String(key))),
  );
  if (known.length < Object.keys(value).length && (known.length === 0 || lacksRequired)) return true;
  return known.some(([key, inner]) => isUnrelated(inner, properties[key], root));
}
