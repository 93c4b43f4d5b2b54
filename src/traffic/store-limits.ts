// How much a store keeps. The limits are in the store, so a process that names none deletes no more than the others.
import type { DatabaseSyncInstance as Database } from "@photostructure/sqlite";

/** Past either, the oldest exchanges are deleted. The size counts the side files too. */
export interface StoreLimits {
  days: number;
  megabytes: number;
}

const USUAL: StoreLimits = { days: 30, megabytes: 1000 };

export const DAY_MS = 86_400_000;
export const PAGE_BYTES = 4096;
const LARGEST_LOG = 16e6;

/** How large the log and the main file may grow, in bytes. */
export function sharesOf({ megabytes }: StoreLimits): { log: number; room: number } {
  const log = Math.round(Math.min(LARGEST_LOG, (megabytes * 1e6) / 10));
  // The log passes its own limit by the last commit.
  return { log, room: megabytes * 1e6 - 3 * log };
}

export const LIMITS_QUERY = "SELECT days, megabytes FROM limits";

export function storedLimits(database: Database): StoreLimits {
  return database.prepare(LIMITS_QUERY).get();
}

/** A limit that is not given stays as it is. */
export function setLimits(database: Database, given: Partial<StoreLimits>): void {
  const { days, megabytes } = storedLimits(database) ?? limitsThatKeepAll(database);
  database
    .prepare(`INSERT INTO limits VALUES (1, coalesce(?1, ?3), coalesce(?2, ?4))
      ON CONFLICT DO UPDATE SET days = coalesce(?1, days), megabytes = coalesce(?2, megabytes)`)
    .run(given.days ?? null, given.megabytes ?? null, days, megabytes);
}

/** For a store that doesn't say its limits: the usual ones, unless what it holds shows that they were higher. */
function limitsThatKeepAll(database: Database): StoreLimits {
  const facts = "SELECT min(time) AS oldest, max(time) AS newest, (SELECT * FROM pragma_page_count) AS pages";
  const { oldest, newest, pages } = database.prepare(`${facts} FROM exchanges`).get();
  const daysTo = (time: number) => Math.ceil((time - (oldest ?? time)) / DAY_MS);
  // Exchanges are deleted a little late, and not at all while nothing runs.
  const [span, age] = [daysTo(newest), daysTo(Date.now())];
  return {
    days: span > USUAL.days + 1 ? Infinity : age > USUAL.days + 1 ? age : USUAL.days,
    megabytes: pages * PAGE_BYTES > USUAL.megabytes * 1e6 ? (2 * pages * PAGE_BYTES) / 1e6 : USUAL.megabytes,
  };
}
