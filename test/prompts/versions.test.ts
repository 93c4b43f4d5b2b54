import { expect, test } from "vitest";
import { ask, tune } from "../../src/index.js";
import { SEE_ATTACHED, TOOL_TEMPLATES, withTools } from "../../src/prompts/conversations.js";
import { LATEST_PROMPTS, VERSIONS } from "../../src/prompts/versions.js";
import { MODELS, rowsOf, TYPES } from "../release/scenarios.js";
import { believing, codes, GAS, scripted } from "../support/models.js";

function shown(prompts) {
  const texts = Object.entries(prompts).map(([name, prompt]) => {
    const text = typeof prompt === "function" ? prompt("<1>", "<2>", "<3>", "<4>") : prompt;
    return `## ${name}\n${[text].flat().join("\n--\n")}\n`;
  });
  return texts.join("\n");
}

// If one of these fails, don't update the snapshot: put the new text in a new version.
test.each([...VERSIONS])("the prompts of version %i keep their text", async (version, prompts) => {
  await expect(shown(prompts)).toMatchFileSnapshot(`../fixtures/prompts-${version}.txt`);
});

test("the prompts of version 4 for files and tools keep their text", async () => {
  const prompts = { SEE_ATTACHED, TOOL_TEMPLATES, withTools, "withTools, with no answer wanted": withTools() };
  await expect(shown(prompts)).toMatchFileSnapshot("../fixtures/prompts-4-conversations.txt");
});

test("the latest prompts are a listed version", () => {
  const { version, ...prompts } = LATEST_PROMPTS;
  expect([Math.max(...VERSIONS.keys()), VERSIONS.get(version)]).toEqual([version, prompts]);
});

test("each request says what it is for", async () => {
  const inner = MODELS.embedded();
  const purposes = async (method) => {
    const model = scripted(async (_, request) => (await inner.generate([request]))[0], {
      capabilities: inner.capabilities,
    });
    await ask({ question: TYPES.text.question, model, method });
    return [...new Set(model.requests.map(({ purpose }) => purpose))];
  };
  expect(await purposes("self-contrast")).toEqual(["propose", "judge", "answer"]);
  expect(await purposes({ name: "paraphrase", group: "spelling" })).toEqual(["rewrite", "answer"]);
  expect(await purposes({ name: "p-true", group: "spelling" })).toEqual(["answer", "p-true"]);
});

test("a profile is voided by what its method uses, and by nothing else", async () => {
  const model = MODELS.embedded();
  const { profile } = await tune(rowsOf("choice", 30), { model, method: "auto", maxError: 0.3 });
  const isCertified = async (more) => (await ask({ model, profile, question: "Which colour?", ...more })).certified;
  const other = scripted(() => "No", { id: "other" });
  const unused = { magnitude: 0.9, language: "German", candidates: 2, operations: 1, group: "spelling" };
  expect(await isCertified({ method: unused, judge: other, rewriter: other })).toBe(true);
  for (const method of [{ n: 2 }, { softmaxTemperature: 2 }, { vary: ["order"] }, { asPublished: true }])
    expect(await isCertified({ method })).toBe(false);
  expect(await isCertified({ profile: { ...profile, method: { ...profile.method, n: 2 } } })).toBe(false);
  expect(await isCertified({ profile: { ...profile, pins: { ...profile.pins, promptsVersion: 99 } } })).toBe(false);
});

test("an unknown option gets a warning that names it", async () => {
  const result = await ask({ ...GAS, model: believing({ Oxygen: 1, Nitrogen: 1 }), treshold: 0.8, unset: undefined });
  expect([codes(result), result.warnings[0].message]).toEqual([
    ["unknown-option"],
    expect.stringMatching(/: treshold\.$/),
  ]);
});
