import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as aiSdk from "../src/ai-sdk.js";
import { createProgram } from "../src/cli/program.js";
import * as library from "../src/index.js";
import * as local from "../src/local.js";
import * as node from "../src/node.js";
import { anthropic, decisionsOf, MODELS, requestsOf, surfaceOf } from "./release/scenarios.js";
import { fixture, ROOT, read, scratch, write } from "./support/files.js";
import { start } from "./support/programs.js";

const RELEASE = fixture("3cd1d83");
const frozen = (name) => JSON.parse(read(join(RELEASE, name)));
const PROFILES = readdirSync(RELEASE).filter((name) => name.startsWith("profile-"));
const modelOf = (name, sent) => MODELS[/(\w+)\.json$/.exec(name)[1]](library, sent);

test("every export and flag is still there", () => {
  const today = surfaceOf({ index: library, node, local, "ai-sdk": aiSdk }, createProgram());
  expect(frozen("surface.json").filter((name) => !today.includes(name))).toEqual([]);
});

test("every exported type is still there", async () => {
  const imports = Object.entries(frozen("types.json")).map(
    ([entry, names]) => `import type { ${names} } from ${JSON.stringify(join(ROOT, "dist", `${entry}.js`))};`,
  );
  const args = ["--noEmit", "--skipLibCheck", "--module", "nodenext", write("types.mts", imports.join("\n"))];
  expect(await start(join(ROOT, "node_modules/.bin/tsc"), args).done).toMatchObject({ status: 0, stdout: "" });
});

// Without log-probabilities, auto now asks for a stated confidence. Profiles keep the votes that they were tuned on.
// The scripted "letters" model gives none with its JSON replies.
// On free text, auto keeps the greedy answer of a model that continues a started reply.
// There it also leaves a choice's last rotations unread once one leads clearly.
// And where a synonym hides the question from the script, its unreadable replies are now asked for again.
const isChanged = (name) =>
  /^(plain \/ .*|letters \/ json|embedded \/ (text|every part)) \/ auto$|number \/ synonym$/.test(name);
// Where auto reads no letters, its first request also asks for log-probabilities, to find out whether there are any.
const hasTrial = (name) => /^letters \/ (number|30 labels) \/ auto$/.test(name);

test("each method sends the same requests, byte for byte, and gives the same result", async () => {
  const comparable = (all) =>
    Object.entries(all).flatMap(([name, line]) =>
      isChanged(name) ? [] : `${name}: ${line.slice(hasTrial(name) ? 17 : 0)}`,
    );
  expect(comparable(await requestsOf(library, (name) => !isChanged(name)))).toEqual(
    comparable(frozen("requests.json")),
  );
});

test.each(PROFILES)("%s still certifies", async (name) => {
  const { profile, decisions } = frozen(name);
  expect(decisions.map(({ certified }) => certified)).toEqual([true, true, true]);
  expect(await decisionsOf(library, modelOf(name), profile)).toEqual(decisions);
});

test.each(PROFILES)("the cache answers the questions of %s with no call", async (name) => {
  const [{ profile, decisions }, folder, sent] = [frozen(name), scratch(), []];
  copyFileSync(join(RELEASE, "replies.sqlite"), join(folder, "replies.sqlite"));
  const cache = await node.openCache(folder);
  expect(await decisionsOf(library, node.withCache(modelOf(name, sent), cache), profile)).toEqual(decisions);
  expect(sent).toEqual([]);
  cache.close();
});

test.each(Object.entries(frozen("anthropic/profiles.json")))(
  "a %s profile and a cache from Anthropic's compatible layer hold through Messages",
  async (_, { profile, decisions }) => {
    const [folder, sent] = [scratch(), []];
    copyFileSync(join(RELEASE, "anthropic/replies.sqlite"), join(folder, "replies.sqlite"));
    const [model, cache] = [await anthropic(node, sent), await node.openCache(folder)];
    expect([model.id, decisions.map(({ certified }) => certified)]).toEqual([profile.pins.model, [true, true, true]]);
    expect([await decisionsOf(library, node.withCache(model, cache), profile), sent]).toEqual([decisions, []]);
    expect([await decisionsOf(library, model, profile), new Set(sent)]).toEqual([decisions, new Set(["/v1/messages"])]);
    cache.close();
  },
);

test("the saved run opens whole and reports the same figures", async () => {
  const run = await node.readRun(join(RELEASE, "run.json"));
  expect(run).toEqual(frozen("run.json"));
  const { finding, ...figures } = frozen("summary.json");
  expect(library.summarize(run)).toMatchObject({ ...figures, finding: expect.stringContaining(finding) });
  expect(node.reportPage(run)).toContain("semantic-entropy");
});
