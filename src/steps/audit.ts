import { inputError } from "../core/errors.js";
import type { Result } from "../core/result.js";
import { isSameModel } from "../profiles/conditions.js";
import { type Profile, parseProfile } from "../profiles/format.js";
import { type Audit, audit as auditRecords } from "../records/audit.js";
import type { TextGrader } from "../records/grading.js";
import { asTableRows } from "../records/labelled-rows.js";
import { openSource, type SourceInput, type SourceOptions } from "../sources/source.js";

export interface AuditOptions extends SourceOptions {
  /** The profile that made the decisions. */
  profile: Profile;
  grade?: TextGrader;
}

/**
 * Tests a profile's bound on labelled rows that were scored or recorded, and calls no model. A program's own rows are each
 * a question with its result spread into it, and with `expected`, `correct` or what `review` added.
 */
export async function audit(labelled: SourceInput, options: AuditOptions): Promise<Audit> {
  const given = parseProfile(options.profile);
  const results = typeof labelled !== "string" && labelled.some((row) => "certified" in row) && asTableRows(labelled);
  // Such a result has met the profile's conditions already, and its raw score has been through the profile's ranking.
  const profile = results ? { ...given, pins: null, similar: undefined, weights: undefined } : given;
  const source = await openSource(
    results ? results.map((row, index) => scoredRow(row, given, index)) : labelled,
    options,
  );
  const records = await source.recordsFor(profile);
  return auditRecords(records, profile, { grade: options.grade, grouped: options.groupBy !== undefined });
}

/** The row as `score` would have written it, with its raw score. One with no confidence has failed. */
function scoredRow(row: Partial<Result>, { pins, guarantee, coversUnstated }: Profile, index: number): object {
  const { answer, confidence, rawConfidence = confidence, decision, fields, model, ...rest } = row;
  if (rawConfidence === undefined) return { ...rest, howsure: { error: "It has no result." } };
  const isCertified = [row, ...Object.values(fields ?? {})].some(({ certified }) => certified);
  const isBelow = decision === "accept" && rawConfidence < (guarantee?.rawThreshold ?? Infinity);
  if (!isCertified || isBelow || (pins && model && !isSameModel(pins.model, model.id)))
    throw inputError(
      `Row ${index + 1} was not decided by this profile under its conditions, so its bound doesn't apply.`,
    );
  const raw = row.confidenceUnread && !coversUnstated ? 0 : rawConfidence;
  return { ...rest, howsure: { answer, confidence: raw, decision, fields } };
}
