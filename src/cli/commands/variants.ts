import { variants } from "../../rater/ask.js";
import { type OneQuestionFlags, readOneQuestion } from "../open-settings.js";
import { messagesText } from "../show-result.js";
import { print, printJson, sayWarnings } from "../terminal.js";

export async function run(question: string | undefined, flags: OneQuestionFlags): Promise<void> {
  const made = await variants(await readOneQuestion(question, flags));
  sayWarnings(made.warnings);
  if (flags.json) printJson(made);
  else
    print(made.variants.map(({ messages }, index) => `Variant ${index + 1}\n${messagesText(messages)}`).join("\n\n"));
}
