import { VERSION_3 } from "./version-3.js";
import { VERSION_4 } from "./version-4.js";

/** A profile is always asked in the prompts that it was certified with, so every released version stays here. */
export const VERSIONS = new Map([
  [3, VERSION_3],
  [4, VERSION_4],
]);

export const LATEST_PROMPTS = { ...VERSION_4, version: 4 };
export type Prompts = typeof LATEST_PROMPTS;

/** The prompts that a profile names. Without one, or for a version that is not here, the latest. */
export function promptsFor(profile?: { pins: { promptsVersion: number } | null }): Prompts {
  const version = profile?.pins?.promptsVersion ?? 0;
  return VERSIONS.has(version) ? { ...LATEST_PROMPTS, ...VERSIONS.get(version), version } : LATEST_PROMPTS;
}
