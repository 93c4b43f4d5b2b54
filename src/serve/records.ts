import { watchDrift } from "../profiles/drift.js";
import type { Profile } from "../profiles/format.js";
import type { Rating } from "../rater/rate-reply.js";
import type { Metrics } from "./metrics.js";
import type { Rated } from "./telemetry.js";

const DRIFT_REMINDER_MS = 3_600_000;

/** Returns a function that adds a warning to each rating while the traffic differs from what the profile saw. */
export function driftWatch(profile: Profile | undefined, metrics: Metrics, onDrift: (message: string) => void) {
  const drift = watchDrift(profile);
  let lastSaid = -Infinity;
  return <T extends Rating>(rating: T): T => {
    const plain: Rating = rating;
    if ("error" in plain || !plain.certified) return rating;
    const warning = drift(plain);
    metrics.drifting.set(warning ? 1 : 0);
    if (!warning) return rating;
    if (Date.now() - lastSaid > DRIFT_REMINDER_MS) {
      lastSaid = Date.now();
      onDrift(warning.message);
    }
    return { ...rating, warnings: [...plain.warnings, warning] };
  };
}

/** A rating as one line of JSON for the log. It holds no answer and no message, since those may quote a user's text. */
export function logLine(rating: Rating, about: Rated): string {
  const time = new Date().toISOString();
  if ("error" in rating) return JSON.stringify({ time, ...about, code: rating.code });
  const { confidence, decision, certified, toolChoice, usage, warnings } = rating;
  const score = { confidence, decision, certified, toolChoice, calls: usage.calls, cost: usage.cost };
  return JSON.stringify({ time, ...about, ...score, warnings: warnings.map(({ code }) => code) });
}
