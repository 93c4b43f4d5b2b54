import type { Span } from "../core/result.js";
import { at } from "../util/lists.js";
import { type Cell, namesRow, rowFor } from "./rows.js";
import { termsOf } from "./terms.js";
import { isListed, type Unit, unitsOf, withLeadIns } from "./units.js";

const REFERS_BACK = /^(?:He|She|It|They|His|Her|Its|Their)\b/;

export interface Passage extends Span {
  text: string;
  terms: Set<string>;
  cells?: Cell[];
  /** The place of the heading that it stands under, or of the line that opens its list. */
  opening?: number;
}

/** A source's sentences, indexed by their words, so that a claim is matched against all of them in one pass. */
export class Passages {
  readonly all: Passage[];
  readonly #holding = new Map<string, number[]>();

  static async of(source: string): Promise<Passages> {
    return new Passages(source, withLeadIns(await unitsOf(source)));
  }

  private constructor(source: string, units: Unit[]) {
    let [heading, leadIn]: (number | undefined)[] = [];
    this.all = units.map((unit, place) => {
      const isHeading = unit.kind === "heading";
      const text = unit.text + (isHeading ? ":" : "");
      const isItem = unit.kind === "row" || isListed(source, unit);
      if (unit.kind === "row" && units[place - 1]?.kind === "sentence") leadIn = place - 1;
      const opening = isHeading ? undefined : ((isItem ? leadIn : undefined) ?? heading);
      if (isHeading) [heading, leadIn] = [place, undefined];
      else if (text.endsWith(":")) leadIn = place;
      return { start: unit.start, end: unit.end, text, terms: termsOf(text), cells: unit.cells, opening };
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

  /** Whether one sentence has all of these words. */
  holdsTogether(terms: Set<string>): boolean {
    const wanted = [...terms];
    return this.all.some((passage) => wanted.every((term) => passage.terms.has(term)));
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

  /** These places, less the rows of tables that a claim doesn't name, if it names any. */
  withoutOtherRows(places: number[], terms: Set<string>): number[] {
    const isNamed = (place: number) => namesRow(terms, at(this.all, place).cells ?? []);
    return places.some(isNamed) ? places.filter((place) => !at(this.all, place).cells || isNamed(place)) : places;
  }

  /** These sentences as one text, in the source's order, for a claim with these words. */
  joined(places: number[], terms: Set<string>): string {
    return [...new Set(places)]
      .sort((a, b) => a - b)
      .map((place) => at(this.all, place))
      .map(({ text, cells }) => (cells ? rowFor(terms, cells) : text))
      .join(" ");
  }
}
