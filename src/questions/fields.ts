import { fieldNames, hasField, namesFor } from "../compare/counted.js";
import { inputError, option, quote } from "../core/errors.js";
import type { Tool } from "../core/model.js";
import { someOf } from "../util/format.js";
import type { JsonSchema } from "../util/json.js";

const NAMES_SHOWN = 60;

/** One spelling and one order, since a profile records them. `items[].price` is `items.price`. */
export function tidyFields(names: readonly string[]): string[] {
  return [
    ...new Set(
      names.map((name) =>
        name
          .trim()
          .replace(/^\[\]\./, "")
          .replaceAll("[].", "."),
      ),
    ),
  ].sort();
}

export function hasFields(schema: JsonSchema, names: readonly string[]): boolean {
  return names.every((name) => hasField(schema, name)) || fieldNames(schema).length === 0;
}

/** Checks the names of the arguments that count. A stored call is graded without its tools. */
export function parseArguments(given: readonly string[], tools: Tool[] | undefined): string[] {
  const names = tidyFields(given);
  const stray = names.find((name) => tools?.every((tool) => namesFor(tool, [name]).length === 0));
  if (stray === undefined) return names;
  const known = new Set(tools?.flatMap(({ parameters = {} }) => fieldNames(parameters)));
  throw unknownField(stray, "no argument of the tools", [...known]);
}

/** Checks the names of the fields that count. */
export function parseFields(given: readonly string[], schema: JsonSchema | undefined): string[] {
  const names = tidyFields(given);
  if (!schema) throw inputError(`${option("fields")} names fields of a schema, and this question has none.`);
  const stray = names.find((name) => !hasFields(schema, [name]));
  if (stray !== undefined) throw unknownField(stray, "no field of the schema", fieldNames(schema));
  return names;
}

function unknownField(name: string, what: string, known: string[]): Error {
  return inputError(
    `${option("fields")} names ${quote(name)}, which is ${what}. Choose from: ${someOf(known, NAMES_SHOWN)}.`,
  );
}
