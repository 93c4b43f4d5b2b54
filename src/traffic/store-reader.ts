import { HowsureError, inputError, messageOf } from "../core/errors.js";
import { factOf } from "./inbox-queue.js";
import { parseRecorded, type Recorded } from "./recorded.js";
import { type Database, hasTable, openForReading } from "./store-file.js";

/** What a store shows of an exchange without reading it. `seq` counts up, and is never used twice. */
export interface Listed extends Pick<Recorded, "id" | "time" | "kind"> {
  seq: number;
  replyId: string | null;
}

export interface StoreReader {
  /** What it held when this was first read, oldest first. */
  listed: Listed[];
  /** Up to this `seq`, the limit on its size has left only those of the inbox, which are no fair sample. */
  thinned: number;
  database: Database;
  /** Undefined if it has been deleted since. */
  read(one: Listed): Recorded | undefined;
}

/** Reads a store, which may be written meanwhile. No lock is held between two reads. */
export async function readingStore<T>(path: string, work: (store: StoreReader) => T | Promise<T>): Promise<T> {
  const unreadable = (error: unknown) =>
    error instanceof HowsureError ? error : inputError(`Can't read the store ${path}: ${messageOf(error)}.`);
  const reading = <R>(read: () => R): R => {
    try {
      return read();
    } catch (error) {
      throw unreadable(error);
    }
  };
  const database = await openForReading(path).catch((error) => Promise.reject(unreadable(error)));
  try {
    const list = "SELECT seq, time, id, reply_id AS replyId, kind FROM exchanges ORDER BY seq";
    let listed: Listed[] | undefined;
    const hasFacts = reading(() => hasTable(database, "facts"));
    const get = reading(() => database.prepare("SELECT record FROM exchanges WHERE seq = ?"));
    const read = ({ seq, id }: Listed) => {
      const row = reading(() => get.get(seq));
      return row && parseRecorded(row.record, `The exchange ${id} in ${path}`);
    };
    return await work({
      get listed() {
        listed ??= reading(() => database.prepare(list).all());
        return listed as Listed[];
      },
      thinned: hasFacts ? (factOf(database, "thinned") ?? 0) : 0,
      database,
      read,
    });
  } finally {
    database.close();
  }
}
