// Deletes what a store's limits don't allow. Each function runs within a transaction, and gives how many were still waiting.
import type { DatabaseSyncInstance as Database } from "@photostructure/sqlite";
import { factOf, lastExchange, queueUpTo, setFact } from "./inbox-queue.js";

/** Deletes every exchange up to `last`. A label outlasts its exchange. */
function dropUpTo(database: Database, last: number): number {
  queueUpTo(database, last);
  // Until an inbox is opened, a drawn exchange waits for nobody. One that was set aside still waits for its answer.
  const { waiting } = database
    .prepare("SELECT count(*) AS waiting FROM inbox WHERE state != 'done' AND seq BETWEEN ? AND ? AND (? OR NOT drawn)")
    .get(factOf(database, "first") ?? 0, last, +(factOf(database, "share") !== undefined));
  for (const table of ["inbox", "exchanges"]) database.prepare(`DELETE FROM ${table} WHERE seq <= ?`).run(last);
  if (waiting > 0) {
    setFact(database, "dropped", (factOf(database, "dropped") ?? 0) + waiting);
    setFact(database, "droppedAt", Date.now());
  }
  return waiting;
}

/** An exchange's time runs from when it was recorded, and a label's from when it was given. */
export function dropOlderThan(database: Database, time: number): number {
  // Rows are in the order of time, so this looks no further than the first one that stays.
  const firstKept = (table: string, key: string) =>
    database.prepare(`SELECT ${key} AS key FROM ${table} WHERE time >= ? ORDER BY ${key} LIMIT 1`).get(time)?.key;
  database.prepare("DELETE FROM labels WHERE cursor < ?").run(firstKept("labels", "cursor") ?? Number.MAX_SAFE_INTEGER);
  database.prepare("DELETE FROM profiles WHERE seen < ?").run(time);
  return dropUpTo(database, (firstKept("exchanges", "seq") ?? lastExchange(database) + 1) - 1);
}

/**
 * Deletes a few of the oldest exchanges, and gives undefined if there are none. Where there is an inbox, those in it are
 * spared, so long as they are fewer than the others.
 */
export function dropOldest(database: Database): number | undefined {
  const oldestAfter = (seq: number): number | null =>
    database.prepare("SELECT min(seq) AS seq FROM exchanges WHERE seq > ?").get(seq).seq;
  const [oldest, last] = [oldestAfter(0), lastExchange(database)];
  if (oldest === null) return undefined;
  const few = (count: number) => Math.min(100, Math.floor(count / 100));
  if (factOf(database, "share") === undefined) return dropUpTo(database, oldest + few(last - oldest));
  const thinned = Math.max(oldest - 1, factOf(database, "thinned") ?? 0);
  const { spared } = database.prepare("SELECT count(*) AS spared FROM inbox WHERE seq <= ?").get(thinned);
  if (spared >= last - thinned) return dropUpTo(database, oldest + few(spared));
  const until = thinned + 1 + few(last - thinned);
  queueUpTo(database, until);
  database
    .prepare(
      "DELETE FROM exchanges WHERE seq > ?1 AND seq <= ?2 AND NOT EXISTS (SELECT 1 FROM inbox WHERE seq = exchanges.seq)",
    )
    .run(thinned, until);
  setFact(database, "thinned", until);
  return 0;
}
