// The SQLite file of a store. Node.js's modules and SQLite are reached so that a bundle of the middleware holds neither.

import type { DatabaseSyncInstance as Database } from "@photostructure/sqlite";
import { inputError, messageOf } from "../core/errors.js";
import { sleep } from "../util/async.js";
import { DATABASE_SIGNATURE, isOpenDatabase } from "../util/databases.js";
import { INBOX_TABLES } from "./inbox-queue.js";
import { type StoreLimits, setLimits } from "./store-limits.js";

export type { Database };

const SQLITE: string = "@photostructure/sqlite";
/** Version 1 has only the table of exchanges. It gains the others when it is opened for writing. */
const FORMAT_VERSION = 2;
/** "hsur", which tells a store from any other database. */
const APPLICATION_ID = 0x68737572;

const TABLES = `
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS exchanges (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, id TEXT NOT NULL, reply_id TEXT, kind TEXT NOT NULL,
    record TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS limits (id INTEGER PRIMARY KEY CHECK (id = 1), days REAL NOT NULL, megabytes REAL NOT NULL);
  ${INBOX_TABLES}
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};
  COMMIT;`;

/** With these, a killed process loses nothing that it committed, and what is deleted leaves the file. */
const SETTINGS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;";

const ignore = () => undefined;
const files = () => process.getBuiltinModule("node:fs");

async function connect(path: string, options: { readOnly?: boolean; timeout: number }): Promise<Database> {
  const sqlite: typeof import("@photostructure/sqlite") = await import(
    /* webpackIgnore: true */ /* @vite-ignore */ SQLITE
  );
  return new sqlite.DatabaseSync(path, options);
}

/** It changes when the file is deleted or replaced. */
export function fileIdentity(path: string): number | undefined {
  return files().statSync(path, { throwIfNoEntry: false })?.ino;
}

export function isBusy(error: unknown): boolean {
  return /locked|busy/i.test(messageOf(error));
}

/** Whether it holds nothing yet. Any other program's file is refused, and left as it is. */
function isEmpty(database: Database, path: string): boolean {
  const notOurs = () => inputError(`${path} is not a store of recorded exchanges.`);
  const facts =
    "SELECT *, (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_application_id, pragma_user_version";
  let found: Record<string, number>;
  try {
    found = database.prepare(facts).get();
  } catch (error) {
    throw /not a database/.test(messageOf(error)) ? notOurs() : error;
  }
  if (found.tables === 0) return true;
  if (found.application_id !== APPLICATION_ID) throw notOurs();
  if (Number(found.user_version) > FORMAT_VERSION) throw inputError(`${path} was written by a newer howsure.`);
  return false;
}

/** Makes the store if it isn't there, and gives it the limits that are named. A write never waits for a lock, since that would hold up every reply. */
export async function openForWriting(given: string, limits: Partial<StoreLimits>): Promise<Database> {
  const { chmodSync, closeSync, existsSync, openSync, realpathSync, statSync } = files();
  // A write past the limit on a file's size must only fail. Some packages end the process then, unless another listens too.
  if (!process.listeners("SIGXFSZ").includes(ignore)) process.on("SIGXFSZ", ignore);
  // Made here, for its owner alone. SQLite gives its side files the same mode.
  if (!existsSync(given)) closeSync(openSync(given, "a", 0o600));
  const path = realpathSync(given);
  if (!statSync(path).isFile()) throw inputError(`${given} is not a file.`);
  const database = await connect(path, { timeout: 0 });
  for (let attempt = 0; ; attempt++) {
    try {
      const isNew = isEmpty(database, given);
      for (const file of [path, `${path}-wal`, `${path}-shm`]) if (existsSync(file)) chmodSync(file, 0o600);
      database.exec(`${isNew ? "PRAGMA auto_vacuum = INCREMENTAL;" : ""} ${SETTINGS} ${TABLES}`);
      setLimits(database, limits);
      return database;
    } catch (error) {
      if (database.isTransaction) database.exec("ROLLBACK");
      if (attempt < 100 && isBusy(error)) await sleep(50);
      else {
        database.close();
        throw error;
      }
    }
  }
}

export async function openForReading(path: string): Promise<Database> {
  const database = await connect(path, { readOnly: true, timeout: 30_000 });
  try {
    if (isEmpty(database, path)) throw inputError(`${path} holds no exchanges yet.`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** A store of the release abc4c72 lacks the newer tables until it is written to. */
export function hasTable(database: Database, name: string): boolean {
  return database.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?").get(name) !== undefined;
}

export function isStoreFile(path: string): boolean {
  const { closeSync, openSync, readSync, statSync } = files();
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  if (isOpenDatabase(path)) return true;
  const [start, descriptor] = [Buffer.alloc(DATABASE_SIGNATURE.length), openSync(path, "r")];
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.toString("latin1") === DATABASE_SIGNATURE;
}
