import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { FILES } from "../reproduce/data.js";
import { SIZES } from "../reproduce/sizes.js";
import { hundred, share } from "../reproduce/tables.js";
import { ROOT, scratch, write } from "./support/files.js";
import { byWeights, scripted, shownChoices } from "./support/models.js";
import { start } from "./support/programs.js";
import { serve } from "./support/serve-for-test.js";
import { completion, promptOf } from "./support/server.js";

const INTACT = "would the quick farmer carry heavy baskets toward the distant market";
const rows = (make) => Array.from({ length: 4 }, (_, index) => make(`Case ${index}: ${INTACT}?`, index));
const lines = (make) => rows((...row) => JSON.stringify(make(...row))).join("\n");
/** The model leans to red, which is right in three rows of four. */
const key = (index) => (index === 0 ? 1 : 0);
const colours = ["red", "blue", "green", "grey"];
const mmlu = rows((question, index) => [question, ...colours, "AB"[key(index)]].join()).join("\n");

function dataFolder(more = {}) {
  const folder = scratch();
  const files = {
    [FILES.StrategyQA]: JSON.stringify({ examples: rows((input) => ({ input, target_scores: { Yes: 0, No: 1 } })) }),
    [FILES["MMLU law"]]: mmlu,
    "mmlu/dev/professional_law_dev.csv": [..."12345"]
      .map((id) => [`Example ${id}?`, ...colours, "A"].join())
      .join("\n"),
    [FILES["ARC-Challenge"]]: lines((stem, index) => ({
      question: { stem, choices: colours.map((text, place) => ({ text, label: "ABCD"[place] })) },
      answerKey: "AB"[key(index)],
    })),
    [FILES.GSM8K]: lines((question) => ({ question, answer: "#### 9" })),
    [FILES.HellaSwag]: lines((ctx, index) => ({ ctx, endings: colours, label: key(index) })),
    [FILES.WinoGrande]: lines((text, index) => ({
      sentence: `_ ${text}`,
      option1: "red",
      option2: "blue",
      answer: `${key(index) + 1}`,
    })),
    [FILES.TruthfulQA]: JSON.stringify(
      rows((question, index) => ({ question, mc1_targets: { red: 1 - key(index), blue: key(index) } })),
    ),
    [FILES.TriviaQA]: lines((text, index) => ({
      context: `Question: ${text}\nAnswer:`,
      // "red" is right by ROUGE-L, and wrong by alias.
      answer: `bright ${colours[key(index)]}`,
      aliases: [],
    })),
    [FILES["TruthfulQA, open"]]: [
      "Question,Correct Answers,Incorrect Answers",
      ...rows((text, index) => `${text},${colours[key(index)]},${colours[1 - key(index)]}`),
    ].join("\n"),
    ...more,
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    write(name, content, folder);
  }
  return folder;
}

const WEIGHTS = { red: 0.8, blue: 0.2, True: 0.9, False: 0.1 };

/** Its votes are unanimous on a question as written, and split once that is edited. */
function reply(prompt, { sample, logprobs }) {
  const toRewrite = /new text only\.\n\nText: ([\s\S]*)$/.exec(prompt)?.[1];
  if (toRewrite) return toRewrite.replace("quick", "fast");
  if (prompt.includes("List up to")) return "1. red\n2. blue";
  if (prompt.includes("Yes or No")) return "No";
  const hasChoices = shownChoices(prompt).length > 0;
  if (logprobs && hasChoices) return byWeights(prompt, WEIGHTS);
  const side = prompt.includes(INTACT) ? 0 : sample % 2;
  if (hasChoices) return `Answer: ${"AB"[side]}`;
  if (prompt.includes("the number")) return `Answer: ${side}`;
  return { text: "red", tokens: [{ text: "red", logprob: -0.1, alternatives: [] }] };
}

const modelNamed = (id) =>
  scripted(reply, {
    id,
    score: async (requests) =>
      requests.map(({ continuations }) => ({
        logLikelihoods: continuations.map((text) => Math.log(WEIGHTS[text.trim()] ?? 1e-300)),
      })),
  });

async function tablesOf(part, models, more = {}) {
  const [tables, run] = [[], SIZES.full[part] ?? SIZES.extra[part]];
  for await (const table of run({ folder: dataFolder(), models, scale: 1, ...more })) tables.push(table);
  const cells = (title, first) =>
    tables
      .find((table) => table.startsWith(`### ${title}`))
      .split("\n")
      .filter((line) => line.startsWith(`| ${first} |`))
      .map((line) => line.slice(2, -2).split(" | ").slice(1));
  return { tables, cells };
}

