import { Template } from "@huggingface/jinja";
import { inputError, messageOf } from "../../core/errors.js";
import type { Message } from "../../core/model.js";

/** The date that templates are told, so that a prompt is the same on every day. */
const FIXED_DATE: Record<string, string> = {
  Y: "2025",
  m: "01",
  d: "01",
  b: "Jan",
  B: "January",
  H: "00",
  M: "00",
  "%": "%",
};
const fixedDate = (format: string) => format.replace(/%(.)/g, (code, letter) => FIXED_DATE[letter] ?? code);

/** Some templates heed no `enable_thinking`, and end where thinking would begin. Each gets what leads on to the answer. */
const UNFINISHED: [ending: RegExp, rest: string][] = [
  [/<((?:seed:)?(?:think(?:ing)?|thought|reasoning))>\s*$/, "$&\n</$1>\n\n"],
  [/\[THINK\]\s*$/, "$&[/THINK]"],
  [/<\|START_THINKING\|>$/, "$&<|END_THINKING|>"],
  [/<\|start\|>assistant$/, "$&<|channel|>final<|message|>"],
];

/** Writes messages out by a model's chat template, up to the place where its answer belongs. */
export function createChatRenderer(source: string, markers: Record<string, string>): (messages: Message[]) => string {
  // The library's own function can't be replaced, so the template calls another.
  const template = new Template(source.replace(/\bstrftime_now\b/g, "fixed_date"));
  return (messages) => {
    try {
      const prompt = template.render({
        messages,
        add_generation_prompt: true,
        enable_thinking: false,
        fixed_date: fixedDate,
        ...markers,
      });
      // A template that ends in the user's own words has opened nothing.
      if (prompt.trimEnd().endsWith(messages.at(-1)?.content.trimEnd() || "\0")) return prompt;
      return UNFINISHED.reduce((text, [ending, rest]) => text.replace(ending, rest), prompt);
    } catch (error) {
      throw inputError(`The model's chat template refused the prompt: ${messageOf(error)}`);
    }
  };
}
