import { concealed } from "../calls/addresses.js";
import { type Models, mapRoles, modelsIn } from "../calls/roles.js";
import { inputError } from "../core/errors.js";
import { type Message, withoutAddress } from "../core/model.js";
import { UNASKED } from "../core/result.js";
import type { ColumnOptions } from "../files/items.js";
import { readProfile } from "../files/stored.js";
import { findServer } from "../models/remote/providers.js";
import type { RaterOptions } from "../rater/options.js";
import { readJson, readText } from "../tables/input.js";
import { isObject } from "../util/json.js";
import { defined } from "../util/lists.js";
import { openModels } from "./open-models.js";
import { type AskingFlags, readSettings, type Settings } from "./settings.js";

type Flags = AskingFlags & ColumnOptions & { keyless?: boolean };

/** The models and the settings that the flags name. */
export async function openSettings(flags: Flags): Promise<Settings> {
  return readSettings(flags, await modelsFor(flags));
}

/** The models that the flags name, or none. `scoredWith` is the model that the rows were scored with before, if they were. */
export async function modelsFor(flags: Flags, scoredWith?: string): Promise<Partial<Models>> {
  const { model, baseUrl, panel, escalate, similar, answerColumn, profile } = flags;
  const id = scoredWith ?? (profile === undefined ? undefined : (await readProfile(profile)).pins?.model);
  // Answers that another tool gave are set against each other, or against a profile that was made of such answers.
  const bringsAnswers = id ? id === UNASKED : similar && answerColumn !== undefined;
  const isUnasked = bringsAnswers && (model ?? baseUrl ?? panel ?? escalate) === undefined;
  if (flags.confidenceColumn !== undefined && !(isUnasked && answerColumn !== undefined))
    throw inputError(
      "--confidence-column goes with --similar and --answer-column, and no --model. A model gives a confidence of its own.",
    );
  if (isUnasked && flags.keyless) throw inputError("With no model nothing is called, so there is no work for --queue.");
  if (isUnasked) return {};
  const models = mapRoles(await openModels(flags));
  if (model === undefined) checkModelIsNamed(models, id, scoredWith && "The rows were scored");
  return models;
}

/** An address in a file is never called unasked, and the embedded model must not stand in for the one that the file names. */
export function checkModelIsNamed(
  models: Partial<Models>,
  id: string | undefined,
  what = "The profile was made",
): void {
  if (id === undefined || modelsIn(models).some(({ model }) => model.id === id)) return;
  if (id === UNASKED)
    throw inputError("The profile is for answers that another tool gave. Use it in score or ask, with no model.");
  throw inputError(`${what} with another model. Add ${flagsFor(id)}.`);
}

/** The models that the flags name, and no default. They need no key, since they are only compared. */
export async function namedModels(flags: Flags): Promise<Partial<Models>> {
  const isNamed = (flags.model ?? flags.reasoningEffort ?? flags.replyStart) !== undefined;
  if (!isNamed && !(flags.panel ?? flags.escalate ?? flags.judge ?? flags.rewriter)) return {};
  const unpaid = { keyless: true, cache: false, batch: false, dryRun: false, maxCost: undefined };
  const models = mapRoles(await openModels({ ...flags, ...unpaid }));
  return { ...models, model: isNamed ? models.model : undefined, judge: flags.judge ? models.judge : undefined };
}

function flagsFor(id: string): string {
  const [, name, address] = /^(.*)@(https?:\/\/[^#]*)/.exec(concealed(id)) ?? [];
  if (!name) return id.startsWith("hf:") ? `-m ${id}` : `-m, to name ${withoutAddress(id)}`;
  const named = ["openai", "anthropic", "google", "openrouter", "ollama", "lmstudio"].map((one) => `${one}:${name}`);
  const known = named.find((one) => findServer(one, undefined, {}, false)?.baseURL === address);
  return known ? `-m ${known}` : `-m ${name} --base-url ${address?.replace(/~\w+$/, "PATH")}`;
}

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
