import { concealed } from "../calls/addresses.js";
import { modelsIn } from "../calls/roles.js";
import { inputError } from "../core/errors.js";
import { withoutAddress } from "../core/model.js";
import { UNASKED } from "../core/result.js";
import type { ColumnOptions } from "../files/items.js";
import { readProfile } from "../files/stored.js";
import { findServer } from "../models/remote/providers.js";
import type { Conditions } from "../profiles/format.js";
import { openModels } from "./open-models.js";
import { type AskingFlags, readSettings, type Settings } from "./settings.js";

/** The models and the settings that the flags name. `earlier` is how the rows were scored before, if they were. */
export async function openSettings(
  flags: AskingFlags & ColumnOptions & { keyless?: boolean },
  earlier?: Conditions,
): Promise<Settings> {
  const isUnasked = await needsNoModel(flags, earlier);
  if (flags.confidenceColumn !== undefined && !(isUnasked && flags.answerColumn !== undefined))
    throw inputError(
      "--confidence-column goes with --similar and --answer-column, and no --model. A model gives a confidence of its own.",
    );
  if (isUnasked && flags.keyless) throw inputError("With no model nothing is called, so there is no work for --queue.");
  const models = isUnasked ? {} : await openModels(flags);
  return checkModelIsNamed(await readSettings(flags, models), flags, earlier);
}

/** Answers that another tool gave are set against each other, or against a profile that was made of such answers. */
async function needsNoModel(flags: AskingFlags & ColumnOptions, earlier?: Conditions): Promise<boolean> {
  const { model, baseUrl, panel, escalate, similar, answerColumn, profile } = flags;
  if ((model ?? baseUrl ?? panel ?? escalate) !== undefined) return false;
  const pins = earlier ?? (profile === undefined ? undefined : (await readProfile(profile)).pins);
  return pins ? pins.model === UNASKED : Boolean(similar) && answerColumn !== undefined;
}

/** An address in a file is never called unasked, and the embedded model must not stand in for the one that the file names. */
export function checkModelIsNamed<S extends Settings>(
  settings: S,
  { model }: AskingFlags,
  earlier?: Pick<Conditions, "model">,
): S {
  const id = (earlier ?? settings.profile?.pins)?.model;
  if (
    model !== undefined ||
    id === undefined ||
    !settings.model ||
    modelsIn(settings).some((one) => one.model.id === id)
  )
    return settings;
  if (id === UNASKED)
    throw inputError("The profile is for answers that another tool gave. Use it in score or ask, with no model.");
  throw inputError(
    `${earlier ? "The rows were scored" : "The profile was made"} with another model. Add ${flagsFor(id)}.`,
  );
}

function flagsFor(id: string): string {
  const [, name, address] = /^(.*)@(https?:\/\/[^#]*)/.exec(concealed(id)) ?? [];
  if (!name) return id.startsWith("hf:") ? `-m ${id}` : `-m, to name ${withoutAddress(id)}`;
  const named = ["openai", "anthropic", "google", "openrouter", "ollama", "lmstudio"].map((one) => `${one}:${name}`);
  const known = named.find((one) => findServer(one, undefined, {}, false)?.baseURL === address);
  return known ? `-m ${known}` : `-m ${name} --base-url ${address?.replace(/~\w+$/, "PATH")}`;
}
