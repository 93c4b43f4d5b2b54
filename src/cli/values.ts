import { InvalidArgumentError } from "commander";
import { messageOf } from "../core/errors.js";
import { ageOf } from "../records/selection.js";
import { splitList } from "../util/lists.js";

// Parsers for the values of flags.

export function decimal(text: string): number {
  if (!/^(?:\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("Give a number, such as 0.5.");
  return Number(text);
}

export function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

export function positive(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number of 1 or more.");
  return Number(text);
}

/** "5%" or "0.05". A bare 5 is refused, since it could be either. */
export function share(text: string): number {
  const value = text.endsWith("%") ? Number((decimal(text.slice(0, -1)) / 100).toPrecision(12)) : decimal(text);
  if (value > 1) throw new InvalidArgumentError("Give a share from 0 to 1, or a percentage such as 5%.");
  return value;
}

/** "fraud=90%", which may be given once for each label. */
export function shareByLabel(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, label, value] = /^(.+)=([^=]+)$/.exec(text) ?? [];
  if (!label || !value) throw new InvalidArgumentError("Give a label and a share, such as fraud=90%.");
  return { ...earlier, [label.trim()]: share(value.trim()) };
}

/** A list that may also be given by repeating its flag. It stays text, since a name may hold a comma. */
export function joined(text: string, earlier?: string): string {
  return earlier === undefined ? text : `${earlier},${text}`;
}

export function list(text: string): string[] {
  return splitList(text);
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** A parser of the library's, whose complaint then names the flag. */
export function parsedBy<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

export const age = parsedBy(ageOf);

/** Dollars, with or without their sign. */
export function amount(text: string): number {
  return decimal(text.trim().replace(/^\$/, ""));
}

export type NamedPrice = { model?: string; input: number; output: number };

export function prices(text: string, earlier: NamedPrice[] = []): NamedPrice[] {
  const [, model, input, output] = /^(?:(.+)=)?([^,]+),([^,]+)$/.exec(text) ?? [];
  if (!input || !output) throw new InvalidArgumentError("Give the prices of input and of output, such as 0.15,0.6.");
  return [...earlier, { model, input: amount(input), output: amount(output) }];
}
