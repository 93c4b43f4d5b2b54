import type { Span } from "../core/result.js";
import { groupBy } from "../util/lists.js";
import { type Part, partsIn, withoutAccents, withoutCase } from "./allowances.js";
import { plainCharacters } from "./characters.js";
import { leafOf } from "./field-values.js";
import { type Amount, amountsIn, fits } from "./source-amounts.js";
import { datesIn, sameDay, type WrittenDate } from "./source-dates.js";

/** Telephone and account numbers are grouped in many ways. In a shorter number, the breaks matter. */
const LONG_NUMBER = /^\+?(?:[ ()-]{0,2}\d){9,34}$|^\d{7,8}$/;

/** A text's parts in one run without spaces, and the part that starts and that ends at each place of that run. */
function runOf(text: string) {
  const [starts, ends] = [new Map<number, Part>(), new Map<number, Part>()];
  let letters = "";
  for (const part of partsIn(text)) {
    starts.set(letters.length, part);
    // A number is closed, so that 1 5 is not 15.
    letters += withoutCase(withoutAccents(part.text)).replace(/\d$/, "$& ");
    ends.set(letters.length, part);
  }
  return { letters, starts, ends };
}

/** A source in which values are looked for. Each of its indexes is built once, when it is first needed. */
export class SourceText {
  readonly #text: string;
  #run?: ReturnType<typeof runOf>;
  #dates?: WrittenDate[];
  #amounts?: { byValue: Map<number, { amount: Amount }[]>; isInside: Uint8Array };

  constructor(text: string) {
    this.#text = plainCharacters(text);
  }

  /** Where the value stands, apart from what allowances.ts lists. A part of a word or of a number never counts. */
  find(value: string | number): Span | undefined {
    return this.findAll(value, 1)[0];
  }

  /** Its first few places. Those that are spelled as it is come first. */
  findAll(value: string | number, most = 50): Span[] {
    const found = new Map<number, Span>();
    for (const { start, end } of this.#places(value)) {
      if (!found.has(start)) found.set(start, { start, end });
      if (found.size === most) break;
    }
    return [...found.values()];
  }

  *#places(value: string | number): Iterable<Span> {
    const { key } = leafOf(value);
    const text = plainCharacters(String(value)).trim();
    if (key.startsWith("number ")) yield* this.#amount(Number(key.slice("number ".length)), value);
    else {
      yield* this.#words(text);
      yield* this.#date(text);
    }
    yield* this.#longNumber(text);
  }

  #allAmounts() {
    if (this.#amounts) return this.#amounts;
    this.#dates ??= datesIn(this.#text);
    const amounts = amountsIn(this.#text, this.#dates);
    const isInside = new Uint8Array(this.#text.length);
    for (const { whole } of amounts) isInside.fill(1, whole.start + 1, whole.end);
    const readings = amounts.flatMap((amount) => amount.values.map((value) => ({ amount, value })));
    this.#amounts = { byValue: groupBy(readings, ({ value }) => value), isInside };
    return this.#amounts;
  }

  #amount(size: number, value: string | number): Span[] {
    const readings = this.#allAmounts().byValue.get(size) ?? [];
    const matches = readings.map(({ amount }) => amount).filter((amount) => fits(amount, value, this.#text));
    return [...matches.filter(({ start, end }) => this.#text.slice(start, end) === String(value)), ...matches];
  }

  #date(value: string): Span[] {
    const bare = value.replace(/T00:00(?::00(?:\.0+)?)?Z?$/, "");
    const [wanted] = datesIn(bare);
    if (wanted?.start !== 0 || wanted.end !== bare.length) return [];
    this.#dates ??= datesIn(this.#text);
    return this.#dates.filter((date) => sameDay(wanted, date));
  }

  #longNumber(value: string): Span[] {
    if (!LONG_NUMBER.test(value) || value.startsWith("-")) return [];
    const digits = (value.match(/\+|\d/g) ?? []).join(String.raw`[\s()-]{0,2}`).replace("+", "\\+");
    const matches = this.#text.matchAll(new RegExp(String.raw`(?<!\d)${digits}(?!\d)`, "g"));
    return [...matches]
      .map(({ index: start, 0: all }) => ({ start, end: start + all.length }))
      .filter((span) => this.#isWhole(span, value));
  }

  *#words(value: string): Iterable<Span> {
    const wanted = runOf(value);
    if (!wanted.letters) {
      const start = this.#text.indexOf(value);
      if (start >= 0) yield { start, end: start + value.length };
      return;
    }
    this.#run ??= runOf(this.#text);
    const { letters, starts, ends } = this.#run;
    const nextStart = (place: number) => {
      let next = place + 1;
      while (next < letters.length && !starts.has(next)) next++;
      return next;
    };
    const keepsCase = (place: number) =>
      [...wanted.starts].every(([offset, mine]) => {
        const theirs = starts.get(place + offset);
        return !(mine.keepsCase || theirs?.keepsCase) || mine.text === theirs?.text;
      });
    for (let at = letters.indexOf(wanted.letters); at >= 0; at = letters.indexOf(wanted.letters, nextStart(at))) {
      const [first, last] = [starts.get(at), ends.get(at + wanted.letters.length)];
      const span = first && last && { start: first.start, end: last.end };
      if (span && this.#isWhole(span, value, last.keepsCase) && keepsCase(at)) yield this.#widened(span, value);
    }
  }

  /** The value must not be cut out of an amount, a unit, a code or a word, as "refundable" is from "non-refundable". */
  #isWhole({ start, end }: Span, value: string, endsInUnit = false): boolean {
    const [before, after] = [this.#text.slice(Math.max(0, start - 5), start), this.#text.slice(end, end + 4)];
    if (/\d/.test(value) && [start, end].some((place) => this.#allAmounts().isInside[place])) return false;
    if ((/^\d/.test(value) && /\d[-:/]$/.test(before)) || (/\d$/.test(value) && /^[-:/]\d/.test(after))) return false;
    if (/(?:\bnon|\bun|anti|\bex)-$/i.test(before) || (endsInUnit && /^(?:(?:[/·]| \/ )\p{L}|[²³^⁻])/u.test(after)))
      return false;
    if (/(?:^|[\s(])[-!¬]$/.test(before) && (!before.endsWith("-") || /^\p{L}(?!\p{L})/u.test(value))) return false;
    // A sign that closes a word is a part of it, as in C++ and AB-.
    const closing = /(?<!\p{L})\p{L}{1,2}$/u.test(value) ? /^(?:[+#]+|-)(?![\p{L}\d+#-])/u : /^\++(?![\p{L}\d+])/u;
    if (/[\p{L}+]$/u.test(value) && closing.test(after)) return false;
    if (/\s/.test(value) || !/[\d@]/.test(value)) return true;
    return !/\w[-_@]$/.test(before) && !/^[-_.@]\w/.test(after) && !(value.includes("@") && /\w[.+]$/.test(before));
  }

  /** Takes in the marks that the value opens and closes with, such as a bracket, where the source has them too. */
  #widened({ start, end }: Span, value: string): Span {
    const opening = /^[^\p{L}\p{N}\s]{0,3}/u.exec(value)?.[0] ?? "";
    const closing = /[^\p{L}\p{M}\p{N}\s]{0,3}$/u.exec(value)?.[0] ?? "";
    return {
      start: this.#text.endsWith(opening, start) ? start - opening.length : start,
      end: this.#text.startsWith(closing, end) ? end + closing.length : end,
    };
  }
}
