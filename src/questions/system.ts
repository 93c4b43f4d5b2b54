import { inputError, option, quote } from "../core/errors.js";
import type { Message } from "../core/model.js";
import type { Question } from "../core/question.js";
import type { QuestionInput } from "../core/question-input.js";
import type { Profile } from "../profiles/format.js";
import { hasSlots, LONGEST_SLOT, overfullSlot, type Slots, slotsIn, unescapeSlots } from "./slots.js";

type WithTask = Pick<Profile, "task"> | undefined;

export function systemMessages(messages: readonly Message[] = []): Message[] {
  return messages.filter(({ role }) => role === "system");
}

export function systemText(messages?: readonly Message[]): string {
  return systemMessages(messages)
    .map(({ content }) => content)
    .join("\n\n");
}

/** Whether the option `system` is a template. Braces in a prompt that a profile was certified with are that prompt's own. */
export function isTemplate(system: string | undefined, profile?: WithTask): system is string {
  return system !== undefined && hasSlots(system) && !(system === profile?.task?.system && !profile.task.slots);
}

/** Keeps a template in the option `system` apart from the prompt that is sent. A row's own prompt is always plain text. */
export function withSystemOption<T extends QuestionInput>(input: T, option: unknown, profile: WithTask): T {
  if (typeof option !== "string" || (option === profile?.task?.system && !profile.task.slots)) return input;
  if (hasSlots(option))
    return { ...input, systemTemplate: option, system: input.system === option ? undefined : input.system };
  return input.system === option ? { ...input, system: unescapeSlots(option) } : input;
}

/** The question, with its template if its system prompt fits that. A profile's own template comes first, and a misfit goes to review. */
export function withTemplate(question: Question, given: string | undefined, profile: WithTask): Question {
  const certified = profile?.task?.slots && profile.task.system;
  const text = certified ?? given;
  if (text === undefined) return question;
  const prompt = systemText(question.history);
  // Under a profile without slots, the whole prompt is compared.
  if (profile && !certified && prompt) return question;
  const slots = certified ? slotsUnder(prompt, text, profile) : requireSlots(prompt, text);
  return slots ? { ...question, template: { text, slots } } : question;
}

/** What the slots hold, if the prompt fits the template, and the room that the profile gives each slot. */
export function slotsUnder(prompt: string, template: string, profile: WithTask): Slots | undefined {
  const [slots, seen] = [slotsIn(prompt, template), profile?.task?.slots];
  return slots && seen && overfullSlot(slots, seen) ? undefined : slots;
}

export function requireSlots(prompt: string, template: string): Slots {
  const slots = slotsIn(prompt, template);
  if (slots) return slots;
  throw inputError(
    prompt
      ? `Its system prompt, ${quote(prompt)}, doesn't fit ${option("system")}. Only the slots may differ, by up to ${LONGEST_SLOT} characters each.`
      : `${option("system")} has {{slots}}, so it is not sent, and each question must bring its own system prompt in its messages. For plain braces, write \\{{name}}.`,
  );
}
