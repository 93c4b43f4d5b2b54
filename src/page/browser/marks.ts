// Where a form's values stand in the row's texts.
import { SourceText } from "../../compare/source-text.js";
import type { Span } from "../../core/result.js";
import { maxBy } from "../../util/lists.js";
import { optionsOf, type Part } from "./parts.js";

export interface Mark extends Span {
  isCurrent?: boolean;
  /** The value of the current field stands here too. */
  isOther?: boolean;
  isDoubtful?: boolean;
}

export type MarksIn = (text: string) => Mark[];

export function markProps({ start, isCurrent, isOther, isDoubtful }: Mark) {
  const names = [isCurrent && "current", isOther && "other", isDoubtful && "doubtful"];
  return { class: names.filter(Boolean).join(" "), "data-at": start };
}

/** So many characters before a value may hold its name. */
const REACH = 40;

/** Only what is written in words or digits can be looked for. A listed value, such as a category, need not be there. */
export const isWritten = (field: Part) =>
  !field.inner && !optionsOf(field) && field.text.trim() !== "" && !field.problem;

/** Gives every place of a field's value in a text, and remembers them. */
export function createFinder(): (text: string, field: Part) => Span[] {
  const sources = new Map<string, { source: SourceText; found: Map<unknown, Span[]> }>();
  return (text, field) => {
    const value = field.edited as string | number;
    if (!isWritten(field) || typeof value === "object") return [];
    const known = sources.get(text) ?? { source: new SourceText(text), found: new Map() };
    sources.set(text, known);
    if (!known.found.has(value)) known.found.set(value, known.source.findAll(value));
    return known.found.get(value);
  };
}

/** The likeliest of each field's places. A line item's values stand together, and another value after its name. */
export function likeliestPlaces(part: Part, text: string, placesOf: (field: Part) => Span[]): Map<Part, Span> {
  const chosen = new Map<Part, Span>();
  const taken = new Set<number>();
  function choose(field: Part, near?: Span): Span | undefined {
    const words =
      String(field.steps.at(-1))
        .toLowerCase()
        .match(/\p{L}{3,}/gu) ?? [];
    const best = maxBy(placesOf(field), ({ start }) => {
      const before = text
        .slice(Math.max(0, start - REACH), start)
        .toLowerCase()
        .padStart(REACH);
      const named = Math.max(-1, ...words.map((word) => before.lastIndexOf(word)));
      const distance = near && (start >= near.end ? start - near.end : 3 * (near.start - start));
      return (
        (distance === undefined ? named : -distance) -
        (near !== undefined || named < 0 ? +taken.has(start) * 2 * REACH : 0)
      );
    });
    if (best) [chosen.set(field, best), taken.add(best.start)];
    return best;
  }
  function visit({ inner = [], steps }: Part): void {
    const fields = inner.filter((one) => !one.inner);
    const found = fields.filter((field) => placesOf(field).length > 0);
    const anchor = typeof steps.at(-1) === "number" ? maxBy(found, (field) => field.text.length) : undefined;
    const near = anchor && choose(anchor);
    for (const field of fields) if (field !== anchor) choose(field, near);
    inner.forEach(visit);
  }
  visit(part);
  return chosen;
}
