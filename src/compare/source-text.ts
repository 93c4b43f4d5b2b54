import { groupBy } from "../core/lists.js";
import type { Span } from "../core/result.js";
import { leafOf } from "./field-values.js";
import { type Amount, amountsIn, fits } from "./source-amounts.js";
import { datesIn, sameDay, type WrittenDate } from "./source-dates.js";

/** A character of a script without spaces, a word with any ++ or # of its own, a number, or a sign that means something. */
const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}])+(?:[+#]+(?![\p{L}\p{N}]))?|\p{N}+|[\p{Sc}%&@]/gu;
/** Telephone and account numbers are grouped in many ways. In a shorter number, the breaks matter. */
const LONG_NUMBER = 7;

/** A token without its case, its typography and the accents of Latin letters. */
function folded(token: string): string {
  const plain = token
    .replace(/(\p{M}{8})\p{M}+/gu, "$1")
    .normalize("NFKD")
    .replace(/(?<=[a-z])\p{M}+/giu, "");
  return plain === "&" ? "and" : plain.toUpperCase().toLowerCase();
}

/** A text's letters and digits in one run, and where in the text each token of that run starts and ends. */
function runOf(text: string) {
  const [starts, ends] = [new Map<number, number>(), new Map<number, number>()];
  let letters = "";
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    starts.set(letters.length, index);
    letters += folded(token);
    ends.set(letters.length, index + token.length);
  }
  return { letters, starts, ends };
}

/** A source in which values are looked for. Each of its indexes is built once, when it is first needed. */
export class SourceText {
  #run?: ReturnType<typeof runOf>;
  #dates?: WrittenDate[];
  #amounts?: Map<number, Amount[]>;

  constructor(private readonly text: string) {}

  /** Where the value stands, in any spelling of a number or a date. A part of a word or of a number never counts. */
  find(value: string | number): Span | undefined {
    const { key } = leafOf(value);
    const found = key.startsWith("number ")
      ? (this.#amount(Number(key.slice("number ".length)), value) ??
        (/^\d{7,}$/.test(`${value}`) ? this.#words(`${value}`) : undefined))
      : (this.#words(String(value)) ?? this.#date(String(value)));
    return found && { start: found.start, end: found.end };
  }

  #amount(size: number, value: string | number): Span | undefined {
    this.#dates ??= datesIn(this.text);
    this.#amounts ??= groupBy(amountsIn(this.text, this.#dates), (amount) => amount.value);
    const matches = (this.#amounts.get(size) ?? []).filter((amount) => fits(amount, value));
    return matches.find(({ start, end }) => this.text.slice(start, end) === String(value)) ?? matches[0];
  }

  #date(value: string): Span | undefined {
    const bare = value.trim().replace(/T00:00(?::00(?:\.0+)?)?Z?$/, "");
    const [wanted] = datesIn(bare);
    if (wanted?.start !== 0 || wanted.end !== bare.length) return undefined;
    this.#dates ??= datesIn(this.text);
    return this.#dates.find((date) => sameDay(wanted, date));
  }

  /** Spaces, line breaks and punctuation may differ, but the value must start and end where the source's words do. */
  #words(value: string): Span | undefined {
    const wanted = runOf(value).letters;
    if (!wanted) {
      const start = this.text.indexOf(value);
      return start < 0 ? undefined : { start, end: start + value.length };
    }
    this.#run ??= runOf(this.text);
    const { letters, starts, ends } = this.#run;
    const nextStart = (place: number) => {
      let next = place + 1;
      while (next < letters.length && !starts.has(next)) next++;
      return next;
    };
    for (let place = letters.indexOf(wanted); place >= 0; place = letters.indexOf(wanted, nextStart(place))) {
      const [start, end] = [starts.get(place), ends.get(place + wanted.length)];
      if (
        start !== undefined &&
        end !== undefined &&
        this.#keepsNumbers({ start, end }, value) &&
        this.#isWhole({ start, end }, value)
      )
        return this.#widened({ start, end }, value);
    }
    return undefined;
  }

  /** An address or a code is not in a longer one, and "refundable" is not in "non-refundable". */
  #isWhole({ start, end }: Span, value: string): boolean {
    const [before, after] = [this.text.slice(Math.max(0, start - 4), start), this.text.slice(end, end + 2)];
    const found = this.text.slice(start, end);
    if (/(?:\bnon|\bun|anti|\bex)-$/i.test(before)) return false;
    if (/\s/.test(value.trim()) || !/[\d@]/.test(value)) return true;
    const isSameAddress = !value.includes("@") || value.toLowerCase().includes(found.toLowerCase());
    return (
      isSameAddress &&
      !/\w[-_@]$/.test(before) &&
      !/^[-_.@]\w/.test(after) &&
      !(value.includes("@") && /\w[.+]$/.test(before))
    );
  }

  /** "1.5 kg" is not "15 kg" or "-1.5 kg", and "5 kg" is not in "1.5 kg". */
  #keepsNumbers({ start, end }: Span, value: string): boolean {
    const [before, after] = [this.text.slice(Math.max(0, start - 2), start), this.text.slice(end, end + 2)];
    const found = this.text.slice(start, end);
    if ((/^\d/.test(found) && /\d[.,]$/.test(before)) || (/\d$/.test(found) && /^[.,]\d/.test(after))) return false;
    if (/^\d/.test(found) && /^[-−]/.test(value) !== /(?:^|\s)[-−]$/.test(before)) return false;
    const numbers = (text: string) =>
      text
        .normalize("NFKC")
        .replace(/(?<=\d),(?=\d{3}\b)/g, "")
        .match(/\d+/g) ?? [];
    const isLong = numbers(value).join("").length >= LONG_NUMBER && !/\d[./]\d/.test(`${value} ${found}`);
    return isLong || String(numbers(found)) === String(numbers(value));
  }

  /** Takes in the marks that the value opens and closes with, such as a bracket, where the source has them too. */
  #widened({ start, end }: Span, value: string): Span {
    const opening = /^[^\p{L}\p{N}\s]{0,3}/u.exec(value)?.[0] ?? "";
    const closing = /[^\p{L}\p{M}\p{N}\s]{0,3}$/u.exec(value)?.[0] ?? "";
    return {
      start: this.text.endsWith(opening, start) ? start - opening.length : start,
      end: this.text.startsWith(closing, end) ? end + closing.length : end,
    };
  }
}
