// The labels of a store's exchanges. They are only ever added, so a cursor gives each once, and a change comes as a new one.
import { z } from "zod";
import { inputError, quote } from "../core/errors.js";
import { canonicalJson, type Json } from "../util/json.js";
import { inTransaction, lastExchange } from "./inbox-queue.js";
import { parseRecorded, type Recorded } from "./recorded.js";
import { type Database, hasTable, openForWriting } from "./store-file.js";

export const labelSchema = z.object({
  id: z.string().describe("The id that the exchange's result had."),
  answer: z.unknown().describe("The right answer."),
  reviewer: z.string().nullable().describe('Who gave it, or "application" for one that was posted.'),
  time: z.string().describe("When it was given, in ISO 8601."),
});

export type ExchangeLabel = z.infer<typeof labelSchema> & { answer: Json };

export interface LabelPage {
  /** Oldest first. */
  labels: ExchangeLabel[];
  /** The cursor to go on from, now or later. */
  next: string;
}

/** How a label came to be. Only a person's may certify. */
export interface HowGiven {
  by: "person" | "application";
  suggested?: boolean;
  note?: string;
}

export interface Stored {
  seq: number;
  recorded: Recorded;
}

const PAGE = 500;
/** Other processes hold the lock only for a commit. */
const LOCK_WAIT_MS = 10_000;
/** Exchanges have no index by id, which would slow the recording. They are searched from the newest, this many at a time. */
const SEARCHED = 10_000;

export async function openForLabels(path: string): Promise<Database> {
  const database = await openForWriting(path, {});
  // A label is dearer than an exchange, so it outlasts a loss of power too.
  database.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; PRAGMA synchronous = FULL;`);
  return database;
}

/** A label as its table holds it. */
type LabelRow = Omit<ExchangeLabel, "answer" | "time"> & { answer: string; time: number };

function toLabel({ id, answer, reviewer, time }: LabelRow) {
  return { id, answer: JSON.parse(answer), reviewer, time: new Date(time).toISOString() };
}

export function labelOf(database: Database, id: string): ExchangeLabel | undefined {
  const row = database.prepare("SELECT * FROM labels WHERE id = ? ORDER BY cursor DESC LIMIT 1").get(id);
  return row && toLabel(row);
}

/** The last label that a person gave to each exchange, by its id. */
export function peoplesLabels(database: Database): Map<string, ExchangeLabel> {
  const select = "SELECT * FROM labels WHERE given ->> 'by' = 'person' ORDER BY cursor";
  const rows: LabelRow[] = hasTable(database, "labels") ? database.prepare(select).all() : [];
  return new Map(rows.map((row) => [row.id, toLabel(row)]));
}

export function labelsAfter(database: Database, cursor = "0"): LabelPage {
  const given = database.prepare("SELECT seq FROM sqlite_sequence WHERE name = 'labels'").get()?.seq ?? 0;
  // One from another store would pass over labels in silence.
  if (!/^\d+$/.test(cursor) || Number(cursor) > given) throw inputError(`${quote(cursor)} is no cursor of this store.`);
  const rows = database
    .prepare("SELECT * FROM labels WHERE cursor > ? ORDER BY cursor LIMIT ?")
    .all(Number(cursor), PAGE);
  return { labels: rows.map(toLabel), next: String(rows.at(-1)?.cursor ?? cursor) };
}

export function exchangeAt(database: Database, seq: number): Stored | undefined {
  const row = database.prepare("SELECT id, record FROM exchanges WHERE seq = ?").get(seq);
  return row && { seq, recorded: parseRecorded(row.record, `The exchange ${row.id}`) };
}

export async function findExchange(database: Database, id: string): Promise<Stored | undefined> {
  const first = database.prepare("SELECT min(seq) AS seq FROM exchanges").get().seq ?? 1;
  for (let last = lastExchange(database); last >= first; last -= SEARCHED) {
    const found = database
      .prepare("SELECT seq FROM exchanges WHERE seq > ? AND seq <= ? AND id = ?")
      .get(last - SEARCHED, last, id);
    if (found) return exchangeAt(database, found.seq);
    await new Promise(setImmediate);
  }
  return undefined;
}

/** Takes the exchange out of the inbox too, unless it was drawn and no person has read it. The same label again adds nothing. */
export function addLabel(
  database: Database,
  { seq, recorded }: Stored,
  answer: Json,
  reviewer: string | null,
  how: HowGiven,
) {
  return inTransaction(database, (): ExchangeLabel => {
    const { id, time } = recorded;
    database
      .prepare(`INSERT INTO inbox SELECT ?1, ?2, 0, 'done', NULL FROM exchanges WHERE seq = ?1
        ON CONFLICT DO UPDATE SET state = 'done' WHERE ?3 OR NOT drawn`)
      .run(seq, time, +(how.by === "person"));
    const last = labelOf(database, id);
    if (last?.reviewer === reviewer && canonicalJson(last.answer) === canonicalJson(answer)) return last;
    const row = { id, answer: JSON.stringify(answer), reviewer, time: Date.now() };
    database
      .prepare("INSERT INTO labels (time, id, seq, answer, reviewer, given) VALUES (?, ?, ?, ?, ?, ?)")
      .run(row.time, id, seq, row.answer, reviewer, JSON.stringify(how));
    return toLabel(row);
  });
}
