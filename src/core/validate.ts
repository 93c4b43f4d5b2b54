import type { z } from "zod";
import { inputError } from "./errors.js";

/** The parsed value, or an error that names the first bad field of `what`. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { path = [], message = "" } = parsed.error.issues[0] ?? {};
  const place = path.length > 0 ? ` in "${path.join(".")}"` : "";
  throw inputError(`${what} is not valid${place}: ${message.replace(/^Invalid input: /, "")}.`);
}
