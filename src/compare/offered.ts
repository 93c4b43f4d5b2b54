import { isObject, type Json, type JsonObject, own } from "../util/json.js";
import { formsOf } from "./conform.js";

const listedBy = (forms: JsonObject[]) => forms.flatMap((form) => ("const" in form ? [form.const] : (form.enum ?? [])));

/** Whether the field that `steps` lead to holds a value that its own `enum` or `const` offers. */
export function isOffered(
  value: Json | undefined,
  steps: (string | number)[],
  schema: unknown,
  root = schema,
): boolean {
  const [step, ...rest] = steps;
  const forms = formsOf(schema, root);
  if (step === undefined) return listedBy(forms).includes(value ?? null);
  if (Array.isArray(value)) {
    const item = value[Number(step)];
    return forms.some(({ items, prefixItems = items }) => {
      const placed = Array.isArray(prefixItems) ? prefixItems[Number(step)] : undefined;
      return isOffered(item, rest, placed ?? items, root);
    });
  }
  if (!isObject(value)) return false;
  return forms.some(({ properties, additionalProperties }) => {
    const named = isObject(properties) ? properties : {};
    const form = own(named, String(step)) ?? additionalProperties;
    return !isOtherKind(value, named) && isOffered(own(value, String(step)), rest, form, root);
  });
}

/** In a union of objects, a field with a fixed value tells which of them is meant. */
function isOtherKind(value: JsonObject, properties: JsonObject): boolean {
  return Object.entries(properties).some(([key, form]) => {
    const [listed, field] = [isObject(form) ? listedBy([form]) : [], own(value, key) ?? null];
    return listed.length > 0 && typeof field !== "object" && !listed.includes(field);
  });
}
