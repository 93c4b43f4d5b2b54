import { readProfile } from "../../files/stored.js";
import type { Audit, BoundTest } from "../../records/audit.js";
import { takenAsRight } from "../../records/reviewed.js";
import { verdictText } from "../../stats/audit.js";
import { type AuditOptions, audit } from "../../steps/audit.js";
import { counted, percent } from "../../util/format.js";
import { plain, print, printJson, sayWarning, sayWarnings } from "../terminal.js";

type AuditFlags = Omit<AuditOptions, "profile"> & { profile: string; json?: boolean };

export async function run(file: string, flags: AuditFlags): Promise<void> {
  const found = await audit(file, { ...flags, profile: await readProfile(flags.profile), onNotice: sayWarning });
  sayWarnings(found.warnings);
  if (flags.json) printJson(found);
  else print(plain(auditText(found)));
  if (found.verdict === "broken") process.exitCode = 1;
}

const NEXT_STEPS = {
  holds: "",
  broken: " Stop accepting by this profile, and tune again on recent rows.",
  undecided: " Label more rows and look again, as often as you like.",
};

function countsText({ rows, accepted, wrong, error }: BoundTest): string {
  const errors =
    error === null ? "" : `, and ${counted(wrong, "of those is", "of those are")} wrong (${percent(error, 1)})`;
  return `Of ${counted(rows, "labelled row")}, the profile accepts ${accepted}${errors}.`;
}

function auditText(found: Audit): string {
  const { verdict, fields, whole, blankLabels, failedRows, tuningRows } = found;
  const left = [
    blankLabels > 0 && `${counted(blankLabels, "row has", "rows have")} no label.`,
    failedRows > 0 && `${counted(failedRows, "row has", "rows have")} no score.`,
    tuningRows > 0 && `${counted(tuningRows, "row")} made the profile, and ${tuningRows > 1 ? "are" : "is"} left out.`,
  ].filter(Boolean);
  const whose = found.labelledBy ? ` ${takenAsRight(found.labelledBy)}` : "";
  const conclusion = verdictText(verdict, found) + whose + NEXT_STEPS[verdict];
  if (!fields) return `${[countsText(found), ...left].join(" ")}\n${conclusion}`;
  const tests = Object.entries({ ...fields, ...(whole && { "Whole documents": { ...found, verdict: whole } }) });
  const lines = tests.map(([name, test]) => `${name}: ${countsText(test)} ${verdictText(test.verdict, found)}`);
  return [...lines, [...left, `Taken together: ${conclusion}`].join(" ")].join("\n");
}
