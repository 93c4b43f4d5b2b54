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
  function choose(field: Part, near?: Span, anchors: Span[] = []): Span | undefined {
    const words =
      String(field.steps.at(-1))
        .toLowerCase()
        .match(/\p{L}{3,}/gu) ?? [];
    // Beyond another item's anchor, an equal value is that item's.
    const isOwn = ({ start }: Span) =>
      !near || anchors.every((other) => (other.start - start) * (other.start - near.start) >= 0);
    const best = maxBy(placesOf(field).filter(isOwn), ({ start }) => {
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
  /** An item is found by its longest value. */
  function anchorOf({ inner = [], steps }: Part): Span | undefined {
    const found = inner.filter((field) => placesOf(field).length > 0);
    const longest = typeof steps.at(-1) === "number" ? maxBy(found, (field) => field.text.length) : undefined;
    return longest && choose(longest);
  }
  function visit({ inner = [] }: Part, near?: Span, anchors?: Span[]): void {
    for (const field of inner) if (!field.inner && !chosen.has(field)) choose(field, near, anchors);
    const own = inner.map(anchorOf);
    const all = own.filter((one) => one !== undefined);
    for (const [place, one] of inner.entries()) visit(one, own[place], all);
  }
  visit(part);
  return chosen;
}

/** What is being typed, carried on to the end of its line in the source. At a line's end, it takes the next line. */
export function completed(typed: string, texts: string[]): string | undefined {
  const words = typed.trim().split(/\s+/);
  // The last words are enough to go by, and those before them may have been mended.
  const last = words.splice(-3).map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${last.join("\\s+")}\\s*[^\\n]{1,80}$`, "imu");
  const found = typed.trim().length < 2 ? undefined : pattern.exec(texts.join("\n"))?.[0];
  return found && [...words, ...found.trim().split(/\s+/)].join(" ");
}
