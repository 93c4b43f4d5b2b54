import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createProgram } from "../../../src/cli/program.js";
import * as library from "../../../src/index.js";
import { readProfile } from "../../../src/node.js";
import { parseLines, read, scratch } from "../../support/files.js";
import { copyOf, frozen, LATER_RELEASES, pathIn, rowsIn } from "../frozen.js";
import { printedBy } from "../scenes/command.js";
import { modelsOf } from "../scenes/models.js";
import { decisionsOf } from "../scenes/profiles.js";

const run = (...args) => printedBy(createProgram, ...args);

/** A scored line holds its result in `howsure`. A sampled one has a table's columns. */
function scoreOf({ id, howsure, howsure_answer = howsure.answer, howsure_confidence = howsure.confidence }) {
  return [
    id,
    typeof howsure_answer === "string" ? howsure_answer : JSON.stringify(howsure_answer),
    howsure_confidence,
  ].join();
}

/** What a file says of each row, apart from its trace. */
function scoresIn(path) {
  const rows = path.endsWith(".jsonl") ? parseLines(read(path)).map(scoreOf) : read(path).match(/^\d+,.*?(?=,t\d:)/gm);
  return rows.toSorted();
}

const LOOPS = LATER_RELEASES.flatMap((release) => readdirSync(pathIn(release, "files")).map((name) => [name, release]));

describe.each(LOOPS)("the files %s of %s", (name, release) => {
  const format = name.split("-")[1];
  const path = (file) => pathIn(release, "files", name, file);
  const { kind, metrics, audit, decisions } = frozen(release, "files", name, "outcome.json");
  const decide = async (file) => decisionsOf(library, kind, modelsOf(library, "plain"), await readProfile(file));

  test("a sample of every scored row keeps its answer and confidence", async () => {
    const [scored, drawn] = [path(`scored.${format}`), join(scratch(), `drawn.${format}`)];
    await run("sample", scored, "-n", "24", "-o", drawn);
    expect(scoresIn(drawn)).toHaveLength(24);
    expect(scoresIn(drawn)).toEqual(scoresIn(scored));
  });

  test("the labelled sample grows, and keeps its labels", async () => {
    const sample = copyOf(path(`sample.${format}`));
    const labelsIn = () => rowsIn(sample).map(({ id, expected, correct }) => [id, correct ?? expected]);
    const had = labelsIn();
    await run("sample", path(`scored.${format}`), "-n", "24", "-o", sample);
    expect([had.length, labelsIn().length]).toEqual([20, 24]);
    expect(labelsIn()).toEqual(expect.arrayContaining(had));
  });

  test("tune certifies the same threshold on the labelled sample, for the same model", async () => {
    const saved = join(scratch(), "profile.json");
    const { guarantee } = frozen(release, "files", name, "profile.json");
    const tuned = await run("tune", path(`sample.${format}`), "--max-error", "30%", "-o", saved);
    expect(tuned).toMatchObject({ metrics, profile: { guarantee } });
    expect(await decide(saved)).toEqual(decisions);
  });

  test("the profile that was made of it still certifies", async () => {
    expect(decisions.every(({ certified }) => certified)).toBe(true);
    expect(await decide(path("profile.json"))).toEqual(decisions);
  });

  test("audit gives the same verdict", async () => {
    expect(await run("audit", path(`checked.${format}`), "--profile", path("profile.json"))).toMatchObject(audit);
  });
});
