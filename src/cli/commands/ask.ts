import { ask } from "../../rater/ask.js";
import type { AskOptions } from "../../rater/options.js";
import { type OneQuestionFlags, readOneQuestion } from "../open-settings.js";
import { explanationText, resultText } from "../show-result.js";
import { print, printJson, sayWarnings } from "../terminal.js";

export async function run(
  question: string | undefined,
  flags: OneQuestionFlags & { explain?: boolean },
): Promise<void> {
  const options = await readOneQuestion(question, flags);
  const start = Date.now();
  const result = await ask(options as AskOptions);
  sayWarnings(result.warnings);
  const source = options.context ?? (flags.attach ? undefined : options.question);
  if (flags.json) printJson(result);
  else print((flags.explain ? `${explanationText(result)}\n\n` : "") + resultText(result, Date.now() - start, source));
}
