// A service notes its profiles in its store. The inbox audits them there, and the proxy's metrics give the verdicts.
import type { DatabaseSyncInstance as Database } from "@photostructure/sqlite";
import type { Profile } from "../profiles/format.js";
import type { BoundVerdict } from "../stats/audit.js";
import { lastExchange } from "./inbox-queue.js";

export interface ProfileAudit {
  profile: string;
  verdict: BoundVerdict;
  /** The same in a sentence, with its counts. */
  text: string;
}

/** Another profile under the same name starts a new audit. One that is not noted again goes when its time in the store is up. */
export function noteProfile(database: Database, name: string, profile: Profile): void {
  database
    .prepare(`INSERT INTO profiles VALUES (?, ?, ?, ?, NULL)
      ON CONFLICT DO UPDATE SET profile = excluded.profile, seen = excluded.seen,
        since = iif(profile = excluded.profile, since, excluded.since), audit = iif(profile = excluded.profile, audit, NULL)`)
    .run(name, JSON.stringify(profile), lastExchange(database) + 1, Date.now());
}

export function auditsIn(database: Database): ProfileAudit[] {
  const rows: { name: string; audit: string | null }[] = database
    .prepare("SELECT name, audit FROM profiles ORDER BY name")
    .all();
  return rows.map(({ name, audit }) => ({
    profile: name,
    ...(audit ? JSON.parse(audit) : { verdict: "undecided", text: "No drawn exchange has a label yet." }),
  }));
}
