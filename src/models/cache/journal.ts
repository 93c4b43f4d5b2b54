import type { DatabaseSyncInstance as Database } from "@photostructure/sqlite";

/** Older versions know nothing of these and leave them alone, so the file's format keeps its number. */
const TABLES = `
  CREATE TABLE IF NOT EXISTS batches (tag TEXT PRIMARY KEY, created INTEGER NOT NULL, record TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS batched (key TEXT PRIMARY KEY, tag TEXT NOT NULL, place INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS batched_by_tag ON batched (tag);`;

/** Providers keep a batch's results no longer. */
const KEPT_MS = 29 * 86_400_000;

/** The batches that were sent, and which of their requests have not been collected. It holds no prompts. */
export class Journal<Batch extends { tag: string; created: number }> {
  constructor(private readonly database: Database) {
    database.exec(TABLES);
    database
      .prepare("DELETE FROM batches WHERE created < ? OR tag NOT IN (SELECT tag FROM batched)")
      .run(Date.now() - KEPT_MS);
    database.exec("DELETE FROM batched WHERE tag NOT IN (SELECT tag FROM batches)");
  }

  /** Notes a batch before it is sent, with its requests' cache keys in their order. */
  begin(batch: Batch, keys: string[]): void {
    const add = "INSERT OR REPLACE INTO batched SELECT value, ?, key FROM json_each(?)";
    this.database.exec("BEGIN IMMEDIATE");
    try {
      this.database.prepare(add).run(batch.tag, JSON.stringify(keys));
      this.update(batch);
      this.database.exec("COMMIT");
    } catch (error) {
      this.database.exec("ROLLBACK");
      throw error;
    }
  }

  update(batch: Batch): void {
    this.database
      .prepare("INSERT OR REPLACE INTO batches VALUES (?, ?, ?)")
      .run(batch.tag, batch.created, JSON.stringify(batch));
  }

  /** The batch that holds this request, and its place there. */
  find(key: string): { batch: Batch; place: number } | undefined {
    const query = "SELECT record, place FROM batched JOIN batches USING (tag) WHERE key = ?";
    const row = this.database.prepare(query).get(key) as { record: string; place: number } | undefined;
    return row && { batch: JSON.parse(row.record), place: row.place };
  }

  collected(key: string): void {
    this.database.prepare("DELETE FROM batched WHERE key = ?").run(key);
  }

  /** For a batch that never reached the provider, or that it no longer has. */
  drop({ tag }: Batch): void {
    this.database.prepare("DELETE FROM batched WHERE tag = ?").run(tag);
  }
}
