import { inputError } from "../core/errors.js";
import type { Message } from "../core/model.js";
import type { RaterOptions } from "../rater/options.js";
import { readJson, readText } from "../tables/input.js";
import { isObject } from "../util/json.js";
import { defined } from "../util/lists.js";
import { openSettings } from "./open-settings.js";
import type { AskingFlags } from "./settings.js";

export interface OneQuestionFlags extends AskingFlags {
  choice?: string[];
  answer?: string;
  messages?: string;
  json?: boolean;
}

/** The options for `ask` and `variants`. A question of "-" is read from standard input. */
export async function readOneQuestion(text: string | undefined, flags: OneQuestionFlags): Promise<RaterOptions> {
  if (flags.choice && flags.labels) throw inputError("Give the choices with -c or with --labels, not both.");
  const conversation = flags.messages === undefined ? undefined : await readJson(flags.messages);
  const messages = (isObject(conversation) ? conversation.messages : conversation) as Message[] | undefined;
  const question = text === "-" ? (await readText("-")).trim() : text;
  const settings = await openSettings(flags);
  return { ...settings, ...defined({ question, messages, choices: flags.choice, answer: flags.answer }) };
}
