import { inputError, option } from "../core/errors.js";
import type { Warning } from "../core/model.js";
import { differences, VARIES } from "../profiles/conditions.js";
import type { Guarantee, Profile } from "../profiles/format.js";
import { type BoundVerdict, testBothWays, worstVerdict } from "../stats/audit.js";
import { counted } from "../util/format.js";
import { groupBy, mapValues } from "../util/lists.js";
import { rowsThatCount, STREAM } from "./draw.js";
import { rankedAs } from "./ranked-rows.js";
import type { RowRecord } from "./record.js";
import { questionPrint } from "./repeats.js";
import { reviewersOf } from "./reviewed.js";
import { setupOfAll } from "./setup.js";
import { fingerprintsUnder } from "./system-prompts.js";
import {
  asDecided,
  fieldRows,
  type GradeOptions,
  gradeRecords,
  isSkipped,
  isTested,
  type Tested,
  type TestRow,
} from "./test-rows.js";

/** One bound, tested. */
export interface BoundTest {
  verdict: BoundVerdict;
  /** The labelled rows that count, how many of them the profile accepts, and how many of those are wrong. */
  rows: number;
  accepted: number;
  wrong: number;
  error: number | null;
}

/** Where the profile certifies only fields, the counts are of whole documents, none of which it accepts. */
export interface Audit extends BoundTest {
  maxError: number;
  certainty: number;
  /** Each field that the profile certifies. `verdict` is the worst of theirs and the whole answer's. */
  fields?: Record<string, BoundTest>;
  /** The verdict on whole answers, where the profile certifies those. */
  whole?: BoundVerdict;
  blankLabels: number;
  failedRows: number;
  /** Rows that the profile was made from, which are left out. */
  tuningRows: number;
  /** The reviewers whose answers it takes as right, where the rows name any. */
  labelledBy?: string[];
  warnings: Warning[];
}

/** Tests a profile's bounds on labelled records, by its own thresholds, whatever decided them when they were scored. */
export async function audit(all: RowRecord[], profile: Profile, options: GradeOptions = {}): Promise<Audit> {
  const { guarantee, task } = profile;
  const certified = Object.entries(profile.fields ?? {}).filter(([, field]) => field.guarantee?.rawThreshold != null);
  if (!guarantee || (guarantee.rawThreshold === null && certified.length === 0))
    throw inputError("The profile certifies no threshold, so it has no bound to test.");
  checkScoredAsTuned(profile, all);
  const counting = rowsThatCount(all);
  const fresh = withoutTuningRows(counting.records, profile);
  const { rows: graded, warnings } = await gradeRecords(fresh, { ...options, task });
  const rows = await rankedAs(profile, fresh, graded, { ...options, task });
  const [tested, skipped] = [rows.filter(isTested).map((row) => asDecided(row, profile)), rows.filter(isSkipped)];
  const inTime = counting.records.every(({ draw }) => draw?.id === STREAM);
  const byField = fieldRows(tested);
  // Nothing is known of a skipped row's fields, so each of their thresholds may accept it.
  const unknown = skipped.map((row) => ({ ...row, confidence: 1 }));
  const fields = mapValues(Object.fromEntries(certified), (field, kind) =>
    testOn(byField.get(kind) ?? [], unknown, field.guarantee as Guarantee, inTime),
  );
  const overall = testOn(tested, skipped, guarantee, inTime);
  const whole = guarantee.rawThreshold === null ? undefined : overall.verdict;
  const tuningRows = counting.records.length - fresh.length;
  const message = `The profile was made from ${counted(tuningRows, "of these rows", "of these rows")}. Those would flatter it, so they are left out.`;
  return {
    ...overall,
    verdict: worstVerdict([whole ?? [], Object.values(fields).map(({ verdict }) => verdict)].flat()),
    maxError: guarantee.maxError,
    certainty: guarantee.certainty,
    ...(certified.length > 0 && { fields, whole }),
    blankLabels: all.filter(({ label }) => !label).length,
    failedRows: rows.length - tested.length - skipped.length,
    tuningRows,
    labelledBy: reviewersOf(fresh),
    warnings: [...counting.warnings, ...(tuningRows > 0 ? [{ code: "tuning-rows", message }] : []), ...warnings],
  };
}

function testOn(rows: Tested[], skipped: TestRow[], guarantee: Guarantee, inTime: boolean): BoundTest {
  const passes = ({ confidence = 0 }: TestRow) => confidence >= (guarantee.rawThreshold ?? Infinity);
  const accepted = rows.filter((row) => passes(row) && (row.answer !== null || row.confidence > 0));
  const wrong = accepted.filter(({ correct }) => !correct).length;
  // Skipped rows can keep a bound from being confirmed. Only labels can break it.
  const atWorst = [...accepted, ...skipped.filter(passes).map((row) => ({ ...row, correct: false }))];
  const seen = testBothWays(accepted, guarantee, inTime);
  const verdict = seen === "holds" && testBothWays(atWorst, guarantee) !== "holds" ? "undecided" : seen;
  const error = accepted.length > 0 ? wrong / accepted.length : null;
  return { verdict, rows: rows.length, accepted: accepted.length, wrong, error };
}

function checkScoredAsTuned(profile: Profile, records: RowRecord[]): void {
  const changed = changesFrom(profile, records);
  if (changed.length > 0)
    throw inputError(
      `These rows were not all scored as the profile was tuned, so its bound doesn't apply. What differs: ${changed.join("; ")}.`,
    );
}

/** How the scoring of these records differs from the profile's, in words. */
export function changesFrom(profile: Profile, records: RowRecord[]): string[] {
  const [{ pins, guarantee }, setup] = [profile, setupOfAll(records)];
  if (!pins) return [];
  if (!setup)
    throw inputError(
      "These rows have no howsure_trace, so nothing shows their raw scores or how they were made. Give audit rows that score wrote.",
    );
  // A condition that differed from one row to another is absent from their setup.
  const fingerprints = { ...mapValues(pins.fingerprints, () => VARIES), ...fingerprintsUnder(profile, setup, records) };
  const changed = differences(pins, { ...setup.pins, fingerprints });
  // Under another threshold, other rows would have got the dearer model's answer.
  const { escalatesBelow = setup.flags?.profile ? guarantee?.rawThreshold : null } = setup;
  if (setup.pins.escalate && (!pins.escalate || escalatesBelow !== guarantee?.rawThreshold))
    changed.push(
      `the threshold for escalating (score them with this ${option("profile")}, and no ${option("threshold")})`,
    );
  return changed;
}

/**
 * A question that was common among the tuning rows comes up again in new traffic, where it must count. So its copies are
 * left out only as far as the questions that came up once are here too.
 */
function withoutTuningRows(records: RowRecord[], { tunedOn }: Profile): RowRecord[] {
  const prints = records.map(({ print, question }) => print ?? questionPrint(question));
  const tuned = [...groupBy(tunedOn?.split(" ") ?? [], String)];
  const [here, singles] = [new Set(prints), tuned.filter(([, { length }]) => length === 1)];
  const overlap = singles.length > 0 ? singles.filter(([print]) => here.has(print)).length / singles.length : 1;
  const left = new Map(tuned.map(([print, { length }]) => [print, length === 1 ? 1 : Math.round(length * overlap)]));
  return records.filter((_, row) => {
    const print = prints[row] ?? "";
    const count = left.get(print) ?? 0;
    if (count > 0) left.set(print, count - 1);
    return count === 0;
  });
}
