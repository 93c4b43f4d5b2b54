import envPaths from "env-paths";

export function defaultCacheDir(): string {
  return process.env.HOWSURE_CACHE_DIR || envPaths("howsure", { suffix: "" }).cache;
}
