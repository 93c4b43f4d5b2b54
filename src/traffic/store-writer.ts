import type { Profile } from "../profiles/format.js";
import { sleep } from "../util/async.js";
import { sum } from "../util/lists.js";
import { inTransaction } from "./inbox-queue.js";
import { type Recorded, recordedText } from "./recorded.js";
import { dropOlderThan, dropOldest } from "./retention.js";
import { noteProfile } from "./served-profiles.js";
import { type Database, isBusy, openForWriting } from "./store-file.js";
import { DAY_MS, LIMITS_QUERY, PAGE_BYTES, type StoreLimits, sharesOf, storedLimits } from "./store-limits.js";

const EXPIRE_EVERY_MS = 60_000;
/** While another process has the lock, exchanges wait in memory, up to these limits. */
const WAITING = { exchanges: 2000, pauseMs: 20, tries: 1500 };

type Row = [time: number, id: string, replyId: string | null, kind: string, record: string];

export interface Listener {
  /** Exchanges were lost after `add` had returned. */
  onLoss(error: unknown): void;
  /** The limits have deleted this many exchanges that were waiting for a person. */
  onUnread(count: number): void;
}

/** Adds exchanges to a store. Several processes can share one, and others can read it meanwhile. */
export class StoreWriter {
  readonly #statements;
  /** The store's limits when it last looked. Another process may change them. */
  #limits: StoreLimits;
  readonly #timer: NodeJS.Timeout;
  readonly #profiles = new Map<string, Profile>();
  #waiting: Row[] = [];
  #nextTry?: Promise<void>;
  #tries = 0;

  static async open(path: string, limits: Partial<StoreLimits>, listener: Listener): Promise<StoreWriter> {
    return new StoreWriter(await openForWriting(path, limits), listener);
  }

  private constructor(
    private readonly database: Database,
    private readonly listener: Listener,
  ) {
    this.#limits = storedLimits(database);
    const { log } = sharesOf(this.#limits);
    database.exec(`PRAGMA wal_autocheckpoint = ${Math.ceil(log / PAGE_BYTES)}; PRAGMA journal_size_limit = ${log};`);
    this.#statements = {
      add: database.prepare("INSERT INTO exchanges (time, id, reply_id, kind, record) VALUES (?, ?, ?, ?, ?)"),
      pages: database.prepare("PRAGMA page_count"),
      freePages: database.prepare("PRAGMA freelist_count"),
      limits: database.prepare(LIMITS_QUERY),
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
        const unread = this.#makeRoom(sum(rows.map((row) => Buffer.byteLength(row[4]))) + PAGE_BYTES);
        for (const row of rows) this.#statements.add.run(...row);
        return unread;
      });
      this.#tries = 0;
    } catch (error) {
      if (!isBusy(error) || ++this.#tries % WAITING.tries === 0) throw error;
      this.#waiting = rows;
      this.#nextTry = sleep(WAITING.pauseMs).then(() => this.#flush());
      this.#nextTry.catch(this.listener.onLoss);
    }
  }

  /** Notes the profiles that this process serves, for the inbox to audit. */
  note(profiles: { name: string; profile: Profile }[]): void {
    const more = profiles.filter(({ name }) => !this.#profiles.has(name));
    for (const { name, profile } of more) this.#profiles.set(name, profile);
    if (more.length > 0) this.#expire();
  }

  /** `work` gives how many exchanges it deleted while they waited for a person. That is told once it is sure. */
  #inTransaction(work: () => number): void {
    const unread = inTransaction(this.database, () => {
      this.#limits = this.#statements.limits.get();
      return work();
    });
    if (unread > 0) this.listener.onUnread(unread);
  }

  #makeRoom(bytes: number): number {
    const { pages, freePages } = this.#statements;
    const used = () => (pages.get().page_count - freePages.get().freelist_count) * PAGE_BYTES;
    const { room } = sharesOf(this.#limits);
    let unread = 0;
    while (used() + bytes > room) {
      const dropped = dropOldest(this.database);
      if (dropped === undefined) break;
      unread += dropped;
    }
    return unread;
  }

  #expire(): void {
    const changes = () => this.database.prepare("SELECT total_changes() AS count").get().count;
    try {
      let before = 0;
      this.#inTransaction(() => {
        for (const [name, profile] of this.#profiles) noteProfile(this.database, name, profile);
        before = changes();
        return dropOlderThan(this.database, Date.now() - this.#limits.days * DAY_MS) + this.#makeRoom(0);
      });
      // The log still holds the text of what was deleted.
      if (changes() > before || this.#statements.freePages.get().freelist_count > 0)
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
