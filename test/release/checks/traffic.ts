import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createProgram } from "../../../src/cli/program.js";
import { ROOT, read, scratch, write } from "../../support/files.js";
import { startServer } from "../../support/server.js";
import { copyOf, frozen, pathIn, rowsIn } from "../frozen.js";
import { printedBy } from "../scenes/command.js";
import { BASE_URL, providerReply } from "../scenes/models.js";
import { outcomeOf } from "../scenes/outcome.js";
import { PNG } from "../scenes/questions.js";
import { LATER_REQUESTS, served } from "../scenes/service.js";

const run = (...args) => printedBy(createProgram, ...args);

async function startProvider() {
  const provider = await startServer((body, { request }) => ({ json: providerReply(request.url, body) }));
  onTestFinished(() => provider.close());
  return provider;
}

describe("the traffic that abc4c72 recorded", () => {
  const path = (file) => pathIn("abc4c72", "traffic", file);
  const { kinds, names, tunes, decisions, audit, exchanges } = frozen("abc4c72", "traffic", "outcome.json");
  const byId = (rows) => Object.fromEntries(rows.map((row) => [row.id, row]));
  async function drawAll(store) {
    const all = join(scratch(), "all.csv");
    return { printed: await run("sample", store, "-n", "200", "-o", all), rows: rowsIn(all) };
  }

  test("the store gives every exchange, of the same kind and with the same score", async () => {
    const { printed, rows } = await drawAll(copyOf(path("traffic.db")));
    expect(printed).toMatchObject({ rows: exchanges.length, kinds });
    expect(byId(rows)).toMatchObject(byId(exchanges));
  });

  test("a labelled sample grows, and keeps its labels", async () => {
    const sample = copyOf(path("colours.csv"));
    const labelsIn = () => rowsIn(sample).map(({ id, expected }) => [id, expected]);
    const had = labelsIn();
    await run("sample", copyOf(path("traffic.db")), "--kind", names.colours, "-n", "30", "-o", sample);
    expect([labelsIn().length, labelsIn().slice(0, 20)]).toEqual([30, had]);
  });

  describe.each([
    ["a sample", (sample) => [path(sample)]],
    ["the store and a sample's labels", (sample) => [copyOf(path("traffic.db")), "--join", path(sample)]],
  ])("from %s", (_, sourceOf) => {
    test.each(Object.entries(tunes))("tune certifies the same threshold for %s", async (name, [sample, kind]) => {
      const { guarantee, pins } = frozen("abc4c72", "traffic", `profile-${name}.json`);
      const flags = ["--kind", kind, "--max-error", "30%", "-o", join(scratch(), "profile.json")];
      const { profile } = await run("tune", ...sourceOf(sample), ...flags);
      expect(guarantee.rawThreshold).not.toBeNull();
      expect(profile).toMatchObject({ guarantee, pins: { model: pins.model } });
    });

    test.each([
      ["image", "image.csv", names.image, PNG],
      ["result of a tool", "tools.csv", `${names.tools}:words`, '"role":"tool"'],
    ])("a replay sends a new model the %s", async (_, sample, kind, sent) => {
      const { flags, requests } = await startProvider();
      const saved = join(scratch(), "profile.json");
      await run("tune", ...sourceOf(sample), "--kind", kind, ...flags, "--no-cache", "-o", saved);
      expect(requests.map(({ raw }) => raw)).toContainEqual(expect.stringContaining(sent));
    });
  });

  test("audit gives the same verdict on tool calls", async () => {
    expect(await run("audit", path("checked.csv"), "--profile", path("profile-calls.json"))).toMatchObject(audit);
  });

  test("the proxy decides alike by the profiles, and goes on recording in the store", async () => {
    const [{ url }, store] = [await startProvider(), copyOf(path("traffic.db"))];
    // A profile holds its model's address, and a test can't count on getting that port.
    const moved = (name) => write(name, read(path(name)).replaceAll(BASE_URL, url));
    const profiles = Object.keys(tunes).flatMap((name) => ["--profile", moved(`profile-${name}.json`)]);
    const flags = ["--model", "plain", "--base-url", url, ...profiles, "--record", store, "--record-days", "36500"];
    expect(decisions.every(({ certified }) => certified)).toBe(true);
    expect((await served(ROOT, flags, LATER_REQUESTS)).map(outcomeOf)).toEqual(decisions);
    const { rows } = await drawAll(store);
    expect(rows).toHaveLength(exchanges.length + LATER_REQUESTS.length);
    expect(byId(rows)).toMatchObject(byId(exchanges));
  });
});
