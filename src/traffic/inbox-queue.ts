// Which of a store's exchanges wait for a person. Recording does nothing for this: whoever needs the queue brings it up to date.
import type { DatabaseSyncInstance as Database } from "@photostructure/sqlite";

/** The share of all exchanges that is drawn for a person to read, unless the inbox was given another. */
export const DRAWN_SHARE = 0.05;

export const INBOX_TABLES = `
  CREATE TABLE IF NOT EXISTS inbox (
    seq INTEGER PRIMARY KEY, time INTEGER NOT NULL, drawn INTEGER NOT NULL, state TEXT NOT NULL, note TEXT);
  CREATE INDEX IF NOT EXISTS inbox_by_state ON inbox (state, seq);
  CREATE TABLE IF NOT EXISTS labels (
    cursor INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, id TEXT NOT NULL, seq INTEGER NOT NULL,
    answer TEXT NOT NULL, reviewer TEXT, given TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS labels_by_id ON labels (id, cursor);
  CREATE TABLE IF NOT EXISTS profiles (
    name TEXT PRIMARY KEY, profile TEXT NOT NULL, since INTEGER NOT NULL,
    seen INTEGER NOT NULL, audit TEXT);
  CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value NOT NULL);`;

export interface Facts {
  /** The last exchange that the queue has looked at. */
  queued: number;
  /** The share that is drawn. It is set once an inbox has been opened. */
  share: number;
  /** The inbox shows nothing older than this exchange. */
  first: number;
  /** Up to this exchange, only those that a person has or will have read are left. They are no fair sample. */
  thinned: number;
  /** How many were deleted while they waited, and when the last was. */
  dropped: number;
  droppedAt: number;
  /** The reviewers' addresses, as JSON. */
  addresses: string;
}

export function factOf<Name extends keyof Facts>(database: Database, name: Name): Facts[Name] | undefined {
  return database.prepare("SELECT value FROM facts WHERE name = ?").get(name)?.value;
}

export function setFact<Name extends keyof Facts>(database: Database, name: Name, value: Facts[Name]): void {
  database.prepare("INSERT OR REPLACE INTO facts VALUES (?, ?)").run(name, value);
}

export function inTransaction<T>(database: Database, work: () => T): T {
  database.exec("BEGIN IMMEDIATE");
  try {
    const done = work();
    database.exec("COMMIT");
    return done;
  } finally {
    if (database.isTransaction) database.exec("ROLLBACK");
  }
}

export function lastExchange(database: Database): number {
  return database.prepare("SELECT max(seq) AS last FROM exchanges").get().last ?? 0;
}

/**
 * Queues the exchanges up to `last` that were sent to review or got no score, and a random share of all. Each has its one
 * chance to be drawn here, whatever it holds. This runs within a transaction.
 */
export function queueUpTo(database: Database, last: number): void {
  const queued = factOf(database, "queued") ?? 0;
  if (last <= queued) return;
  const chance = Math.round((factOf(database, "share") ?? DRAWN_SHARE) * 2 ** 32);
  database
    .prepare(`WITH new AS MATERIALIZED (
        SELECT seq, time, (random() & 0xffffffff) < ?3 AS drawn,
          (instr(record, '"decision":"review"') OR instr(record, '"failure":'))
            AND (record ->> '$.result.decision' IS 'review' OR record -> '$.failure' IS NOT NULL) AS flagged
        FROM exchanges WHERE seq > ?1 AND seq <= ?2)
      INSERT INTO inbox SELECT seq, time, drawn, 'waiting', NULL FROM new WHERE drawn OR flagged
      ON CONFLICT DO UPDATE SET drawn = excluded.drawn, state = iif(excluded.drawn, 'waiting', state)`)
    .run(queued, last, chance);
  setFact(database, "queued", last);
}
