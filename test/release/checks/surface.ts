import { join } from "node:path";
import { expect, test } from "vitest";
import * as aiSdk from "../../../src/ai-sdk.js";
import { createProgram } from "../../../src/cli/program.js";
import * as library from "../../../src/index.js";
import * as local from "../../../src/local.js";
import * as node from "../../../src/node.js";
import { ROOT, write } from "../../support/files.js";
import { start } from "../../support/programs.js";
import { frozen, RELEASES } from "../frozen.js";
import { surfaceOf } from "../scenarios.js";

test.each(RELEASES)("every export and flag of %s is still there", (release) => {
  const today = surfaceOf({ index: library, node, local, "ai-sdk": aiSdk }, createProgram());
  expect(frozen(release, "surface.json").filter((name) => !today.includes(name))).toEqual([]);
});

test("every type that a release exported is still there", async () => {
  // Two entry points may export the same name, so each gets a file.
  const programs = RELEASES.flatMap((release) =>
    Object.entries(frozen(release, "types.json")).map(([entry, names]) =>
      write(`${release}.mts`, `import type { ${names} } from ${JSON.stringify(join(ROOT, "dist", `${entry}.js`))};`),
    ),
  );
  const args = ["--noEmit", "--skipLibCheck", "--module", "nodenext", ...programs];
  expect(await start(join(ROOT, "node_modules/.bin/tsc"), args).done).toMatchObject({ status: 0, stdout: "" });
});
