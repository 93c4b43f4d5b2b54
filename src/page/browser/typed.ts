// What a person types, as a value.
import { parseNumber } from "../../parse/numerals.js";
import { display, type Json } from "../../util/json.js";

export type Typed = { value: Json; problem?: undefined } | { value?: undefined; problem: string };

/** A text area ends its lines with a line feed alone. */
export const textOf = (value: Json | undefined) => (value == null ? "" : display(value).replace(/\r\n?/g, "\n"));

/** A number as documents write it. One that could be either of two, or that would be rounded, is never guessed at. */
export function typedNumber(typed: string): Typed {
  const text = typed.trim().replace(/^(?:\+|[A-Z]{2,3} ?|\p{Sc} )/u, "");
  // A model's answer keeps so long a number as text too.
  if (/^-?\d{16,}$/.test(text)) return { value: text };
  const [, whole, rest] = /^\D*([1-9]\d{0,2}),(\d{3})\D*$/.exec(text) ?? [];
  if (whole) return { problem: `could be ${whole}${rest} or ${whole}.${rest}. Write one of those` };
  if (text.replace(/\D/g, "").replace(/^0+|0+$/g, "").length > 15) return { problem: "has more than 15 digits" };
  const value = parseNumber(text.replace(/^(\D*\d+),(\d\d?\D*)$/, "$1.$2"));
  return value === null ? { problem: "must be a number, such as 1234.5" } : { value };
}
