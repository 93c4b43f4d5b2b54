import { at } from "../core/lists.js";
import type { Span } from "../core/result.js";
import { sentencesOf } from "../parse/sentences.js";

const MINOR_WORDS = new Set(
  `a an the of and or but in on at to for from by with as is are was were be been being it its this that these those they
  their them he his him she her you your we our i has have had do does did can may will would should could which who also
  such there then than so if s into about when while both`.split(/\s+/),
);

/** The words that carry a text's meaning, cut to their stems. Scripts without spaces give their characters. */
export function termsOf(text: string): Set<string> {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3})/g, "");
  const words =
    plain.match(/(?:(?<!\S)-)?\d+(?:\.\d+)*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}]+/gu) ??
    [];
  const stem = (word: string) => word.replace(/(?<=\p{L}{3})(?:ing|ed|es|e|s|ly)$/u, "").slice(0, 6);
  return new Set(words.filter((word) => !MINOR_WORDS.has(word)).map((word) => (/\d/.test(word) ? word : stem(word))));
}

const REFERS_BACK = /^(?:He|She|It|They|His|Her|Its|Their)\b/;

export interface Passage extends Span {
  text: string;
  terms: Set<string>;
  /** The place of the heading that it stands under, or of the line that opens its list. */
  opening?: number;
}

/** A source's sentences, indexed by their words, so that a claim is matched against all of them in one pass. */
export class Passages {
  readonly all: Passage[];
  readonly #holding = new Map<string, number[]>();

  constructor(source: string) {
    let [heading, leadIn]: (number | undefined)[] = [];
    this.all = sentencesOf(source).map((span, place) => {
      const marker = /(?:^|\n)[ \t]*(#+|[-*•]|\d+[.)]) +$/.exec(
        source.slice(Math.max(0, span.start - 12), span.start),
      )?.[1];
      const isHeading = Boolean(marker?.startsWith("#"));
      const text = source.slice(span.start, span.end).replace(/\s+/g, " ") + (isHeading ? ":" : "");
      const opening = isHeading ? undefined : ((marker ? leadIn : undefined) ?? heading);
      if (isHeading) [heading, leadIn] = [place, undefined];
      else if (text.endsWith(":")) leadIn = place;
      return { ...span, text, terms: termsOf(text), opening };
    });
    for (const [index, { terms }] of this.all.entries()) {
      for (const term of terms) {
        if (!this.#holding.has(term)) this.#holding.set(term, []);
        this.#holding.get(term)?.push(index);
      }
    }
  }

  span(place: number): Span {
    const { start, end } = at(this.all, place);
    return { start, end };
  }

  has(term: string): boolean {
    return this.#holding.has(term);
  }

  /** The places of the sentences that share any of these words, closest first. A rare word counts for more. */
  closest(terms: Iterable<string>): number[] {
    const scores = new Map<number, number>();
    for (const term of terms) {
      const places = this.#holding.get(term) ?? [];
      const rarity = Math.log(1 + this.all.length / places.length);
      for (const place of places) scores.set(place, (scores.get(place) ?? 0) + rarity);
    }
    const size = (place: number) => at(this.all, place).terms.size;
    return [...scores].sort(([a, first], [b, second]) => second - first || size(a) - size(b)).map(([place]) => place);
  }

  /** Up to `most` sentences that hold these words between them: each adds the most to those before it. */
  covering(terms: Set<string>, most: number): number[] {
    const [best] = most > 0 ? this.closest(terms) : [];
    if (best === undefined) return [];
    const rest = [...terms].filter((term) => !at(this.all, best).terms.has(term));
    return [best, ...this.covering(new Set(rest), most - 1)];
  }

  /** These sentences, with what each depends on: its heading or the opening of its list, and the sentence before an "it". */
  withTheirSetting(places: number[]): number[] {
    return places.flatMap((place) => {
      const { text, opening } = at(this.all, place);
      return [
        place,
        ...(place > 0 && REFERS_BACK.test(text) ? [place - 1] : []),
        ...(opening === undefined ? [] : [opening]),
      ];
    });
  }

  /** These sentences as one text, in the source's order. */
  joined(places: number[]): string {
    return [...new Set(places)]
      .sort((a, b) => a - b)
      .map((place) => at(this.all, place).text)
      .join(" ");
  }
}
