import { sleep } from "../util/async.js";
import { sum } from "../util/lists.js";
import { type Recorded, recordedText } from "./recorded.js";
import { type Database, isBusy, openForWriting } from "./store-file.js";
import { DAY_MS, PAGE_BYTES, type StoreLimits, sharesOf, storedLimits } from "./store-limits.js";

const EXPIRE_EVERY_MS = 60_000;
/** While another process has the lock, exchanges wait in memory, up to these limits. */
const WAITING = { exchanges: 2000, pauseMs: 20, tries: 1500 };

type Row = [time: number, id: string, replyId: string | null, kind: string, record: string];

/** Adds exchanges to a store. Several processes can share one, and others can read it meanwhile. */
export class StoreWriter {
  readonly #statements;
  /** The store's limits when it last looked. Another process may change them. */
  #limits: StoreLimits;
  readonly #timer: NodeJS.Timeout;
  #waiting: Row[] = [];
  #nextTry?: Promise<void>;
  #tries = 0;

  /** `onLoss` hears of exchanges that were lost after `add` had returned. */
  static async open(
    path: string,
    limits: Partial<StoreLimits>,
    onLoss: (error: unknown) => void,
  ): Promise<StoreWriter> {
    return new StoreWriter(await openForWriting(path, limits), onLoss);
  }

  private constructor(
    private readonly database: Database,
    private readonly onLoss: (error: unknown) => void,
  ) {
    this.#limits = storedLimits(database);
    const { log } = sharesOf(this.#limits);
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
    this.#timer = setInterval(() => this.#expire(), Math.min(EXPIRE_EVERY_MS, this.#limits.days * DAY_MS)).unref();
  }

  /** Resolves once it is written, or is waiting for a lock. Those that arrive together share one commit. */
  async add(recorded: Recorded): Promise<void> {
    const { time, id, replyId = null, kind } = recorded;
    const text = recordedText(recorded);
    if (text.length > sharesOf(this.#limits).room / 2) throw new Error("it is too large for the store's limit of size");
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

  #inTransaction<T>(work: () => T): T {
    this.database.exec("BEGIN IMMEDIATE");
    try {
      this.#limits = storedLimits(this.database);
      const done = work();
      this.database.exec("COMMIT");
      return done;
    } finally {
      if (this.database.isTransaction) this.database.exec("ROLLBACK");
    }
  }

  #makeRoom(bytes: number): void {
    const { pages, freePages, dropOldest } = this.#statements;
    const used = () => (pages.get().page_count - freePages.get().freelist_count) * PAGE_BYTES;
    const { room } = sharesOf(this.#limits);
    while (used() + bytes > room) if (dropOldest.run().changes === 0) return;
  }

  #expire(): void {
    try {
      const { changes } = this.#inTransaction(() => {
        const expired = this.#statements.expire.run(Date.now() - this.#limits.days * DAY_MS);
        this.#makeRoom(0);
        return expired;
      });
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
