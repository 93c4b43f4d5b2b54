import { inputError, option } from "../core/errors.js";
import { SLOT, tidyPrompt, unescapeSlots } from "../questions/slots.js";

const PIECES = /[\p{L}\p{N}]+|./gsu;
/** A slot is known by up to this many words and marks on each side. */
const REACH = 8;

/**
 * A new template, with what each slot held in a recorded prompt. The old template says where that stood. Without one,
 * the words around the slot must be as they were.
 */
export function fillSlots(template: string, recorded: string, oldTemplate = ""): string {
  const prompt = tidyPrompt(recorded);
  const filled = tidyPrompt(template)
    .split(SLOT)
    .map((part, index) => {
      if (index % 2 === 0) return unescapeSlots(part);
      const value = slotValue(part, oldTemplate, prompt) ?? slotValue(part, template, prompt);
      if (value !== undefined) return value;
      throw inputError(
        `Nothing shows what {{${part}}} held in the recorded prompts. Keep the words around it as they were, or give a ${option("profile")} that has this slot.`,
      );
    });
  return filled.join("");
}

function slotValue(name: string, template: string, prompt: string): string | undefined {
  const parts = tidyPrompt(template).split(SLOT);
  const place = parts.findIndex((part, index) => index % 2 === 1 && part === name);
  if (place < 0) return undefined;
  const [before = [], after = []] = [parts[place - 1], parts[place + 1]].map((text = "") => text.match(PIECES) ?? []);
  const lengths = Array.from({ length: REACH }, (_, index) => REACH - index);
  const isOnce = (text: string) => /\p{L}/u.test(text) && prompt.split(text).length === 2;
  const lead = before.length === 0 ? "" : lengths.map((length) => before.slice(-length).join("")).find(isOnce);
  if (lead === undefined) return undefined;
  const rest = prompt.slice(prompt.indexOf(lead) + lead.length);
  if (after.length === 0) return rest;
  // With nothing before it, a slot needs all the words after it to be found.
  const tail = (lead ? lengths : [REACH])
    .map((length) => after.slice(0, length).join(""))
    .find((text) => text !== " " && rest.includes(text));
  return tail === undefined ? undefined : rest.slice(0, rest.indexOf(tail));
}
