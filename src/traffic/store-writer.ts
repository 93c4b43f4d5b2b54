import { sleep } from "../util/async.js";
import { sum } from "../util/lists.js";
import { type Recorded, recordedText } from "./recorded.js";
import { type Database, isBusy, openForWriting } from "./store-file.js";

/** Past either, the oldest exchanges are deleted. The size counts the side files too. */
export interface StoreLimits {
  days: number;
  megabytes: number;
}

export const STORE_LIMITS: StoreLimits = { days: 30, megabytes: 1000 };

const DAY_MS = 86_400_000;
const PAGE_BYTES = 4096;
const LARGEST_LOG = 16e6;
const EXPIRE_EVERY_MS = 60_000;
/** While another process has the lock, exchanges wait in memory, up to these limits. */
const WAITING = { exchanges: 2000, pauseMs: 20, tries: 1500 };

type Row = [time: number, id: string, replyId: string | null, kind: string, record: string];

/** Adds exchanges to a store. Several processes can share one, and others can read it meanwhile. */
export class StoreWriter {
  readonly #statements;
  /** How large the main file may grow. */
  readonly #room: number;
  readonly #timer: NodeJS.Timeout;
  #waiting: Row[] = [];
  #nextTry?: Promise<void>;
  #tries = 0;

  /** `onLoss` hears of exchanges that were lost after `add` had returned. */
  static async open(path: string, limits: StoreLimits, onLoss: (error: unknown) => void): Promise<StoreWriter> {
    return new StoreWriter(await openForWriting(path), limits, onLoss);
  }

  private constructor(
    private readonly database: Database,
    private readonly limits: StoreLimits,
    private readonly onLoss: (error: unknown) => void,
  ) {
    const log = Math.round(Math.min(LARGEST_LOG, (limits.megabytes * 1e6) / 10));
    // The log passes its own limit by the last commit.
    this.#room = limits.megabytes * 1e6 - 3 * log;
    database.exec(`PRAGMA wal_autocheckpoint = ${Math.ceil(log / PAGE_BYTES)}; PRAGMA journal_size_limit = ${log};`);
    this.#statements = {
      add: database.prepare("INSERT INTO exchanges (time, id, reply_id, kind, record) VALUES (?, ?, ?, ?, ?)"),
      pages: database.prepare("PRAGMA page_count"),
      freePages: database.prepare("PRAGMA freelist_count"),
      dropOldest: database.prepare("DELETE FROM exchanges WHERE seq = (SELECT min(seq) FROM exchanges)"),
      // Rows are in the order of time, so this looks no further than the first one that stays.
      expire: database.prepare(`DELETE FROM exchanges WHERE seq <
        coalesce((SELECT seq FROM exchanges WHERE time >= ? ORDER BY seq LIMIT 1), 9e18)`),
    };
    this.#expire();
    this.#timer = setInterval(() => this.#expire(), Math.min(EXPIRE_EVERY_MS, limits.days * DAY_MS)).unref();
  }

  /** Resolves once it is written, or is waiting for a lock. Those that arrive together share one commit. */
  async add(recorded: Recorded): Promise<void> {
    const { time, id, replyId = null, kind } = recorded;
    const text = recordedText(recorded);
    if (text.length > this.#room / 2) throw new Error("it is too large for the store's limit of size");
    if (this.#waiting.length >= WAITING.exchanges) throw new Error("another process keeps the store locked");
    this.#waiting.push([time, id, replyId, kind, text]);
    this.#nextTry ??= new Promise(setImmediate).then(() => this.#flush());
    return this.#nextTry;
  }

  #flush(): void {
    const rows = this.#waiting;
    [this.#nextTry, this.#waiting] = [undefined, []];
    try {
      this.#inTransaction(() => {
        this.#makeRoom(sum(rows.map((row) => Buffer.byteLength(row[4]))) + PAGE_BYTES);
        for (const row of rows) this.#statements.add.run(...row);
      });
      this.#tries = 0;
    } catch (error) {
      if (!isBusy(error) || ++this.#tries % WAITING.tries === 0) throw error;
      this.#waiting = rows;
      this.#nextTry = sleep(WAITING.pauseMs).then(() => this.#flush());
      this.#nextTry.catch(this.onLoss);
    }
  }

  #inTransaction(work: () => void): void {
    this.database.exec("BEGIN IMMEDIATE");
    try {
      work();
      this.database.exec("COMMIT");
    } finally {
      if (this.database.isTransaction) this.database.exec("ROLLBACK");
    }
  }

  #makeRoom(bytes: number): void {
    const { pages, freePages, dropOldest } = this.#statements;
    const used = () => (pages.get().page_count - freePages.get().freelist_count) * PAGE_BYTES;
    while (used() + bytes > this.#room) if (dropOldest.run().changes === 0) return;
  }

  #expire(): void {
    try {
      const { changes } = this.#statements.expire.run(Date.now() - this.limits.days * DAY_MS);
      this.#inTransaction(() => this.#makeRoom(0));
      // The log still holds the text of what was deleted.
      if (changes > 0 || this.#statements.freePages.get().freelist_count > 0)
        this.database.exec("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);");
    } catch {
      // A lock or a full disk puts it off until the next time.
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    while (this.#nextTry) await this.#nextTry.catch(() => undefined);
    this.database.close();
  }
}
