import { isObject, type JsonSchema } from "../../util/json.js";

const ANY_VALUE = { type: ["string", "number", "boolean", "null"] };

/**
 * A JSON Schema in the subset that the runtime makes a grammar from. That grammar always writes every property,
 * so an optional one may be null, or the model would have to invent it.
 */
export function grammarSchema(schema: unknown): JsonSchema {
  if (!isObject(schema)) return ANY_VALUE;
  const definitions = schema.$defs ?? schema.definitions;
  const converted = convert(schema);
  if (!isObject(definitions)) return converted;
  const $defs = Object.fromEntries(Object.entries(definitions).map(([name, inner]) => [name, grammarSchema(inner)]));
  return { ...converted, $defs };
}

function convert(schema: JsonSchema): JsonSchema {
  const { type, $ref } = schema;
  const options = schema.anyOf ?? schema.oneOf;
  if (typeof $ref === "string") return { $ref: $ref.replace("#/definitions/", "#/$defs/") };
  if ("const" in schema || "enum" in schema) return { enum: schema.enum ?? [schema.const] };
  if (Array.isArray(options)) return { oneOf: options.map(grammarSchema) };
  if (Array.isArray(type)) return { oneOf: type.map((one) => convert({ ...schema, type: one })) };
  if (type === "object" || schema.properties) return convertObject(schema);
  if (type === "array") {
    return { type, items: grammarSchema(schema.items), minItems: schema.minItems, maxItems: schema.maxItems };
  }
  if (type === "string" && ["date", "time", "date-time"].includes(String(schema.format))) {
    return { type, format: schema.format };
  }
  return type ? { type } : ANY_VALUE;
}

function convertObject({ properties, required, additionalProperties }: JsonSchema): JsonSchema {
  if (!isObject(properties)) {
    return {
      type: "object",
      additionalProperties: isObject(additionalProperties) ? grammarSchema(additionalProperties) : true,
    };
  }
  const entries = Object.entries(properties).map(([name, inner]) => {
    const isRequired = Array.isArray(required) && required.includes(name);
    return [name, isRequired ? grammarSchema(inner) : { oneOf: [grammarSchema(inner), { type: "null" }] }];
  });
  return { type: "object", properties: Object.fromEntries(entries) };
}
