import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseTrace, unpackSetup } from "../../../src/records/trace.js";
import { read, scratch } from "../../support/files.js";
import {
  at,
  label,
  loop,
  records,
  saved,
  score,
  scoreAndSample,
  TASK,
  ticketsFile,
  tuneFile,
} from "../../support/loop.js";
import { cli } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";
import { completion, leaning, promptOf } from "../../support/server.js";

scoreAndSample();

describe("sample", () => {
  test("it draws distinct rows, with an empty column for the label, and says how many a bound needs", () => {
    const rows = records(at("sample.csv"));
    expect([new Set(rows.map(({ id }) => id)).size, rows.every(({ expected }) => expected === "")]).toEqual([
      120,
      true,
    ]);
    expect(loop.drawn.stdout).toMatch(/Drew 120 of 400 rows.*bound of 10% needs at least 2\d labelled rows/s);
  });

  test("a larger draw starts with the smaller, and another seed gives other rows", async () => {
    const ids = async (...flags) => {
      await cli(["sample", at("scored.csv"), "-o", at("other.csv"), ...flags]);
      return records(at("other.csv")).map(({ id }) => id);
    };
    const first = records(at("sample.csv")).map(({ id }) => id);
    expect((await ids("-n", "1000")).slice(0, 120)).toEqual(first);
    expect(await ids("-n", "120", "--seed", "1")).not.toEqual(first);
  });
});

describe("labels are never lost", () => {
  const begun = () => {
    const rows = records(at("sample.csv")).slice(0, 80);
    // Sorted by a spreadsheet, with a column of the person's own.
    return saved([...label(rows.slice(0, 60)), ...rows.slice(60)].map((row) => ({ ...row, note: row.id })).reverse());
  };

  test("a sample grows, keeps its labels and notes, and gets back its deleted rows", async () => {
    const path = saved(records(begun()).filter((_, index) => index % 10 !== 5));
    const { stdout } = await cli(["sample", at("scored.csv"), "-n", "120", "-o", path]);
    const rows = records(path);
    expect(stdout).toMatch(/Drew 120 .* kept the labels of 54/);
    expect(rows.map(({ id }) => id)).toEqual(records(at("sample.csv")).map(({ id }) => id));
    expect(rows.filter(({ expected }) => expected).map(({ expected }) => expected)).toEqual(
      label(rows).flatMap((row, index) => (rows[index].expected ? row.expected : [])),
    );
    expect(rows.filter(({ note, id }) => note === id)).toHaveLength(72);
  });

  test("a smaller draw keeps them all", async () => {
    const path = begun();
    await cli(["sample", at("scored.csv"), "-n", "10", "-o", path]);
    expect(records(path).filter(({ expected }) => expected)).toHaveLength(60);
  });

  test.each([
    ["another draw", () => ["sample", at("scored.csv"), "-n", "120", "--seed", "1"]],
    ["score", () => ["score", ticketsFile(3), ...TASK, ...loop.server.flags]],
    ["tune", () => ["tune", saved(label(records(at("sample.csv")).slice(0, 5)))]],
  ])("%s refuses to write over them", async (_, args) => {
    const path = begun();
    const before = read(path);
    expect(await cli([...args(), "-o", path])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/holds labels/),
    });
    expect(read(path)).toBe(before);
  });

  test("score replaces its own output, whose labels came with the input", async () => {
    for (const text of ["One leans red by 0.9", "Two leans red by 0.9"])
      expect((await score(saved([{ text, expected: "red" }]), "again.csv", ...TASK)).status).toBe(0);
  });
});

test("a scored file that has lost its first rows can be sampled and tuned", async () => {
  await cli(["sample", saved(records(at("scored.csv")).slice(3)), "-n", "100", "-o", at("filtered.csv")]);
  expect(JSON.parse((await tuneFile(saved(label(records(at("filtered.csv")))))).stdout).rawThreshold).toBeCloseTo(0.95);
  const hopeless = await cli(["sample", saved(records(at("scored.csv")).slice(1, 4)), "-n", "3", "-o", at("none.csv")]);
  expect(hopeless).toMatchObject({ status: 2, stderr: expect.stringMatching(/howsure_trace/) });
});

test("long answers are labelled yes or no, in either column", async () => {
  const judge = await serve((body) =>
    completion(`1. ${promptOf(body).includes("false") ? "contradicted P1 5%" : "supported P1 95%"}`),
  );
  const rows = Array.from({ length: 60 }, (_, id) => ({
    question: `Mill ${id}?`,
    context: "The mill closed in 1931.",
    answer: `The mill has a ${id % 4 ? "fine" : "false"} wheel on its side.`,
  }));
  await cli(["score", saved(rows), "--claims", "-o", at("claims.csv"), ...judge.flags]);
  const { stdout } = await cli(["sample", at("claims.csv"), "-n", "60", "-o", at("claims-sample.csv")]);
  expect(stdout).toMatch(/"correct" with yes or no/);
  for (const column of ["correct", "expected"]) {
    const judged = records(at("claims-sample.csv")).map((row) => ({
      ...row,
      [column]: row.answer.includes("fine") ? "yes" : "no",
    }));
    expect(JSON.parse((await tuneFile(saved(judged))).stdout)).toMatchObject({
      coverage: 0.75,
      metrics: { accuracy: 0.75 },
    });
  }
});

test("a key in the address's path reaches no result, trace or cache", async () => {
  const [server, cache] = [await serve(leaning), scratch()];
  const flags = [...TASK, "-m", "test", "--base-url", server.url.replace("/v1", "/sesame/v1"), "--cache-dir", cache];
  const { stdout, stderr } = await cli(["score", ticketsFile(2), ...flags]);
  const setup = unpackSetup(parseTrace(JSON.parse(stdout.split("\n")[0]).howsure.trace));
  const stored = readdirSync(cache, { withFileTypes: true }).flatMap((one) =>
    one.isFile() ? read(join(cache, one.name)) : [],
  );
  expect([server.requests[0].url, setup.pins.model]).toEqual([
    "/sesame/v1/chat/completions",
    expect.stringMatching(/^test@http/),
  ]);
  expect(JSON.stringify([stdout, stderr, setup, stored])).not.toContain("sesame");
});
