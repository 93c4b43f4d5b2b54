import { inputError } from "../../core/errors.js";
import { counted, percent } from "../../core/format.js";
import { openInput } from "../../files/input.js";
import { openScoreOutput } from "../../files/score-output.js";
import { readProfile } from "../../files/stored.js";
import type { Audit } from "../../jobs/reviewed.js";
import { audit } from "../../jobs/reviewed.js";
import { differences } from "../../rater/conditions.js";
import { verdictText } from "../../stats/audit.js";
import type { LabelledFlags } from "../flags.js";
import { gradeScoreOutput, readScoreOutput } from "../read-reviewed.js";
import { print, printJson, sayWarning, sayWarnings } from "../terminal.js";
export async function run(file: string, flags: LabelledFlags & { profile: string; json?: boolean }): Promise<void> {
  const [profile, input] = [await readProfile(flags.profile), await openInput(file)];
  const { guarantee, pins } = profile;
  if (guarantee?.rawThreshold == null)
    throw inputError(`${flags.profile} certifies no threshold, so it has no bound to test.`);
  const output = await readScoreOutput(await openScoreOutput(input, { ...flags, onNotice: sayWarning }), flags);
  const { table, cells, setup } = output;
  const changed = setup && pins ? differences(pins, setup.pins) : [];
  if (setup && !setup.pins.fingerprints.method) changed.push("the method or the model, from one row to another");
  if (changed.length > 0)
    throw inputError(
      `${table.name} was not scored as the profile was tuned, so its bound doesn't apply. What differs: ${changed.join("; ")}.`,
    );
  const hasDecisions = cells.some(({ decision }) => decision !== undefined);
  if (!setup && !hasDecisions && pins)
    throw inputError(`${table.name} has no decisions. Give audit rows that score wrote with this --profile.`);

  const graded = await gradeScoreOutput(input, output, setup?.task ?? profile.task, flags);
  // An escalated row's score belongs to the threshold that escalated it, so there the decisions are what counts.
  const found = audit(graded, guarantee, setup ? !setup.pins.escalate : !hasDecisions);
  sayWarnings(found.warnings);
  if (flags.json) printJson(found);
  else print(auditText(found));
  if (found.verdict === "broken") process.exitCode = 1;
}

const NEXT_STEPS = {
  holds: "",
  broken: " Stop accepting by this profile, and tune again on recent rows.",
  undecided: " Label more rows and look again, as often as you like.",
};

function auditText(found: Audit): string {
  const { verdict, rows, accepted, wrong, error, blankLabels, failedRows } = found;
  const left = [
    blankLabels > 0 && `${counted(blankLabels, "row has", "rows have")} no label.`,
    failedRows > 0 && `${counted(failedRows, "row has", "rows have")} no score.`,
  ];
  const counts = `Of ${counted(rows, "labelled row")}, the profile accepts ${accepted}${error === null ? "" : `, and ${counted(wrong, "of those is", "of those are")} wrong (${percent(error, 1)})`}.`;
  return `${[counts, ...left.filter(Boolean)].join(" ")}\n${verdictText(verdict, found)}${NEXT_STEPS[verdict]}`;
}
