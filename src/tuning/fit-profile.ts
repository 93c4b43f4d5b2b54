import { advice, unsupported } from "../core/errors.js";
import type { Warning } from "../core/model.js";
import { chanceOf, poolAsPlanned } from "../pool/mean.js";
import { FIELDS, hasTools, VARIES } from "../profiles/conditions.js";
import type { Conditions, Profile } from "../profiles/format.js";
import type { RowRecord } from "../records/record.js";
import { reviewersOf, takenAsRight } from "../records/reviewed.js";
import { poolingOf } from "../records/run.js";
import type { Setup } from "../records/setup.js";
import {
  asDecided,
  fieldRows,
  isSkipped,
  isTested,
  type Tested,
  type TestRow,
  type Untested,
} from "../records/test-rows.js";
import { fitCalibrator } from "../stats/calibrate.js";
import { answerSetCutoff, type ErrorBound } from "../stats/guarantee.js";
import type { Metrics } from "../stats/level-metrics.js";
import { metrics } from "../stats/metrics.js";
import { counted } from "../util/format.js";
import { display } from "../util/json.js";
import { defined, groupBy, mapValues } from "../util/lists.js";
import { afterEscalation } from "./escalation.js";
import { describeScoring, type Finding, fitScoring } from "./scoring.js";
import { requireSome, type SearchResult } from "./searches.js";
export interface Tuned extends Finding {
  profile: Profile;
  /** Of the raw score, on the test rows. Absent without labels. */
  metrics?: Metrics;
  search?: Omit<SearchResult, "best" | "outcomes">;
  fields?: Record<string, Finding>;
  /** Test rows whose calls failed. They count as accepted and wrong, since they may be the hard ones. */
  failedRows: number;
  /** With `escalate`: the share of the test rows that the threshold escalates. */
  escalated?: number;
  /** With centres or weights: how many labelled rows the weights come from, and how many test rows were given up for both. */
  ranking?: { learnedFrom: number; setAside: number };
  warnings: Warning[];
}

const BARE = {
  format: "howsure-profile",
  version: 1,
  method: null,
  task: null,
  pins: null,
  calibrator: null,
  guarantee: null,
} as const;

/** A profile for a setup, with nothing fitted yet. An older release would overlook what it says of fields, prompts and tools. */
export function profileFor({ method, task, pins }: Setup): Profile {
  if (pins.fingerprints[FIELDS] === VARIES)
    throw unsupported(
      "The rows differ in the fields that count, and a profile is for one set of them. Tune each on its own.",
    );
  return {
    ...BARE,
    version: task.fields || task.slots || pins.systemPrompts || hasTools({ pins }) ? 2 : 1,
    method,
    task,
    pins,
  };
}

/** Says whose answers the certificate takes as right. */
export function signed(tuned: Tuned, rows: readonly Pick<RowRecord, "labelledBy">[]): Tuned {
  const labelledBy = reviewersOf(rows);
  if (!labelledBy) return tuned;
  return {
    ...tuned,
    profile: { ...tuned.profile, labelledBy },
    sentence: `${tuned.sentence} ${takenAsRight(labelledBy)}`,
  };
}

export function boundOf({ maxError, certainty }: Partial<ErrorBound>): ErrorBound | undefined {
  return maxError === undefined ? undefined : { maxError, certainty };
}

/** What a profile is fitted to: its test rows, and how they were scored. */
export interface Measured {
  setup: Setup;
  rows: TestRow[];
  /** The `questionPrint` of every row that had a part in the profile. */
  prints: string[];
  warnings: Warning[];
}

/** Calibrates and certifies scores that came from anywhere. The threshold is on their own scale. */
export function fitScores(rows: TestRow[], options: Partial<ErrorBound>): Tuned {
  const [good, untested] = [rows.filter(isTested), rows.filter((row): row is Untested => !isTested(row))];
  const { scoring, finding } = fitScoring(good, untested, boundOf(options));
  const own =
    scoring.guarantee?.rawThreshold == null ? finding : describeScoring(good, { ...scoring, calibrator: null });
  const failedRows = untested.filter((row) => !isSkipped(row)).length;
  return { ...own, profile: { ...BARE, ...scoring }, metrics: metrics(good), failedRows, warnings: [] };
}

/** Calibrates a score and certifies a threshold for it, and does the same for each of its fields. */
export function fitProfile(measured: Measured, options: Partial<ErrorBound> & { answerSets?: number }): Tuned {
  const { task, pins, isRank } = measured.setup;
  checkOneModel(pins);
  const good = requireSome(measured.rows);
  const untested = measured.rows.filter((row): row is Untested => !isTested(row));
  const failedRows = untested.filter((row) => !isSkipped(row)).length;
  const coversUnstated = good.filter((row) => row.confidenceUnread).length * 2 > good.length || undefined;
  const decided = good.map((row) => asDecided(row, { coversUnstated }));
  const { scoring, finding } = fitScoring(decided, untested, boundOf(options), isRank);
  const tunedOn = measured.prints.toSorted().join(" ");
  const profile: Profile = { ...profileFor(measured.setup), ...scoring, ...defined({ coversUnstated }), tunedOn };
  const final = afterEscalation(good, scoring.guarantee?.rawThreshold ?? null);
  const labels =
    task.choices?.map(({ label }) => label) ??
    (task.scale || task.type === "boolean" ? final.map(({ answer }) => display(answer)) : []);
  if (scoring.guarantee && labels.length > 0 && task.type !== "multiple") {
    const given = groupBy(final, ({ answer }) => display(answer));
    // Drift compares these with the guarantee's rows, which leave out repeats.
    const share = scoring.guarantee.rows / measured.rows.length;
    profile.answers = Object.fromEntries(
      labels.map((label) => [label, Math.round((given.get(label)?.length ?? 0) * share)]),
    );
  }
  const message = `${counted(failedRows, "row")} failed. They may be the hard ones, so they count as wrong. Run it again to finish them.`;
  const warnings = [...measured.warnings, ...(failedRows > 0 ? [{ code: "failed-rows", message }] : [])];
  const tuned: Tuned = { ...finding, profile, metrics: metrics(final), failedRows, warnings };

  if (pins.escalate) {
    // The dearer model's calibrator is fitted to the rows that it would really get.
    const escalated = final.filter((outcome) => outcome.escalated);
    profile.escalation = { calibrator: fitCalibrator(escalated) };
    return { ...tuned, escalated: escalated.length / final.length };
  }
  const { answerSets: rate } = options;
  if (rate !== undefined) {
    const chances = [...good.map(chanceOfRight), ...untested.map(() => 0)];
    profile.answerSet = { rate, minProbability: answerSetCutoff(chances, rate) };
  }
  // A skipped row's score is that of its weakest field, and says nothing of the others.
  const unknown = untested.map(({ confidence: _, ...row }) => row);
  const fields = mapValues(Object.fromEntries(fieldRows(decided)), (rows) =>
    fitScoring(rows, unknown, boundOf(options)),
  );
  if (Object.keys(fields).length === 0) return tuned;
  profile.fields = mapValues(fields, (field) => field.scoring);
  return { ...tuned, fields: mapValues(fields, (field) => field.finding) };
}

function chanceOfRight(row: Tested): number {
  const { variants = [], rightAnswers = [] } = row;
  const readings = variants.map(({ reading }) => reading);
  const { distribution } = poolAsPlanned(readings, poolingOf(row));
  return Math.max(0, ...rightAnswers.map((answer) => chanceOf(distribution, answer)));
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
