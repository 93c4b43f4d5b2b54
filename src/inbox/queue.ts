// What the inbox asks of its store.
import { factOf, inTransaction, lastExchange, queueUpTo, setFact } from "../traffic/inbox-queue.js";
import type { Database } from "../traffic/store-file.js";

/** So many exchanges are queued in one go, which holds the store's lock for a few milliseconds. */
const AT_A_TIME = 2000;

/** Queues some of the new exchanges, and gives whether there are more. */
export function queueMore(database: Database): boolean {
  const [queued, last] = [factOf(database, "queued") ?? 0, lastExchange(database)];
  if (queued >= last) return false;
  const from: number = database.prepare("SELECT min(seq) AS seq FROM exchanges WHERE seq > ?").get(queued).seq ?? last;
  inTransaction(database, () => queueUpTo(database, Math.min(last, from + AT_A_TIME)));
  return from + AT_A_TIME < last;
}

/** From now on, the inbox shows nothing that was recorded before this time. */
export function startAt(database: Database, time: number): void {
  const first = database.prepare("SELECT seq FROM exchanges WHERE time >= ? ORDER BY seq LIMIT 1").get(time)?.seq;
  setFact(database, "first", first ?? lastExchange(database) + 1);
}

export type Waits = "waiting" | "skipped" | "done";

/** The oldest first. */
export function inState(database: Database, state: Waits, most: number): { seq: number; time: number }[] {
  return database
    .prepare("SELECT seq, time FROM inbox WHERE state = ? AND seq >= ? ORDER BY seq LIMIT ?")
    .all(state, factOf(database, "first") ?? 0, most);
}

export function countIn(database: Database, state: Waits): number {
  return database
    .prepare("SELECT count(*) AS count FROM inbox WHERE state = ? AND seq >= ?")
    .get(state, factOf(database, "first") ?? 0).count;
}

export function stateOf(database: Database, seq: number): Waits | undefined {
  return database.prepare("SELECT state FROM inbox WHERE seq = ?").get(seq)?.state;
}

export function setState(database: Database, seq: number, state: Waits, note?: string): void {
  database.prepare("UPDATE inbox SET state = ?, note = coalesce(?, note) WHERE seq = ?").run(state, note ?? null, seq);
}

export function noteOf(database: Database, seq: number): string | undefined {
  return database.prepare("SELECT note FROM inbox WHERE seq = ?").get(seq)?.note ?? undefined;
}

export function unskip(database: Database): void {
  database.exec("UPDATE inbox SET state = 'waiting' WHERE state = 'skipped'");
}

export interface Answered {
  seq: number;
  /** As JSON, which is null for a row that was set aside. */
  answer: string;
  time: number;
}

/** A reviewer's labels that stand, the latest first. */
export function labelsBy(database: Database, reviewer: string | null, most: number): Answered[] {
  return database
    .prepare(`SELECT seq, answer, own.time FROM labels AS own JOIN inbox USING (seq) WHERE reviewer IS ? AND state = 'done'
      AND cursor = (SELECT max(cursor) FROM labels WHERE id = own.id AND reviewer IS own.reviewer) ORDER BY cursor DESC LIMIT ?`)
    .all(reviewer, most);
}
