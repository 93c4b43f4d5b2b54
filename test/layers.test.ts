import { readdirSync } from "node:fs";
import { dirname, join, normalize, sep } from "node:path";
import { expect, test } from "vitest";
import { ROOT, read } from "./support/files.js";

const SOURCE = join(ROOT, "src");
const folders = [...read(join(ROOT, "docs/architecture.md")).matchAll(/^\| `([a-z]+)` \|/gm)].map(([, name]) => name);

test("the architecture page lists every folder", () => {
  const all = readdirSync(SOURCE).filter((name) => !name.endsWith(".ts"));
  expect(folders.toSorted()).toEqual(all.toSorted());
});

test("a folder imports only from those above it on that page", () => {
  const placeOf = (path) => folders.indexOf(normalize(path).split(sep)[0]);
  const files = readdirSync(SOURCE, { recursive: true }).filter((path) => /\.tsx?$/.test(path) && placeOf(path) >= 0);
  const upward = files.flatMap((path) =>
    [...read(join(SOURCE, path)).matchAll(/"(\.\.\/[^"]+)\.js"/g)]
      .filter(([, target]) => placeOf(join(dirname(path), target)) > placeOf(path))
      .map(([, target]) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});
