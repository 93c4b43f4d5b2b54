import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { createProgram } from "../../../src/cli/program.js";
import * as library from "../../../src/index.js";
import * as local from "../../../src/local.js";
import { scratch } from "../../support/files.js";
import { copyOf, frozen, pathIn, rowsIn } from "../frozen.js";
import { printedBy } from "../scenes/command.js";
import { lots } from "../scenes/questions.js";
import { EMBEDDER, ticketsFile, VERSION_2, version2Decisions } from "../scenes/version-2.js";

const run = (...args) => printedBy(createProgram, ...args);

afterAll(() => local.useEmbedder(undefined));

test.each(Object.keys(VERSION_2))("the profile with %s of abc4c72 still certifies", async (name) => {
  const { profile, decisions } = frozen("abc4c72", "version-2", `${name}.json`);
  expect([profile.version, decisions.every(({ certified }) => certified)]).toEqual([2, true]);
  expect(await version2Decisions({ library, local }, name, profile)).toEqual(decisions);
});

describe("the files that abc4c72 scored by similar rows", () => {
  const path = (file) => pathIn("abc4c72", "similar", file);
  const scoresIn = (file) => rowsIn(file).map((row) => [row.id, row.howsure_confidence, row.howsure_decision]);
  async function decide(profile) {
    const decided = join(scratch(), "decided.csv");
    const columns = ["--answer-column", "answer", "--confidence-column", "confidence"];
    await run("score", ticketsFile(lots(14, 1201)), ...columns, "--profile", profile, "-o", decided);
    return scoresIn(decided);
  }
  beforeEach(() => local.useEmbedder(EMBEDDER));

  test("the profile gives the same scores", async () => {
    expect(await decide(path("profile.json"))).toEqual(scoresIn(path("decided.csv")));
  });

  test("tune certifies the same threshold, with the centres that the sample carries", async () => {
    const saved = join(scratch(), "profile.json");
    const { guarantee, similar } = frozen("abc4c72", "similar", "profile.json");
    const { profile } = await run("tune", path("sample.csv"), "--max-error", "30%", "-o", saved);
    expect(guarantee.rawThreshold).not.toBeNull();
    expect(profile).toMatchObject({ guarantee, similar });
    expect(await decide(saved)).toEqual(scoresIn(path("decided.csv")));
  });

  test("the labelled sample grows, and keeps its labels", async () => {
    const sample = copyOf(path("sample.csv"));
    const labelsIn = () => rowsIn(sample).map(({ id, expected }) => [id, expected]);
    const had = labelsIn();
    await run("sample", path("scored.csv"), "-n", "50", "-o", sample);
    expect([labelsIn().length, labelsIn().slice(0, 40)]).toEqual([50, had]);
  });
});
