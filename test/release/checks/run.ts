import { expect, test } from "vitest";
import { summarize } from "../../../src/index.js";
import { readRun, reportPage } from "../../../src/node.js";
import { frozen, pathIn, RELEASES } from "../frozen.js";

test.each(RELEASES)("the saved run of %s opens whole and reports the same figures", async (release) => {
  const run = await readRun(pathIn(release, "run.json"));
  expect(run).toEqual(frozen(release, "run.json"));
  const { finding, ...figures } = frozen(release, "summary.json");
  expect(summarize(run)).toMatchObject({ ...figures, finding: expect.stringContaining(finding) });
  expect(reportPage(run)).toContain("semantic-entropy");
});
