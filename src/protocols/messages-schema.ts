import { isObject, type Json, type JsonSchema } from "../util/json.js";
import { mapValues } from "../util/lists.js";

/** The keywords that Anthropic's own clients send as they are. */
const ENFORCED = /^(?:type|enum|const|required|additionalProperties|title|description|default|\$ref|\$schema|\$id)$/;
const FORMATS = /^(?:date-time|time|date|duration|email|hostname|uri|ipv4|ipv6|uuid)$/;

/**
 * Anthropic refuses a whole schema for one keyword that it can't enforce, such as `minimum`. So those are told in the
 * description, and the rest is enforced. Replies are checked against the whole schema anyway.
 */
export function enforceable(schema: JsonSchema): JsonSchema {
  const kept: [string, unknown][] = [];
  const told: string[] = [];
  for (const [keyword, value] of Object.entries(schema)) {
    if (/^(?:items|anyOf|allOf)$/.test(keyword)) kept.push([keyword, inner(value)]);
    else if (/^(?:properties|\$defs|definitions)$/.test(keyword)) kept.push([keyword, mapValues(Object(value), inner)]);
    else if (isEnforced(keyword, value)) kept.push([keyword, value]);
    else told.push(`${keyword}: ${JSON.stringify(value)}`);
  }
  if (told.length > 0) kept.push(["description", `${schema.description ?? ""} (${told.join(", ")})`.trim()]);
  return Object.fromEntries(kept) as JsonSchema;
}

function inner(value: unknown): unknown {
  return Array.isArray(value) ? value.map(inner) : isObject(value as Json) ? enforceable(value as JsonSchema) : value;
}

function isEnforced(keyword: string, value: unknown): boolean {
  if (keyword === "format") return FORMATS.test(String(value));
  return keyword === "minItems" ? Number(value) <= 1 : ENFORCED.test(keyword);
}
