import { type Profile, parseProfile } from "../profiles/format.js";
import { type Audit, audit as auditRecords } from "../records/audit.js";
import type { TextGrader } from "../records/grading.js";
import { openSource, type SourceInput, type SourceOptions } from "../sources/source.js";

export interface AuditOptions extends SourceOptions {
  /** The profile that made the decisions. */
  profile: Profile;
  grade?: TextGrader;
}

/** Tests a profile's bound on labelled rows that were scored or recorded. It calls no model. */
export async function audit(labelled: SourceInput, options: AuditOptions): Promise<Audit> {
  const profile = parseProfile(options.profile);
  const records = await (await openSource(labelled, options)).recordsFor(profile);
  return auditRecords(records, profile, { grade: options.grade, grouped: options.groupBy !== undefined });
}
