// The labels that a store holds, as records. Only a person's labels of drawn exchanges have a place in the draw.
import { STREAM } from "../records/draw.js";
import { rightCalls } from "../traffic/call-labels.js";
import { factOf } from "../traffic/inbox-queue.js";
import { exchangeAt } from "../traffic/label-store.js";
import type { Recorded } from "../traffic/recorded.js";
import { answerOf } from "../traffic/recorded-reply.js";
import { type Database, hasTable } from "../traffic/store-file.js";
import { display, type Json } from "../util/json.js";
import { type ExchangeRecord, exchangeRecord } from "./exchange-records.js";
import type { Said } from "./joined-labels.js";

interface Listed {
  seq: number;
  answer: string | null;
  reviewer: string | null;
}

/** A long answer's label is that answer without its wrong claims, so it is right only if it is unchanged. */
function saidOf(answer: Json, recorded: Recorded): Said {
  if (recorded.setup?.method.claims) return { verdict: display(answer).trim() === display(answerOf(recorded)).trim() };
  return { expected: rightCalls(answer, recorded) ?? answer };
}

function recordOf(database: Database, { seq, answer, reviewer }: Listed, place?: number): ExchangeRecord[] {
  const { recorded } = exchangeAt(database, seq) ?? {};
  if (!recorded) return [];
  const said = answer === null ? undefined : saidOf(JSON.parse(answer), recorded);
  const draw = place === undefined ? undefined : { id: STREAM, place };
  return [
    exchangeRecord(recorded, { place: `exchange ${recorded.id}`, said, draw, labelledBy: reviewer ?? undefined }),
  ];
}

/**
 * The drawn exchanges in the order of time, up to the first that still waits, since that may be a hard one. One that was
 * skipped has no label. With `most`, only so many of the newest, from the exchange `since` on.
 */
export function drawnRecords(database: Database, { since = 0, most = -1 } = {}): ExchangeRecord[] {
  const rows: Listed[] = database
    .prepare(`SELECT inbox.seq, answer, reviewer FROM inbox JOIN exchanges USING (seq)
      LEFT JOIN labels ON state = 'done' AND cursor =
        (SELECT max(cursor) FROM labels WHERE id = exchanges.id AND given ->> 'by' = 'person')
      WHERE drawn AND state IN ('done', 'skipped') AND inbox.seq >= ?1 AND inbox.seq <
        coalesce((SELECT seq FROM inbox WHERE state = 'waiting' AND drawn AND seq >= max(?1, ?2) ORDER BY seq LIMIT 1), 9e18)
      ORDER BY inbox.seq DESC LIMIT ?3`)
    .all(since, factOf(database, "first") ?? 0, most);
  return rows.reverse().flatMap((row, index) => recordOf(database, row, index + 1));
}

/** The drawn ones, and after them every other exchange that has a label, which may only teach. */
export function storedRecords(database: Database): ExchangeRecord[] {
  if (!hasTable(database, "labels")) return [];
  const drawn = drawnRecords(database);
  const ids = new Set(drawn.map(({ id }) => id));
  const others: (Listed & { id: string })[] = database
    .prepare("SELECT id, seq, answer, reviewer, max(cursor) FROM labels GROUP BY id ORDER BY seq")
    .all();
  return drawn.concat(others.flatMap((row) => (ids.has(row.id) ? [] : recordOf(database, row))));
}
