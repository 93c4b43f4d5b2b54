import { concealed } from "../calls/addresses.js";
import { withoutAddress } from "../core/model.js";
import type { ModelUsed } from "../core/result.js";
import { canonicalJson } from "../util/json.js";
import { at, defined, mapValues } from "../util/lists.js";
import { fingerprint } from "../util/random.js";
import type { Conditions } from "./format.js";
import { rulesOf } from "./versions.js";

/** The one condition whose absence says something: that every field counted. */
export const FIELDS = "fields that count";
/** Stands for a condition that differed between rows. No question meets it. */
export const VARIES = "varies";

/** How a profile records one of its conditions. */
export function fingerprintOf(part: unknown): string {
  return fingerprint(canonicalJson(part ?? null));
}

/** Whether its variants were offered an application's tools, as only those of recorded exchanges are. */
export function hasTools(profile: { pins: Conditions | null } | undefined): boolean {
  return profile?.pins?.fingerprints.tools !== undefined;
}

/** The conditions of a whole set of rows. What differs between them, such as each row's own choices, is left out. */
export function mergeConditions(a: Conditions, b: Conditions): Conditions {
  const union = (first: string[], second: string[]) => [...new Set([...first, ...second])].sort();
  const merged = ({ id, servedBy }: ModelUsed, other?: ModelUsed) => ({
    id,
    servedBy: union(servedBy, other?.servedBy ?? []),
  });
  const shared = Object.entries(a.fingerprints).filter(([name, print]) => b.fingerprints[name] === print);
  if (a.fingerprints[FIELDS] !== b.fingerprints[FIELDS]) shared.push([FIELDS, VARIES]);
  return {
    ...a,
    servedBy: union(a.servedBy, b.servedBy),
    ...defined({
      panel: a.panel?.map((one, index) => merged(one, b.panel?.[index])),
      escalate: a.escalate && merged(a.escalate, b.escalate),
    }),
    readers: union(a.readers, b.readers),
    fingerprints: Object.fromEntries(shared),
  };
}

/** How today's conditions differ from a profile's, in words. */
export function differences(certified: Conditions | null, now: Conditions, isEscalated = false): string[] {
  if (!certified) return ["the source of the scores (it was made from a table)"];
  const [panel, panelNow] = [certified.panel ?? [], now.panel ?? []];
  const names = (models: (ModelUsed | undefined)[]) =>
    models.map((model) => model && concealed(model.id)).join(", ") || "none";
  // A profile that knows of no escalation still holds for the answers that were not escalated.
  const escalations = [certified.escalate, now.escalate].map((model) => model && withoutAddress(model.id));
  const unrecorded = mapValues(rulesOf({ version: certified.promptsVersion }).unrecorded, fingerprintOf);
  const isOtherEscalation = (isEscalated || certified.escalate !== undefined) && escalations[0] !== escalations[1];
  return [
    modelDifference({ ...certified, id: certified.model }, { ...now, id: now.model }),
    ...(panel.length === panelNow.length
      ? panel.map((member, index) => modelDifference(member, at(panelNow, index)))
      : [`the panel (${names(panelNow)}, not ${names(panel)})`]),
    isOtherEscalation
      ? `the model to escalate to (${names([now.escalate])}, not ${names([certified.escalate])})`
      : isEscalated && modelDifference(certified.escalate as ModelUsed, now.escalate as ModelUsed),
    now.readers.some((reader) => !certified.readers.includes(reader)) &&
      `the reader (${now.readers}, not ${certified.readers})`,
    certified.answers !== now.answers && `the source of answers (${now.answers}, not ${certified.answers})`,
    certified.promptsVersion !== now.promptsVersion && "the built-in prompts",
    certified.fingerprints[FIELDS] !== now.fingerprints[FIELDS] && `the ${FIELDS}`,
    certified.systemPrompts?.includes(now.fingerprints["system prompt"] ?? "") === false && "the system prompt",
    // Where the whole context was the same on every row, it covers its shared part.
    ...Object.entries({ ...unrecorded, ...certified.fingerprints })
      .filter(([name]) => name !== FIELDS && (name !== "shared context" || !certified.fingerprints.context))
      .map(([name, print]) => (now.fingerprints[name] ?? print) !== print && `the ${name}`),
  ].filter((difference) => difference !== false);
}

function modelDifference(certified: ModelUsed, now: ModelUsed): string | false {
  // Another address or client counts as the same model only if the server there says so.
  const isSame = concealed(certified.id) === now.id || (isSameModel(certified.id, now.id) && now.servedBy.length > 0);
  if (!isSame) return `the model (${now.id}, not ${concealed(certified.id)})`;
  const others = now.servedBy.filter((name) => !certified.servedBy.includes(name));
  return others.length > 0 && `the served model (${others.join(", ")}, not ${certified.servedBy.join(", ")})`;
}

/** A model is `name@address` when howsure calls it, and `provider:name` through the AI SDK. */
export function isSameModel(a: string, b: string): boolean {
  const throughSdk = (direct: string, sdk: string) =>
    direct !== withoutAddress(direct) &&
    sdk === withoutAddress(sdk) &&
    sdk.replace(/^[^:]+:/, "") === withoutAddress(direct);
  return withoutAddress(a) === withoutAddress(b) || throughSdk(a, b) || throughSdk(b, a);
}
