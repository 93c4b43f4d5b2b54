import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SHARED = process.env.HOWSURE_TEST_DATA ?? join(ROOT, "..", "shared");
export const hasShared = existsSync(SHARED);
export const shared = (path) => join(SHARED, path);
export const fixture = (name) => join(ROOT, "test", "fixtures", name);

export const read = (path) => readFileSync(path, "utf8");
export const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

let parent;

export function scratch() {
  if (!parent) {
    parent = mkdtempSync(join(tmpdir(), "howsure-test-"));
    process.once("exit", () => rmSync(parent, { recursive: true, force: true }));
  }
  return mkdtempSync(join(parent, "case-"));
}

export function write(name, content, folder = scratch()) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
