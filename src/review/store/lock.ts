import { rmSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { inputError, messageOf } from "../../core/errors.js";

/**
 * Keeps a second process off a file, and returns the way to let go. Node.js has no file locks, so this borrows SQLite's,
 * which the system releases the moment that a process dies.
 */
export function takeLock(path: string): () => void {
  const lock = new DatabaseSync(`${path}.lock`);
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (!/locked/.test(messageOf(error))) throw error;
    throw inputError(`The review in ${path} is already open in another command. Use its page, or stop it first.`);
  }
  return () => {
    lock.close();
    rmSync(`${path}.lock`, { force: true });
  };
}
