import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRater } from "../../src/rater/rater.js";
import { otherSetting } from "../../src/steps/kept-settings.js";
import { fixture, scratch, write } from "../support/files.js";
import { byLeaning, scripted } from "../support/models.js";
import { serve } from "../support/serve-for-test.js";
import { leaning } from "../support/server.js";
import { howsure } from "../support/shop.js";

const named = (id) => scripted(byLeaning, { id });
const SCORED = {
  model: named("first"),
  panel: [named("second")],
  choices: ["red", { label: "blue", description: "Cold" }],
  instruction: "Which colour?",
  system: "Be brief.",
  context: "A passage.",
  examples: [{ question: "Blood", answer: "red" }],
  method: { name: "cape", n: 2, temperature: 0.5 },
};
const setup = (await createRater(SCORED).rate({ question: "It leans red by 0.9" })).setup;

test("the settings that rows were scored with are the same, together, alone, or spelled otherwise", () => {
  const alone = Object.entries(SCORED).map(([name, value]) => ({ [name]: value }));
  const respelled = [
    { n: 2 },
    { type: "choice" },
    { system: "Be {{manner}}." },
    { examples: [{ question: "Blood", answer: "RED" }] },
  ];
  for (const given of [SCORED, {}, { threshold: 0.5, seed: 3 }, ...alone, ...respelled])
    expect(otherSetting(given, setup), JSON.stringify(given)).toBeUndefined();
});

test.each([
  ["model", { model: named("third") }],
  ["panel", { panel: [named("third")] }],
  ["choices", { choices: ["red", "blue"] }],
  ["type", { multiple: true }],
  ["instruction", { instruction: "Which hue?" }],
  ["system", { system: "Be long." }],
  ["context", { context: "Another passage." }],
  ["examples", { examples: [{ question: "Blood", answer: "blue" }] }],
  ["method", { n: 3 }],
  ["method", { method: "single" }],
  ["method", { template: "Say: {question}" }],
])("another %s is told apart", (name, given) => {
  expect(otherSetting(given, setup)).toBe(name);
});

test("tune goes by what a file of labels or a context holds, and not by its name", async () => {
  const server = await serve(leaning);
  const lines = Array.from({ length: 6 }, (_, row) => `Row ${row} leans red by 0.9,red`);
  const [file, scored] = [write("rows.csv", ["text,expected", ...lines].join("\n")), join(scratch(), "scored.csv")];
  const flags = (context) => [
    "--labels",
    "red,blue",
    "--context",
    context,
    "-m",
    "test",
    "--base-url",
    server.url,
    "--no-cache",
  ];
  const context = write("context.txt", "A passage.");
  await howsure("score", file, flags(context), "-n", "2", "-o", scored);
  server.requests.length = 0;
  await howsure("tune", scored, flags(write("moved.txt", "A passage.")));
  expect(server.requests).toEqual([]);

  writeFileSync(context, "Another passage.");
  const { stderr, json } = await howsure("tune", scored, flags(context), "--json");
  expect(stderr).toContain("asked again");
  expect([server.requests.length, json.profile.method.n]).toEqual([12, 2]);
  await expect(howsure("tune", scored, "-m", "other", "--base-url", server.url)).rejects.toThrow("Give it again");
});

test.each(["d7b3fcd", "abc4c72"])(
  "a sample of %s is tuned with no call when its flags are repeated",
  async (release) => {
    const sample = fixture(`${release}/files/labels-csv/sample.csv`);
    const { profile } = (await howsure("tune", sample, "--json")).json;
    const [, name] = /^(.*)@(.*)$/.exec(profile.pins.model);
    const flags = ["--labels", profile.task.choices.map(({ label }) => label).join(), "--method", profile.method.name];
    const server = await serve(leaning);
    const again = await howsure("tune", sample, flags, "-m", name, "--base-url", server.url, "--json");
    expect([again.json.profile, server.requests]).toEqual([profile, []]);
  },
);
