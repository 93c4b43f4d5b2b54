import { at } from "../util/lists.js";
import { escapeSlots, hasSlots, slotsIn, tidyPrompt } from "./slots.js";

/** A date, a time, an id or an address stays in one piece, and the punctuation around it does not belong to it. */
const PIECES = /[\p{L}\p{N}]+(?:[-_.:/@+'][\p{L}\p{N}]+)*|./gsu;
/** The prompts agree again where this many pieces in a row are the same, within this many pieces. */
const [RUN, REACH] = [4, 400];
const MOST_SLOTS = 8;

/** A template that all these prompts fit, with a slot for each part that varies. Undefined if they have too little in common. */
export function templateOf(prompts: string[]): string | undefined {
  const [first = [], ...others] = prompts.map((prompt) => tidyPrompt(prompt).match(PIECES) ?? []);
  // For each piece of the first prompt, and for the gap before it: whether some other prompt differs there.
  const varies = new Array<boolean>(2 * first.length + 1).fill(false);
  for (const other of others) if (!markDifferences(first, other, varies)) return undefined;
  const fixed = [""];
  for (const [place, isVaried] of varies.entries()) {
    const last = fixed.length - 1;
    if (!isVaried) fixed[last] += place % 2 === 1 ? at(first, (place - 1) / 2) : "";
    // Parts with only spaces and commas between them are one.
    else if (last > 0 && /^[ ,]*$/.test(at(fixed, last))) fixed[last] = "";
    else fixed.push("");
  }
  const nameOf = (index: number) => (fixed.length > 2 ? `{{part${index}}}` : "{{part}}");
  const template = fixed.map((text, index) => (index > 0 ? nameOf(index) : "") + escapeSlots(text)).join("");
  const shared = fixed.join("");
  const isMostlyFixed = /\p{L}/u.test(shared) && 4 * shared.length >= first.join("").length;
  if (!isMostlyFixed || fixed.length > MOST_SLOTS + 1 || !hasSlots(template)) return undefined;
  return prompts.every((prompt) => slotsIn(prompt, template)) ? template : undefined;
}

function markDifferences(first: string[], other: string[], varies: boolean[]): boolean {
  let [mine, theirs, parts] = [0, 0, 0];
  while (mine < first.length || theirs < other.length) {
    if (first[mine] === other[theirs]) {
      [mine, theirs] = [mine + 1, theirs + 1];
      continue;
    }
    const skip = nextAgreement(first, other, mine, theirs);
    if (!skip || ++parts > 2 * MOST_SLOTS) return false;
    varies.fill(true, 2 * mine, 2 * (mine + skip[0]) + 1);
    [mine, theirs] = [mine + skip[0], theirs + skip[1]];
  }
  return true;
}

/** The fewest pieces to skip in each, for both to go on alike or to end. */
function nextAgreement(first: string[], other: string[], mine: number, theirs: number): [number, number] | undefined {
  const runs = (pieces: string[], from: number) =>
    Array.from({ length: Math.min(REACH, pieces.length - from) + 1 }, (_, skip) =>
      pieces.slice(from + skip, from + skip + RUN).join("\0"),
    );
  const nearest = new Map([...runs(other, theirs).entries()].map(([skip, run]) => [run, skip] as const).reverse());
  const skips = runs(first, mine).flatMap((run, skip): [number, number][] =>
    nearest.has(run) ? [[skip, nearest.get(run) as number]] : [],
  );
  return skips.sort(([a, b], [c, d]) => a + b - c - d)[0];
}
