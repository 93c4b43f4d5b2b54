/**
 * Whether SQLite has this file open, here or elsewhere, which its side file shows. Such a file must not be opened as a
 * plain one: closing that drops every lock that this process holds on it, and what it writes next can then be lost.
 */
export function isOpenDatabase(path: string): boolean {
  const { existsSync, realpathSync, statSync } = process.getBuiltinModule("node:fs");
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  return existsSync(`${realpathSync(path).replace(/-(?:wal|shm)$/, "")}-shm`);
}

/** What every SQLite file starts with. */
export const DATABASE_SIGNATURE = "SQLite format 3\0";
