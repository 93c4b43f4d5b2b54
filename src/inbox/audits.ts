// Keeps the verdict on each served profile up to date, from the labels of the drawn exchanges alone.
import { messageOf } from "../core/errors.js";
import { parseProfile } from "../profiles/format.js";
import { audit } from "../records/audit.js";
import { coveredBy } from "../sources/exchange-records.js";
import { drawnRecords } from "../sources/stored-labels.js";
import { verdictText } from "../stats/audit.js";
import type { ProfileAudit } from "../traffic/served-profiles.js";
import type { Database } from "../traffic/store-file.js";
import { counted } from "../util/format.js";

/** The newest labels say the most about today, and this many are read in a moment. */
const MOST_LABELS = 2000;

async function verdictOn(
  database: Database,
  text: string,
  since: number,
): Promise<Omit<ProfileAudit, "profile"> | null> {
  const records = drawnRecords(database, { since, most: MOST_LABELS });
  if (!records.some(({ said }) => said)) return null;
  try {
    const profile = parseProfile(JSON.parse(text));
    const found = await audit(await coveredBy(profile, records, {}), profile);
    const counts = `Of ${counted(found.accepted, "drawn exchange")} that it accepts, ${counted(found.wrong, "is", "are")} wrong.`;
    return {
      verdict: found.verdict,
      text: [verdictText(found.verdict, found), found.whole || !found.fields ? counts : []].flat().join(" "),
    };
  } catch (error) {
    return { verdict: "undecided", text: messageOf(error) };
  }
}

export async function auditProfiles(database: Database): Promise<void> {
  for (const { name, profile, since } of database.prepare("SELECT name, profile, since FROM profiles").all()) {
    const found = await verdictOn(database, profile, since);
    database
      .prepare("UPDATE profiles SET audit = ? WHERE name = ? AND since = ?")
      .run(found && JSON.stringify(found), name, since);
  }
}
