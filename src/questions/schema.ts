import { Validator } from "@cfworker/json-schema";
import { allowsType } from "../compare/conform.js";
import { inputError, messageOf } from "../core/errors.js";
import type { Schema } from "../core/question.js";
import type { StandardSchema } from "../core/question-input.js";
import { isObject, type JsonSchema } from "../util/json.js";

export function toSchema(input: JsonSchema | StandardSchema): Schema {
  const schema =
    "~standard" in Object(input) ? fromStandard(input as StandardSchema) : fromJsonSchema(input as JsonSchema);
  if (!allowsType(schema.json, "object") && !allowsType(schema.json, "array")) {
    throw inputError('The schema must describe an object or a list, as in {"type": "object", "properties": {...}}.');
  }
  return schema;
}

function fromStandard({ "~standard": standard }: StandardSchema): Schema {
  let json: JsonSchema | undefined;
  try {
    json = standard.jsonSchema?.input({ target: "draft-2020-12" });
  } catch (error) {
    throw inputError(`The schema can't be written as JSON Schema, which the model needs: ${messageOf(error)}.`);
  }
  if (!json)
    throw inputError("This schema's library doesn't offer JSON Schema, which the model needs. Pass a JSON Schema.");
  return {
    json: plainCopy(json),
    async validate(value) {
      const outcome = await standard.validate(value);
      return outcome.issues ? { problem: outcome.issues[0]?.message ?? "" } : { value: outcome.value };
    },
  };
}

function fromJsonSchema(json: JsonSchema): Schema {
  if (!isObject(json)) throw inputError("The schema must be a JSON Schema object or a Standard Schema.");
  // The validator writes its own marks into the schema that it gets.
  const validator = new Validator(plainCopy(json), "2020-12");
  return {
    json: plainCopy(json),
    async validate(value) {
      try {
        const { valid, errors } = validator.validate(value);
        return valid ? { value } : { problem: errors.at(-1)?.error ?? "" };
      } catch (error) {
        throw inputError(`The schema is not valid: ${messageOf(error).split("\n")[0]}`);
      }
    },
  };
}

function plainCopy({ $schema: _, ...schema }: JsonSchema): JsonSchema {
  return JSON.parse(JSON.stringify(schema));
}
