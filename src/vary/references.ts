import { LETTERS } from "../core/limits.js";
import type { Choice } from "../core/question.js";
import { at } from "../util/lists.js";

const ABOUT_NEIGHBOURS = [
  /\b(?:all|none|both|neither|any|either|each|one|two|some) (?:of )?(?:the |these |those )?(?:\w+ )?(?:above|below|foregoing|preceding)\s*(?:$|[.,]|(?:is|are|options|choices|answers|statements)\b)/i,
  /^(?:all|none|both|neither|any|either) of (?:these|those|them|the (?:other )?(?:options|choices|answers|others))\b/i,
  /^(?:both|neither)\.?$/i,
];

const LETTER = String.raw`\(?\b[a-z]\b\)?`;
const JOINT = "(?:,? (?:and|or|nor|&|but not) |, ?)";
const OPENING = "(?:(?:both|either|neither|only|all of|options?|choices?|answers?) ){0,2}";
const CLOSING = "(?: only| both| (?:is|are) (?:both |all )?(?:correct|true|right|false|wrong|incorrect))?";
const NAMES_LETTERS = new RegExp(`^${OPENING}${LETTER}(?:${JOINT}${LETTER})+${CLOSING}\\.?$`, "i");

/** Marks the choices that point at others, so that they keep their meaning in every order. */
export function markReferences(choices: Choice[]): Choice[] {
  return choices.map((choice) => {
    if (ABOUT_NEIGHBOURS.some((pattern) => pattern.test(choice.label))) return { ...choice, anchored: true };
    const spelledOut = spellOut(choice.label, choices);
    return spelledOut ? { ...choice, spelledOut } : choice;
  });
}

function spellOut(label: string, choices: Choice[]): string | undefined {
  if (!NAMES_LETTERS.test(label)) return undefined;
  const pattern = new RegExp(LETTER, "gi");
  const targetOf = (letter: string) => choices[LETTERS.indexOf(letter.replace(/[()]/g, "").toUpperCase())]?.label;
  const targets = (label.match(pattern) ?? []).map(targetOf);
  // Letters that lead to more letters name things in the question (points A and B), not choices.
  const isPlainChoice = (target?: string) =>
    target && !NAMES_LETTERS.test(target) && !/^(?:only )?[a-z](?: only)?$/i.test(target);
  let next = 0;
  return targets.every(isPlainChoice) ? label.replace(pattern, () => `"${at(targets, next++)}"`) : undefined;
}
