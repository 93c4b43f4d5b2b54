import { basename } from "node:path";
import { concealed } from "../calls/addresses.js";
import { modelsIn } from "../calls/roles.js";
import { inputError, messageOf } from "../core/errors.js";
import { readProfile } from "../files/stored.js";
import { isSameModel } from "../profiles/conditions.js";
import { createRater } from "../rater/rater.js";
import type { NamedProfile } from "../serve/profiles.js";
import type { ServedModel } from "../serve/served.js";
import { describeFor } from "../similar/rows.js";
import { fromStored } from "../similar/stored.js";
import { openModels } from "./open-models.js";
import { checkModelIsNamed } from "./open-settings.js";
import { type AskingFlags, readSettings } from "./settings.js";
import { sayWarning } from "./terminal.js";

export interface ServiceFlags extends Omit<AskingFlags, "profile"> {
  models?: string[];
  profile?: string[];
}

/** The models that a server answers with, loaded, and the profiles that it chooses from. */
export async function openService(given: ServiceFlags): Promise<{ models: ServedModel[]; profiles: NamedProfile[] }> {
  const [paths, names] = [[...new Set(given.profile)], given.models];
  if (names?.length === 0) throw inputError("--models names no model. Give their names, parted by commas.");
  const profiles = await readProfiles(paths);
  // A profile that checks claims decides the default judge.
  const profile = paths[profiles.findIndex(({ profile }) => profile.method?.claims)] ?? paths[0];
  const flags = { ...given, model: names?.[0] ?? given.model, profile };
  const opened = await openModels({ ...flags, alternatives: names?.slice(1) });
  const { profile: _, ...settings } = await readSettings(flags, opened);
  const models = [opened, ...opened.alternatives].map(({ model, bare }, index) => ({
    settings: { ...settings, model },
    bare,
    listedAs: names?.[index],
  }));
  if (profiles.length === 0) createRater(settings).check();
  for (const one of profiles) {
    if (flags.model === undefined) checkModelIsNamed(settings, one.profile.pins?.model);
    createRater({ ...settings, profile: one.profile }).check();
    warnIfUnused(one, models);
  }
  await opened.loadNow();
  // The embedding model is loaded now too, so that the first request doesn't wait for it.
  for (const { name, profile } of profiles)
    if (profile.similar)
      await describeFor(fromStored(profile.similar), [{ question: "ready" }]).catch((error) =>
        sayWarning(`${name} sends every answer to review while its embedding model can't run. ${messageOf(error)}`),
      );
  return { models, profiles };
}

/** Clients see a profile's name, so it has its folder only where two would be confused. */
async function readProfiles(paths: string[]): Promise<NamedProfile[]> {
  const areDistinct = new Set(paths.map((path) => basename(path))).size === paths.length;
  return Promise.all(
    paths.map(async (path) => ({ name: areDistinct ? basename(path) : path, profile: await readProfile(path) })),
  );
}

function warnIfUnused({ name, profile: { pins } }: NamedProfile, models: ServedModel[]): void {
  if (!pins) return;
  if (!models.flatMap(({ settings }) => modelsIn(settings)).some(({ model }) => isSameModel(pins.model, model.id)))
    sayWarning(`${name} was made with ${concealed(pins.model)}, which is not served, so it holds for no request.`);
  if (pins.answers === "own")
    sayWarning(
      `${name} was tuned on its method's own answers, so it holds for /v1/ask and sends every proxied reply to review. For those, tune on what --record keeps, or with --answer-column.`,
    );
}
