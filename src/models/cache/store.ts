import { closeSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseSyncInstance as Database, StatementSyncInstance as Statement } from "@photostructure/sqlite";
import { advice, type HowsureError, inputError, messageOf, unavailable } from "../../core/errors.js";
import { sleep } from "../../util/async.js";
import { defaultCacheDir } from "./cache-dir.js";
import { Claims } from "./claims.js";
import { Journal } from "./journal.js";

const FORMAT_VERSION = 1;
const FILE_NAME = "replies.sqlite";
const NO_LOGPROBS = "no log-probabilities: ";

/** A checkpoint waits for the disk and holds up every call meanwhile, so they are four times rarer than by default. */
const SETTINGS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000;";

const TABLES = `
  CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, model TEXT NOT NULL, created INTEGER NOT NULL, reply TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS aliases (model TEXT PRIMARY KEY, served_by TEXT NOT NULL);
  PRAGMA user_version = ${FORMAT_VERSION};`;

export interface CacheSummary {
  path: string;
  bytes: number;
  models: { model: string; servedBy: string | null; entries: number; oldest: string; newest: string }[];
}

/** Replies in one SQLite file, by the hash of their request. Several processes can share it. */
export class Cache {
  readonly #database: Database;
  readonly #statements: Record<"get" | "set" | "getAlias" | "setAlias", Statement>;
  #claims?: Claims;

  constructor(
    database: Database,
    readonly path: string,
  ) {
    this.#database = database;
    this.#statements = {
      get: database.prepare("SELECT reply FROM replies WHERE key = ?"),
      set: database.prepare("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)"),
      getAlias: database.prepare("SELECT served_by FROM aliases WHERE model = ?"),
      setAlias: database.prepare("INSERT OR REPLACE INTO aliases VALUES (?, ?)"),
    };
  }

  /** @internal */
  get<T>(key: string): T | undefined {
    return this.#reading(() => {
      const row = this.#statements.get.get(key) as { reply: string } | undefined;
      return row && JSON.parse(row.reply);
    });
  }

  #reading<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      throw cacheError(this.path, error);
    }
  }

  /** @internal */
  set(key: string, model: string, reply: unknown): void {
    this.#statements.set.run(key, model, Date.now(), JSON.stringify(reply));
  }

  /** @internal The model that last answered to this name. */
  servedBy(model: string): string | undefined {
    return this.#reading(() => (this.#statements.getAlias.get(model) as { served_by: string } | undefined)?.served_by);
  }

  /** @internal */
  setServedBy(model: string, servedBy: string): void {
    this.#statements.setAlias.run(model, servedBy);
  }

  /** @internal Kept among the aliases, under a name that no model has, so that the file's format stays the same. */
  lacksLogprobs(model: string): boolean {
    return this.servedBy(NO_LOGPROBS + model) !== undefined;
  }

  /** @internal */
  setLacksLogprobs(model: string): void {
    this.setServedBy(NO_LOGPROBS + model, "");
  }

  /** @internal */
  journal<Batch extends { tag: string; created: number }>(): Journal<Batch> {
    return this.#reading(() => new Journal(this.#database));
  }

  /** @internal */
  claims(): Claims {
    this.#claims ??= new Claims(this.#database);
    return this.#claims;
  }

  summary(): CacheSummary {
    const date = (column: string) => `strftime('%Y-%m-%dT%H:%M:%SZ', ${column}(created) / 1000, 'unixepoch')`;
    const query = `SELECT model, served_by AS servedBy, count(*) AS entries, ${date("min")} AS oldest, ${date("max")} AS newest
      FROM replies LEFT JOIN aliases USING (model) GROUP BY model ORDER BY entries DESC`;
    const models = this.#reading(() => this.#database.prepare(query).all()) as CacheSummary["models"];
    const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    return { path: this.path, bytes: sizeOf(this.path) + sizeOf(`${this.path}-wal`), models };
  }

  /** Removes the replies older than this, by default all, and says how many. Their text leaves the file too. */
  clear(olderThanMs = 0): number {
    const { changes } = this.#database.prepare("DELETE FROM replies WHERE created <= ?").run(Date.now() - olderThanMs);
    this.#database.prepare("DELETE FROM aliases WHERE model LIKE ?").run(`${NO_LOGPROBS}%`);
    this.#database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);");
    return Number(changes);
  }

  close(): void {
    this.#claims?.close();
    this.#database.close();
  }
}

/** Opens the cache in this folder, by default the user's, and makes it if it isn't there. */
export async function openCache(folder = defaultCacheDir()): Promise<Cache> {
  // Its binaries come in the package itself, so the cache survives an install that omits optional dependencies.
  const { DatabaseSync } = await import("@photostructure/sqlite");
  const path = join(folder, FILE_NAME);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Made here, for its owner alone. SQLite gives its side files the same mode.
    if (!statSync(path, { throwIfNoEntry: false })) closeSync(openSync(path, "a", 0o600));
    const database = new DatabaseSync(path, { timeout: 30_000 });
    await setUp(database);
    return new Cache(database, path);
  } catch (error) {
    if (isDamage(error)) throw cacheError(path, error);
    throw inputError(
      `Can't open the cache ${path} (${messageOf(error)}). ${advice("Choose another folder.", "Choose another --cache-dir, or use --no-cache.")}`,
    );
  }
}

export function isDamage(error: unknown): boolean {
  return error instanceof SyntaxError || /malformed|not a database|corrupt/i.test(messageOf(error));
}

/** No row can work without the cache, so this stops the run. */
function cacheError(path: string, error: unknown): HowsureError {
  const fix = advice("Delete that file.", '"howsure cache --clear" removes it.');
  return unavailable(
    `Can't read the cache ${path} (${messageOf(error)}).${isDamage(error) ? ` It is damaged. ${fix}` : ""}`,
    error,
  );
}

/** Deletes the files of a cache that is too damaged to be cleared. */
export function removeCache(folder = defaultCacheDir()): void {
  for (const ending of ["", "-wal", "-shm"]) rmSync(join(folder, FILE_NAME + ending), { force: true });
}

async function setUp(database: Database): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      const { user_version: version } = database.prepare("PRAGMA user_version").get() as { user_version: number };
      if (version > FORMAT_VERSION) throw new Error("a newer howsure wrote it");
      database.exec(SETTINGS + (version === 0 ? TABLES : ""));
      return;
    } catch (error) {
      // Switching to WAL doesn't wait for another process that is doing the same.
      if (attempt === 100 || !/locked|busy/i.test(messageOf(error))) throw error;
      await sleep(50);
    }
  }
}
