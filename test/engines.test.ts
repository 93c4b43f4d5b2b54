import { readFileSync } from "node:fs";
import { satisfies } from "semver";
import { expect, test } from "vitest";

test("every Node.js that the package allows is one that all its dependencies allow", () => {
  const { engines } = JSON.parse(readFileSync("package.json", "utf8"));
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const versions = [18, 20, 21, 22, 23, 24, 26].flatMap((major) =>
    Array.from({ length: 25 }, (_, minor) => `${major}.${minor}.0`),
  );
  const allowed = versions.filter((version) => satisfies(version, engines.node));
  const stricter = Object.entries(packages).filter(
    ([, { dev, engines: its }]) => !dev && its?.node && !allowed.every((version) => satisfies(version, its.node)),
  );
  expect([allowed[0], stricter.map(([name]) => name)]).toEqual(["20.19.0", []]);
});
