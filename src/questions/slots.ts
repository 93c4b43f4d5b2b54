// A system prompt with {{slots}} is a template: it says which parts of the rows' own prompts may vary, and is never sent.
import { inputError, option } from "../core/errors.js";
import type { SlotSize } from "../core/question.js";
import { own } from "../util/json.js";
import { at } from "../util/lists.js";

/** The most that each slot held, by its name. */
export type Slots = Record<string, SlotSize>;

export const LONGEST_SLOT = 2000;

const BRACES = /\{\{ ?([\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}) ?\}\}/gu;
/** A backslash before the braces makes them plain text. */
export const SLOT = new RegExp(`(?<!\\\\)${BRACES.source}`, "u");
const ESCAPE = new RegExp(`\\\\(?=${BRACES.source})`, "gu");

export const hasSlots = (text: string) => SLOT.test(text);
export const escapeSlots = (text: string) => text.replace(BRACES, "\\$&");
export const unescapeSlots = (text: string) => text.replace(ESCAPE, "");

/** Without what an editor adds to a prompt that is kept in a file. */
export const tidyPrompt = (text: string) => text.replaceAll("\r\n", "\n").trim();

/** What each slot holds in a prompt. Undefined if the rest of the prompt is not the template's, to the letter. */
export function slotsIn(prompt: string, template: string): Slots | undefined {
  const [text, parts] = [tidyPrompt(prompt), tidyPrompt(template).split(SLOT)];
  const fixed = parts.filter((_, index) => index % 2 === 0).map(unescapeSlots);
  if (!/\p{L}/u.test(fixed.join("")))
    throw inputError(`${option("system")} has no words outside its slots, so any prompt would pass for it.`);
  if (!text.startsWith(at(fixed, 0))) return undefined;
  const found: [string, SlotSize][] = [];
  let from = at(fixed, 0).length;
  for (const [index, next] of fixed.slice(1).entries()) {
    // A slot ends where the next fixed part first stands, so no place is ever tried again.
    const window = text.slice(from, from + LONGEST_SLOT + next.length);
    const length = index === fixed.length - 2 ? text.length - from - next.length : window.indexOf(next);
    if (length < 0 || length > LONGEST_SLOT || !window.startsWith(next, length)) return undefined;
    found.push([at(parts, 2 * index + 1), sizeOf(window.slice(0, length))]);
    from += length + next.length;
  }
  return largest(found);
}

function sizeOf(value: string): SlotSize {
  return {
    characters: value.length,
    words: value.match(/\S+/g)?.length ?? 0,
    // The stop after an initial or a short title, as in "Dr. J. Lee", ends no sentence.
    sentences: value.split(/(?<!\b\p{Lu}\p{Ll}{0,2})[.!?;](?=\s+\S)|[。！？](?=.)/u).length,
    lines: value.split(/[\n\r\v\f\u0085\u2028\u2029]/).length,
  };
}

export function largest(sizes: [string, SlotSize][]): Slots {
  const all = new Map<string, SlotSize>();
  for (const [name, size] of sizes) {
    const most = (measure: keyof SlotSize) => Math.max(size[measure], all.get(name)?.[measure] ?? 0);
    all.set(name, {
      characters: most("characters"),
      words: most("words"),
      sentences: most("sentences"),
      lines: most("lines"),
    });
  }
  return Object.fromEntries(all);
}

/** What a slot may hold under a profile: about twice what it held in the rows, and no second line or sentence if they had none. */
export function roomOf({ characters, words, sentences, lines }: SlotSize): SlotSize {
  return {
    characters: Math.min(LONGEST_SLOT, Math.max(40, 2 * characters)),
    words: 2 * words + 2,
    sentences: 2 * sentences - 1,
    lines: 2 * lines - 1,
  };
}

/** The name of a slot that holds more than it may. */
export function overfullSlot(slots: Slots, seen: Slots): string | undefined {
  return Object.entries(slots).find(([name, size]) => {
    const most = own(seen, name);
    return !most || Object.entries(roomOf(most)).some(([measure, room]) => size[measure as keyof SlotSize] > room);
  })?.[0];
}
