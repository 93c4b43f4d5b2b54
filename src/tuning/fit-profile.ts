import { advice, unsupported } from "../core/errors.js";
import { counted } from "../core/format.js";
import { display } from "../core/json.js";
import { groupBy, mapValues, range } from "../core/lists.js";
import type { Warning } from "../core/model.js";
import type { Conditions, Profile } from "../profiles/format.js";
import { fitCalibrator } from "../stats/calibrate.js";
import type { ErrorBound } from "../stats/guarantee.js";
import { answerSetCutoff } from "../stats/guarantee.js";
import type { Metrics } from "../stats/level-metrics.js";
import type { Scored } from "../stats/levels.js";
import { metrics } from "../stats/metrics.js";
import type { Tested } from "./escalation.js";
import { afterEscalation } from "./escalation.js";
import { chanceOfRight, fieldRows } from "./profile-parts.js";
import type { Finding } from "./scoring.js";
import { fitScoring } from "./scoring.js";
import type { SearchResult } from "./searches.js";
import { requireSome } from "./searches.js";
import type { CheckedStop } from "./stop-rule.js";
export interface Tuned extends Finding {
  profile: Profile;
  /** Of the raw score, on the test rows. Absent without labels. */
  metrics?: Metrics;
  search?: Omit<SearchResult, "best">;
  /** With `stopEarly`: the rule in the profile and what it did on the search rows, or null if none was safe. */
  stop?: CheckedStop | null;
  fields?: Record<string, Finding>;
  /** Test rows whose calls failed. They count as accepted and wrong, since they may be the hard ones. */
  failedRows: number;
  /** With `escalate`: the share of the test rows that the threshold escalates. */
  escalated?: number;
  warnings: Warning[];
}

export const BARE = {
  format: "howsure-profile",
  version: 1,
  method: null,
  task: null,
  pins: null,
  calibrator: null,
  guarantee: null,
} as const;

export function boundOf({ maxError, certainty }: Partial<ErrorBound>): ErrorBound | undefined {
  return maxError === undefined ? undefined : { maxError, certainty };
}

/** What a profile is fitted to: the outcomes of its test rows, and the conditions that they were measured under. */
export interface Measured extends Pick<Profile, "method" | "task" | "pins"> {
  outcomes: (Tested | { error: string })[];
  isRank?: boolean;
  warnings: Warning[];
}

/** Calibrates a score and certifies a threshold for it, and does the same for each of its fields. */
export function fitProfile(measured: Measured, options: Partial<ErrorBound> & { answerSets?: number }): Tuned {
  const { method, task, pins, isRank } = measured;
  if (pins) checkOneModel(pins);
  const good: Tested[] = requireSome(measured.outcomes);
  const failedRows = measured.outcomes.length - good.length;
  const fit = (rows: Scored[], isRequired?: boolean) => fitScoring(rows, failedRows, boundOf(options), isRequired);
  const { scoring, finding } = fit(good, isRank);
  const profile: Profile = { ...BARE, method, task, pins, ...scoring };
  const final = afterEscalation(good, scoring.guarantee?.rawThreshold ?? null);
  const labels =
    task?.choices?.map(({ label }) => label) ??
    (task?.scale || task?.type === "boolean" ? final.map(({ answer }) => display(answer)) : []);
  if (scoring.guarantee && labels.length > 0 && task?.type !== "multiple") {
    const given = groupBy(final, ({ answer }) => display(answer));
    profile.answers = Object.fromEntries(labels.map((label) => [label, given.get(label)?.length ?? 0]));
  }
  const message = `${counted(failedRows, "row")} failed. They may be the hard ones, so they count as wrong. Run it again to finish them.`;
  const warnings = [...measured.warnings, ...(failedRows > 0 ? [{ code: "failed-rows", message }] : [])];
  const tuned: Tuned = { ...finding, profile, metrics: metrics(final), failedRows, warnings };

  if (pins?.escalate) {
    // The dearer model's calibrator is fitted to the rows that it would really get.
    const escalated = final.filter((outcome) => outcome.escalated);
    profile.escalation = { calibrator: fitCalibrator(escalated) };
    return { ...tuned, escalated: escalated.length / final.length };
  }
  const { answerSets: rate } = options;
  if (rate !== undefined) {
    const chances = [...good.map(chanceOfRight), ...range(failedRows).map(() => 0)];
    profile.answerSet = { rate, minProbability: answerSetCutoff(chances, rate) };
  }
  const fields = mapValues(Object.fromEntries(fieldRows(good)), (rows) => fit(rows));
  if (Object.keys(fields).length === 0) return tuned;
  profile.fields = mapValues(fields, (field) => field.scoring);
  return { ...tuned, fields: mapValues(fields, (field) => field.finding) };
}

/** A mix of two models' rows says nothing of either one alone. */
function checkOneModel({ model, servedBy, panel = [], escalate }: Conditions): void {
  const mixed = [{ id: model, servedBy }, ...panel, escalate].find((one) => one && one.servedBy.length > 1);
  if (!mixed) return;
  const fix = advice("without the cache", 'with --no-cache, or after "howsure cache --clear"');
  throw unsupported(
    `${mixed.id} answered as ${mixed.servedBy.join(" and ")}, and a profile covers one model. Ask all the rows again ${fix}.`,
  );
}
