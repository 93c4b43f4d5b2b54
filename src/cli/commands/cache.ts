import { inputError } from "../../core/errors.js";
import { type Cache, isDamage, openCache, removeCache } from "../../models/cache/store.js";
import { alignedText } from "../../report/tables.js";
import { counted } from "../../util/format.js";
import { sum } from "../../util/lists.js";
import { plain, print, printJson, say } from "../terminal.js";

type CacheFlags = { clear?: boolean; olderThan?: number; cacheDir?: string; json?: boolean };

export async function run(flags: CacheFlags): Promise<void> {
  if (flags.olderThan !== undefined && !flags.clear)
    throw inputError("--older-than says what to remove, so it needs --clear.");
  const removed = flags.clear ? await clear(flags) : undefined;
  const cache = await openCache(flags.cacheDir);
  const { path, bytes, models } = cache.summary();
  const entries = sum(models.map((model) => model.entries));
  if (flags.json) return printJson({ path, bytes, entries, models, removed });
  if (removed !== undefined) print(`Removed ${counted(removed, "reply", "replies")}.`);
  print(`${path}: ${counted(entries, "reply", "replies")}, ${(bytes / 1e6).toFixed(1)} MB`);
  const lines = models.map(({ model, servedBy, entries, oldest, newest }) => [
    model,
    servedBy ?? "",
    String(entries),
    oldest.slice(0, 10),
    newest.slice(0, 10),
  ]);
  if (lines.length > 0)
    print(`\n${plain(alignedText([["model", "last served by", "replies", "oldest", "newest"], ...lines]))}`);
}

async function clear({ cacheDir, olderThan }: CacheFlags): Promise<number | undefined> {
  let cache: Cache | undefined;
  try {
    cache = await openCache(cacheDir);
    return cache.clear(olderThan);
  } catch (error) {
    if (!isDamage(error) || olderThan !== undefined) throw error;
  } finally {
    cache?.close();
  }
  removeCache(cacheDir);
  say("The cache was damaged, so its file was removed.");
  return undefined;
}
