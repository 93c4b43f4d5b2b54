import { statSync } from "node:fs";
import { inputError } from "../core/errors.js";
import { roomOf, type Slots, tidyPrompt } from "../questions/slots.js";
import { readText } from "../tables/input.js";
import { counted } from "../util/format.js";

function isFile(path: string): boolean {
  try {
    return !statSync(path).isDirectory();
  } catch {
    // Most prompts are no possible path.
    return false;
  }
}

/** What --system gives: a file's text, or the prompt itself. */
export async function readSystem(given: string | undefined): Promise<string | undefined> {
  // A mistyped name must not go to the model as its prompt.
  if (given === undefined || !(isFile(given) || /^\S+\.(?:txt|md|prompt)$/i.test(given))) return given;
  const text = tidyPrompt(await readText(given));
  if (!text) throw inputError(`${given} is empty, so the model would answer without its system prompt.`);
  return text;
}

/** What a profile lets each slot hold. */
export function slotsText(slots: Slots): string {
  const each = Object.entries(slots).map(([name, size]) => {
    const { characters, words, sentences, lines } = roomOf(size);
    return `{{${name}}} may hold up to ${counted(characters, "character")}: ${counted(words, "word")}, in ${counted(sentences, "sentence")} on ${counted(lines, "line")}.`;
  });
  return `${each.join(" ")} A prompt with more there goes to review.`;
}
