import { concealed } from "../core/addresses.js";
import { inputError } from "../core/errors.js";
import { withoutAddress } from "../core/model.js";
import { modelsIn } from "../core/roles.js";
import { findServer } from "../models/remote/providers.js";
import type { Conditions } from "../profiles/format.js";
import { openModels } from "./open-models.js";
import { type AskingFlags, readSettings, type Settings } from "./settings.js";

/** The models and the settings that the flags name. `earlier` is how the rows were scored before, if they were. */
export async function openSettings(
  flags: AskingFlags & { keyless?: boolean },
  earlier?: Conditions,
): Promise<Settings> {
  return checkModelIsNamed(await readSettings(flags, await openModels(flags)), flags, earlier);
}

/** An address in a file is never called unasked, and the embedded model must not stand in for the one that the file names. */
export function checkModelIsNamed(settings: Settings, { model }: AskingFlags, earlier?: Conditions): Settings {
  const id = (earlier ?? settings.profile?.pins)?.model;
  if (model !== undefined || id === undefined || modelsIn(settings).some((one) => one.model.id === id)) return settings;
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
