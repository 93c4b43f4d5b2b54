import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { DatabaseSyncInstance as Database, StatementSyncInstance as Statement } from "@photostructure/sqlite";
import { sleep } from "../../util/async.js";
import { isRunning } from "../../util/processes.js";
import { SharedWork } from "./shared-work.js";

/** Older versions know nothing of these and leave them alone, so the file's format keeps its number. */
const TABLES = `
  CREATE TABLE IF NOT EXISTS claims (key TEXT PRIMARY KEY, run TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS runs (run TEXT PRIMARY KEY, host TEXT NOT NULL, pid INTEGER NOT NULL, seen INTEGER NOT NULL);`;
const LISTED = "key IN (SELECT value FROM json_each(:keys))";

const HEARTBEAT_MS = 5000;
/** A run that has been silent for this long is taken for dead, even if there is no telling by its process. */
const SILENCE_MS = 45_000;
const LOOK_MS = 50;

/** The requests that runs on one cache are sending right now, so that a second run waits and doesn't pay again. */
export class Claims {
  readonly #run = randomUUID();
  readonly #takeFree: Statement;
  readonly #take: Statement;
  readonly #release: Statement;
  readonly #heartbeat: ReturnType<typeof setInterval>;
  readonly #done = new Set<string>();
  #releasing?: ReturnType<typeof setTimeout>;
  #look?: SharedWork<Set<string>>;
  #lookMs = 0;

  constructor(private readonly database: Database) {
    database.exec(TABLES);
    this.#takeFree = database.prepare("INSERT INTO claims SELECT value, ? FROM json_each(?)");
    this.#take = database.prepare(`INSERT OR REPLACE INTO claims SELECT value, :run FROM json_each(:keys)
      WHERE NOT EXISTS (SELECT 1 FROM claims WHERE ${LISTED} AND run != :run)`);
    this.#release = database.prepare(`DELETE FROM claims WHERE ${LISTED} AND run = :run`);
    this.#beat();
    this.#forgetDeadRuns();
    this.#heartbeat = setInterval(() => quietly(() => this.#beat()), HEARTBEAT_MS).unref();
  }

  /** Takes all of them or none, so that two runs never wait for each other. */
  take(keys: string[]): boolean {
    const listed = JSON.stringify(keys);
    try {
      // Nearly always no one has any, and this is much the quicker statement. It fails whole if one is taken.
      return this.#takeFree.run(this.#run, listed).changes > 0;
    } catch {
      const isTaken = this.#take.run({ keys: listed, run: this.#run }).changes > 0;
      if (isTaken) for (const key of keys) this.#done.delete(key);
      return isTaken;
    }
  }

  /** A moment later, so that one write serves many calls. */
  release(keys: string[]): void {
    for (const key of keys) this.#done.add(key);
    this.#releasing ??= setTimeout(() => {
      quietly(() => this.#release.run({ keys: JSON.stringify([...this.#done]), run: this.#run }));
      this.#done.clear();
      this.#releasing = undefined;
    }, LOOK_MS).unref();
  }

  /** Resolves when no other run has any of them. Thousands of rows may wait, so they share each look at the file. */
  async released(keys: string[], signal?: AbortSignal): Promise<void> {
    for (let isTaken = true; isTaken; ) {
      if (!this.#look || this.#look.isAbandoned) this.#look = new SharedWork((stop) => this.#takenByOthers(stop));
      const taken = await this.#look.wait(signal);
      isTaken = keys.some((key) => taken.has(key));
    }
  }

  close(): void {
    clearInterval(this.#heartbeat);
    clearTimeout(this.#releasing);
    quietly(() => this.database.prepare("DELETE FROM runs WHERE run = ?").run(this.#run));
  }

  async #takenByOthers(signal: AbortSignal): Promise<Set<string>> {
    await sleep(LOOK_MS + this.#lookMs, signal);
    this.#look = undefined;
    this.#forgetDeadRuns();
    const rows = this.database.prepare("SELECT key FROM claims WHERE run != ?").all(this.#run) as { key: string }[];
    // A provider's batch holds many keys for hours, and is looked at less often.
    this.#lookMs = rows.length / 5;
    return new Set(rows.map(({ key }) => key));
  }

  #beat(): void {
    this.database
      .prepare("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)")
      .run(this.#run, hostname(), process.pid, Date.now());
  }

  #forgetDeadRuns(): void {
    const others = this.database.prepare("SELECT * FROM runs WHERE run != ?").all(this.#run);
    for (const { run, host, pid, seen } of others as { run: string; host: string; pid: number; seen: number }[]) {
      if (seen < Date.now() - SILENCE_MS || (host === hostname() && !isRunning(pid)))
        this.database.prepare("DELETE FROM runs WHERE run = ?").run(run);
    }
    this.database.prepare("DELETE FROM claims WHERE run != ? AND run NOT IN (SELECT run FROM runs)").run(this.#run);
  }
}

/** A claim that can't be kept up or given back lapses by itself. */
function quietly(write: () => unknown): void {
  try {
    write();
  } catch {}
}
