import { expect, test } from "vitest";
import { summarize } from "../../../src/index.js";
import { readRun, reportPage } from "../../../src/node.js";
import { frozen, pathIn, RELEASES } from "../frozen.js";

test.each(RELEASES)("the saved run of %s opens whole and reports the same figures", async (release) => {
  const run = await readRun(pathIn(release, "run.json"));
  expect(run).toEqual(frozen(release, "run.json"));
  const { rows, failedRows, methods, finding } = frozen(release, "summary.json");
  expect(summarize(run)).toMatchObject({ rows, failedRows, methods });
  expect(finding).toMatch(/no clear difference/);
  expect(summarize(run).finding).toMatch(/^single ranks first.*no clear difference/);
  expect(reportPage(run)).toContain("semantic-entropy");
});
