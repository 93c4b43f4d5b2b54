import type { z } from "zod";
import { isObject } from "../util/json.js";
import { inputError } from "./errors.js";

/** The parsed value, or an error that names the first bad field of `what`. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { path = [], message = "" } = parsed.error.issues[0] ?? {};
  const place = path.length > 0 ? ` in "${path.join(".")}"` : "";
  throw inputError(`${what} is not valid${place}: ${message.replace(/^Invalid input: /, "")}.`);
}

/** Checks a stored file's format and version first, so that a newer one isn't called damaged. */
export function parseStored<T>(schema: z.ZodType<T>, value: unknown, format: string, what: string, newest = 1): T {
  if (!isObject(value) || value.format !== format) throw inputError(`${what} is not a ${format.replace("-", " ")}.`);
  if (Number(value.version) > newest)
    throw inputError(`${what} has version ${value.version}, which needs a newer howsure.`);
  return validate(schema, value, what);
}