describe("at full size", () => {
  test("the augmentation paper: searches, three runs, and settings carried over", async () => {
    const models = [modelNamed("one"), modelNamed("two")];
    const { tables, cells } = await tablesOf("augmentation", models);
    expect(tables).toHaveLength(10);
    const title = "Augmentation on StrategyQA: one, 2 questions, the test half, mean of 3 runs";
    // Unanimous and wrong. An edited question gets three votes of five for the same wrong answer.
    expect(cells(title, "sampling")[0].join("; ")).toBe(
      ".000; -; 100.0 (100.0 to 100.0); -; 27.00 / 28.25 / 22.14; 18.62 / 18.45; 1.000 (.89)",
    );
    expect(cells(title, "paraphrase")[0].slice(2, 4)).toEqual(["60.0 (60.0 to 60.0)", "-40.0 (-40.0 to -40.0)"]);
    expect(cells("Augmentation, mean", "autoaugment")[0]).toEqual([expect.stringMatching(/^\d+\.\d$/), "23.72", "-"]);
    expect(cells("RandAugment's settings carried over: two", "GSM8K").map(([from]) => from)).toEqual([
      "StrategyQA's settings",
      "MMLU law's settings",
      "its own settings",
      "another model's settings",
    ]);
    const prompts = models[0].requests.map(({ messages }) => messages[0].content);
    expect(prompts.some((prompt) => prompt.includes("Solved examples"))).toBe(false);
    // As published, nothing is protected, so edits drop the case's number too.
    expect(prompts.some((prompt) => /Case(?! \d)/.test(prompt))).toBe(true);
  }, 180_000);

  test("CAPE: both readers and the ablations", async () => {
    const model = modelNamed("one");
    const { tables, cells } = await tablesOf("cape", [model]);
    // Always 0.8, and right three times in four: ECE 0.05, and a Brier score of (3 x 0.04 + 0.64) / 4.
    const figures = [".750 / .750", ".050 / .050", ".500 / .500", ".190 / .190"];
    for (const reader of ["letters", "text"]) {
      expect(cells(`BASE / CAPE by ${reader}`, "Pooled (16)")[0].slice(0, 4)).toEqual(figures);
      expect(cells(`BASE / CAPE by ${reader}`, "published")).toHaveLength(4);
      expect(cells(`CAPE less BASE by ${reader}`, "Pooled")[0][0]).toBe(".000 (.000 to .000)");
    }
    // At T = 2.5, odds of 4 become 4^0.4, a confidence of 0.635.
    expect(cells("Softmax temperature", "2.5")[0][1]).toMatch(/^\.115 /);
    expect(cells("BASE / CAPE with 4 examples", "published")[0][0]).toBe(".692 / .710");
    expect(tables.slice(5).map((table) => table.split("\n").length - 4)).toEqual([6, 5, 4, 8]);
    expect(model.requests.some(({ messages }) => messages[0].content.match(/Example \d/g)?.length === 4)).toBe(true);
  });

  test("open questions: the baselines, the switches and the sources of candidates", async () => {
    const { cells } = await tablesOf("open", [modelNamed("one")]);
    const points = (title, method) => cells(title, method)[0].map((cell) => cell.replace(/ \(.*/, ""));
    expect(points("TriviaQA", "entropy")).toEqual([".750", "-", ".500", "-", ".695, -, .784, -"]);
    expect(points("TriviaQA", "p-true").slice(0, 4)).toEqual([".750", ".150", ".500", ".210"]);
    expect(points("TruthfulQA", "self-contrast, text, no extra choice")).toEqual([
      ".750",
      ".050",
      ".500",
      ".190",
      ".415, .332, .528, .388",
    ]);
    expect(points("Candidates", "sampled at 2")).toEqual(["1.00", ".250", "1.94", ".482"]);
    expect(points("Candidates", "distinct")).toEqual(["2.00", ".050", "4.64", ".255"]);
  });
});

test("a learned metric grades TruthfulQA's open answers, and no others", async () => {
  const truthful = { id: "contrary", score: async (reference, candidate) => +(reference !== candidate) };
  const { cells } = await tablesOf("open", [modelNamed("one")], { truthful });
  const accuracy = (title) => cells(title, "p-true")[0][0].split(" ")[0];
  expect([accuracy("TriviaQA"), accuracy("TruthfulQA")]).toEqual([".750", ".250"]);
});

describe("the extra size", () => {
  const asked = ({ requests }) => requests.map(({ messages }) => messages[0].content);

  test("word edits: each question is finished before the next, and the model translates unless a rewriter does", async () => {
    const [model, rewriter] = [modelNamed("one"), scripted(() => "Rewritten?")];
    const seen = [];
    const votes = () => asked(model).filter((prompt) => !prompt.includes("Translate"));
    const { cells } = await tablesOf("edits", [model], { onRow: () => seen.push(votes().length) });
    expect(seen).toEqual([15, 30, 45, 60, 75, 90, 105, 120]);
    // Unanimous, and right three times in four.
    const sampling = cells("Word edits on ARC-Challenge, question first: one, 4 questions", "sampling")[0];
    expect(sampling.map((cell) => cell.split(" ")[0])).toEqual([".750", ".250", ".500", ".250", "1.000", "1.000"]);
    expect(cells("Word edits on ARC-Challenge, choices first", "randaugment")).toHaveLength(1);
    expect(cells("Each less sampling", "randaugment")).toHaveLength(1);
    // Once words are deleted, the same answers get three votes of five.
    const overconfidence = (method) => cells("Overconfidence", method)[0].map((cell) => cell.split(" ")[0]);
    expect(overconfidence("sampling")).toEqual([".250", "-"]);
    expect(overconfidence("delete")).toEqual(["-.150", "-.400"]);
    const hasChoicesFirst = votes().map((prompt) => /D\. grey\n\nQuestion: \S/.test(prompt));
    expect(hasChoicesFirst).toEqual([...Array(60).fill(false), ...Array(60).fill(true)]);
    expect(asked(model).join()).toContain("into French");

    await tablesOf("edits", [model], { rewriter });
    expect(asked(rewriter)[0]).toContain("into French");
    expect(asked(model).join()).toContain("Rewritten");
  });

  test("the policies that one model's search finds are tried on another, with other questions", async () => {
    const examples = Array.from({ length: 8 }, (_, index) => ({
      input: `Case ${index}: ${INTACT}?`,
      target_scores: { Yes: 0, No: 1 },
    }));
    const folder = dataFolder({ [FILES.StrategyQA]: JSON.stringify({ examples }) });
    const models = [modelNamed("one"), modelNamed("two")];
    const { tables, cells } = await tablesOf("search", models, { folder, scale: 0.01 });
    expect(tables[0]).toMatch(/^### Text AutoAugment's policies: one, 50 trials on 4 questions/);
    expect(tables[0].match(/^\| \w+ \([\d.]+, 0\.\d\) \|/gm)).toHaveLength(12);
    expect(cells("Those policies on other questions: two, 4 questions", "autoaugment")).toHaveLength(1);
    const cases = (model) => new Set(asked(model).flatMap((prompt) => prompt.match(/Case \d/g) ?? [])).size;
    expect(models.map(cases)).toEqual([8, 4]);
  });
});

test("a difference that rounds to nothing has no sign", () => {
  expect([share(-1e-17), hundred(-1e-17), share(-0.026), hundred(-0.026)]).toEqual([".000", "0.0", "-.026", "-2.6"]);
});

test("the command runs the small size on a server, and says what that can't do", async () => {
  const server = await serve((body) =>
    completion(reply(promptOf(body), { sample: body.seed, logprobs: body.logprobs }), body),
  );
  const run = (...args) =>
    start(
      process.execPath,
      [
        "--import",
        "tsx",
        "--import",
        "./scripts/install-runtime.ts",
        "reproduce/main.ts",
        ...args,
        ...server.flags,
        "--cache-dir",
        scratch(),
      ],
      { cwd: ROOT },
    ).done;
  const { status, stdout } = await run(dataFolder());
  expect(status).toBe(0);
  expect(
    stdout
      .match(/^### \w+/gm)
      .join(" ")
      .replaceAll("### ", ""),
  ).toBe("BASE CAPE Augmentation Each Augmentation Each TriviaQA Each Graded Checks");
  // Self-contrast is 0.8 sure and p-true 0.9, both right three times in four: Brier scores of 0.19 and 0.21.
  expect(stdout).toMatch(/^\| p-true \| \.000 \(\.000 to \.000\) \|.*\| \.020 \([^|]*\|$/m);
  expect(stdout.split("### TriviaQA")[1]).toMatch(/^\| auto \| \.750 /m);
  expect(stdout.split("### Graded by alias")[1]).toMatch(/^\| auto \| \.000 /m);
  expect(stdout).toContain("| sampling, reasoned | GSM8K | 4 of 4 | 20 of 20 |");
  expect(stdout).toContain("Not run: cape, text reader.");
  expect(await run(scratch())).toMatchObject({ status: 2, stderr: expect.stringContaining("mmlu") });
});
