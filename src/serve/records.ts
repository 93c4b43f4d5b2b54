import type { Warning } from "../core/model.js";
import { WeakestField } from "../pool/weakest-field.js";
import { watchDrift } from "../profiles/drift.js";
import type { Rating } from "../rater/rate-reply.js";
import { fingerprint } from "../util/random.js";
import type { Metrics } from "./metrics.js";
import type { NamedProfile } from "./profiles.js";
import { reminder } from "./recorder.js";
import type { Rated } from "./telemetry.js";

type Score = Exclude<Rating, { error: string }>;

/** Requests choose their schemas, so only so many are watched. */
const MOST_SCHEMAS = 100;
const FEWEST_HELD_BACK = 5;

/** Names the field that holds a schema's answers back, in the log and on each result that a field held back. */
function fieldWatch(say: (message: string) => void): (score: Score) => Warning[] {
  const watched = new Map<string, { weakest: WeakestField; remind(message: string): void }>();
  return (score) => {
    if (!score.fields) return [];
    const keys = new Set(Object.keys(score.fields).map((path) => /^[^.[]*/.exec(path)?.[0]));
    const schema = fingerprint(score.profile ?? score.toolChoice?.answer ?? [...keys].sort());
    const one = watched.get(schema) ?? { weakest: new WeakestField(), remind: reminder(say) };
    if (watched.size < MOST_SCHEMAS) watched.set(schema, one);
    if (!one.weakest.add(score)) return [];
    const warnings = one.weakest.warnings(FEWEST_HELD_BACK);
    for (const { message } of warnings) one.remind(message);
    return warnings;
  };
}

/** Returns a function that adds to each rating what the traffic shows: drift for its profile and model, or a weak field. */
export function trafficWatch(
  profiles: NamedProfile[],
  models: string[],
  metrics: Metrics,
  say: (text: string) => void,
) {
  const isLone = profiles.length <= 1 && models.length === 1;
  if (isLone) metrics.drifting.set(0);
  function driftOf({ name, profile }: NamedProfile, model: string) {
    const [drift, remind] = [watchDrift(profile), reminder(say)];
    return (score: Score): Warning | undefined => {
      if (!score.certified) return undefined;
      const warning = drift(score);
      metrics.drifting.set(isLone ? {} : { profile: name, model }, warning ? 1 : 0);
      if (warning) remind(isLone ? warning.message : `${name} on ${model}: ${warning.message}`);
      return warning;
    };
  }
  const drifts = new Map(
    models.map((model) => [model, new Map(profiles.map((one) => [one.name, driftOf(one, model)]))]),
  );
  const weakFields = fieldWatch(say);
  return <T extends Rating>(rating: T, model: string): T => {
    const plain: Rating = rating;
    if ("error" in plain) return rating;
    const warning = drifts.get(model)?.get(plain.profile ?? "")?.(plain);
    return { ...rating, warnings: plain.warnings.concat(warning ?? [], weakFields(plain)) };
  };
}

/** A rating as one line of JSON for the log. It holds no answer and no message, since those may quote a user's text. */
export function logLine(rating: Rating, about: Rated): string {
  const time = new Date().toISOString();
  if ("error" in rating) return JSON.stringify({ time, ...about, code: rating.code });
  const { confidence, decision, certified, profile, toolChoice, usage, warnings } = rating;
  const score = { confidence, decision, certified, profile, toolChoice, calls: usage.calls, cost: usage.cost };
  return JSON.stringify({ time, ...about, ...score, warnings: warnings.map(({ code }) => code) });
}
