import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { installRuntime } from "../../../src/cli/install-runtime.js";
import { ask, evaluate } from "../../../src/index.js";
import { nliJudge } from "../../../src/local.js";
import { defaultCacheDir } from "../../../src/models/cache/cache-dir.js";
import { findJudge } from "../../../src/models/entailment/source.js";
import { Graph } from "../../../src/models/onnx/graph.js";
import { hasShared, parseLines, read, scratch, shared, write } from "../../support/files.js";
import { codes, replying } from "../../support/models.js";
import { cli } from "../../support/programs.js";

const MODELS = join(defaultCacheDir(), "models");
const SMALL = "cross-encoder/nli-deberta-v3-small";
let judge;
beforeAll(async () => {
  judge = await nliJudge(undefined, { installRuntime });
  await judge.load();
});
afterAll(() => judge.close());

const check = (answer, context, more) =>
  ask({ judge, claims: true, question: "What is known?", answer, context, ...more });
const verdicts = ({ claims }) => claims.map(({ verdict }) => verdict);

/** A cache of its own for the command, with the models that are here already. */
function withModels() {
  const folder = scratch();
  symlinkSync(MODELS, join(folder, "models"));
  return { env: { HOWSURE_CACHE_DIR: folder } };
}

describe("the embedded model", () => {
  test.skipIf(!hasShared)("has the tokens and the chances of transformers", async () => {
    const classifier = await judge.classifier();
    const pairs = parseLines(read(shared("reference/entailment.jsonl"))).filter(({ model }) => model === SMALL);
    expect(pairs).toHaveLength(8);
    for (const { premise, hypothesis: claim, tokens, probabilities } of pairs) {
      expect(classifier.encode({ premise, claim }).ids).toEqual(tokens);
      const wanted = [probabilities.entailment, probabilities.neutral, probabilities.contradiction];
      const chances = await classifier.classify({ premise, claim });
      expect(Math.max(...chances.map((chance, index) => Math.abs(chance - wanted[index])))).toBeLessThan(0.001);
    }
  });

  test("reads a marker in a user's text as text, and a premise past its window to the end", async () => {
    const { encode, classify } = await judge.classifier();
    expect(encode({ premise: "One [SEP] two", claim: "[CLS]" }).ids.filter((id) => id === 1 || id === 2)).toEqual([
      1, 2, 2,
    ]);
    const premise = `The mill shut in 1931. ${"Rain fell on the hills. ".repeat(90)}`;
    expect((await classify({ premise, claim: "The mill shut in 1948." }))[2]).toBeGreaterThan(0.5);
    await expect(classify({ premise: "Yes.", claim: "word ".repeat(600) })).rejects.toThrow("longer than");
  });

  /** A model's folder with an ONNX file that always gives the logits 5, 0 and -5, and these names for them. */
  async function folderWith(labels) {
    const built = join(await (await findJudge(SMALL, MODELS)).fetch({}), "..");
    const [folder, graph] = [scratch(), new Graph()];
    mkdirSync(join(folder, "onnx"));
    const logits = graph.node("Identity", [graph.constant(Float32Array.of(5, 0, -5), [1, 3])]);
    graph.save(join(folder, "onnx", "model.onnx"), "input_ids", logits);
    symlinkSync(join(built, "tokenizer.json"), join(folder, "tokenizer.json"));
    write("config.json", JSON.stringify({ id2label: { ...labels } }), folder);
    const modelsDir = scratch();
    for (const name of readdirSync(MODELS).filter((one) => one.startsWith("onnxruntime")))
      symlinkSync(join(MODELS, name), join(modelsDir, name));
    return nliJudge(folder, { modelsDir });
  }

  test("loads an ONNX file where there is one, and goes by the names of its outputs", async () => {
    const labels = ["ENTAILMENT", "NEUTRAL", "CONTRADICTION"];
    const verdictWith = async (names) =>
      verdicts(await check("It shut.", "It shut.", { judge: await folderWith(names) }));
    expect([await verdictWith(labels), await verdictWith(labels.toReversed())]).toEqual([
      ["supported"],
      ["contradicted"],
    ]);
    await expect((await folderWith(["LABEL_0", "LABEL_1", "LABEL_2"])).load()).rejects.toThrow("id2label");
  });
});

describe("as the judge of short answers", () => {
  const question = "Which country has the largest economy?";
  const model = replying("The United States", "USA", "China", "America");

  test("it groups answers by meaning, with no call of its own", async () => {
    const result = await ask({ model, judge, question, method: { name: "sampling", n: 4, reasoning: false } });
    expect(result).toMatchObject({ answer: "The United States", confidence: 0.75, usage: { calls: 4 } });
  });

  test.each([
    ["Who founded the church?", "Henry VII", "Henry VIII"],
    ["Which language is it in?", "C", "C++"],
    ["Which gas is it?", "carbon", "carbon dioxide"],
    ["Which city is it in?", "York", "New York"],
    ["Who wrote it?", "Anna", "Anna or Bob"],
  ])("%s %s is not %s", async (question, answer, other) => {
    const method = { name: "sampling", n: 2, reasoning: false };
    expect((await ask({ model: replying(other, other), judge, question, answer, method })).confidence).toBe(0);
  });

  test("it grades", async () => {
    const rows = ["USA", "Japan"].map((expected) => ({ question, expected }));
    const run = await evaluate(rows, {
      model,
      judge,
      grade: "judge",
      method: { name: "sampling", n: 1, reasoning: false },
    });
    expect(run.rows.map(({ outcomes }) => outcomes[0][0].correct)).toEqual([true, false]);
  });
});

describe("as the judge of claims", () => {
  test("it tells supported from contradicted and from not mentioned, with no chat model", async () => {
    const context = "Elm bought Oak. The mill shut in 1931.";
    const answer = "The mill closed in 1931. The mill shut in 1948. The mill had a red door. Oak bought Elm.";
    const result = await check(answer, context);
    expect(verdicts(result).slice(0, 3)).toEqual(["supported", "contradicted", "not-mentioned"]);
    expect(result.claims.map(({ confidence }) => confidence > 0.5)).toEqual([true, false, false, false]);
    expect(result.claims.map(({ source }) => source).slice(0, 3)).toEqual([
      { start: 16, end: 38 },
      { start: 16, end: 38 },
      null,
    ]);
    expect(result).toMatchObject({ answer, usage: { calls: 0, cost: 0 }, model: { id: judge.id } });
  });

  test("it finds a fact at the end of a long source, and a false claim at the end of a long answer", async () => {
    const long = `${"The weather was mild and the roads were dry. ".repeat(400)}The mill shut in 1931.`;
    expect(verdicts(await check("The mill shut in 1931. The mill shut in 1948.", long))).toEqual([
      "supported",
      "contradicted",
    ]);
    const facts = Array.from({ length: 80 }, (_, index) => `Room ${100 + index} has ${index + 2} desks.`).join(" ");
    const result = await check(`${facts} Room 100 has 90 desks.`, facts);
    expect(verdicts(result)).toEqual([...Array(80).fill("supported"), "contradicted"]);
  });

  test("passages that disagree are both shown, and those about other things are no conflict", async () => {
    const [claim] = (await check("The fee is 5 euros.", "The fee is 8 euros.\nThe fee is 5 euros.")).claims;
    expect(claim).toMatchObject({ verdict: "conflicting", source: { start: 20 }, conflict: { start: 0 } });
    expect(claim.confidence).toBeLessThan(0.5);
    expect(verdicts(await check("Pets are allowed.", "Pets are allowed. Pets are not allowed."))).toEqual([
      "conflicting",
    ]);
    expect(verdicts(await check("The mill shut in 1931.", "The mill shut in 1931. The shop shut in 1948."))).toEqual([
      "supported",
    ]);
  });

  test("a short answer is checked with its question", async () => {
    const context = "The mill opened in 1880. The mill shut in 1931.";
    const results = await Promise.all(
      ["1931", "1880"].map((answer) => check(answer, context, { question: "When did the mill shut?" })),
    );
    expect(results.map(({ confidence }) => confidence > 0.5)).toEqual([true, false]);
  });

  test.each([
    ["Bob.", "Anna wrote the book. Bob reviewed it."],
    ["It was Bob.", "Anna wrote the book. Bob reviewed it."],
    ["The temperature was 5 degrees.", "The temperature was -5 degrees."],
    ["The Pro plan costs 5 euros.", "## Basic plan\nIt costs 5 euros.\n## Pro plan\nIt costs 20 euros."],
    [
      "You should mix bleach with ammonia.",
      "Do not do the following:\n- Mix bleach with ammonia.\n- Store it in the sun.",
    ],
  ])("shared words are no support for %j", async (answer, context) => {
    expect((await check(answer, context, { question: "Who wrote the book?" })).confidence).toBeLessThanOrEqual(0.5);
  });

  const TOWNS = "| Town | Founded | Inhabitants |\n|---|---|---|\n| Oakham | 1850 | 1200 |\n| Elmby | 1790 | 3400 |";
  const OAKHAM = "Oakham was founded in 1850. It has 1200 inhabitants.";
  test.each([
    ["Elmby has 3400 inhabitants.", TOWNS, true],
    ["Elmby has 1790 inhabitants.", TOWNS, false],
    ["Elmby has 1200 inhabitants.", TOWNS, false],
    ["| Town | Founded | Inhabitants |\n|---|---|---|\n| Oakham | 1850 | 1200 |", OAKHAM, true],
    ["| Town | Founded | Inhabitants |\n|---|---|---|\n| Elmby | 3400 | 1790 |", TOWNS, false],
    ["To build it, run:\n```sh\nmake all -j 4\n```", "To build it, run `make all -j 4`.", true],
    ["To build it, run:\n```sh\nmake clean -j 4\n```", "To build it, run `make all -j 4`.", false],
    ["Hi! Oakham was founded in 1850 (Elm, 2004).[^1]\n\n[^1]: towns.pdf", OAKHAM, true],
  ])("Markdown is read as it is meant: %j", async (answer, context, isRight) => {
    expect((await check(answer, context)).confidence > 0.8).toBe(isRight);
  });

  test("that the source is silent on something is an even chance at best", async () => {
    const context = "The mill shut in 1931. The fee is 5 euros.";
    const rated = async (claim) => (await check(`The mill shut in 1931. ${claim}`, context)).confidence;
    expect(await rated("The documents do not mention its owner.")).toBe(0.5);
    expect(await rated("The documents do not mention any fee.")).toBeLessThan(0.2);
    expect(await rated("The documents do not mention that parking is free.")).toBeLessThan(0.2);
  });

  test("another language gets a warning", async () => {
    expect(codes(await check("Магазин закрыт.", "Магазин открыт."))).toEqual(["not-english"]);
    expect(codes(await check("Shop shut.", "Shop shut."))).toEqual([]);
  });

  test("without a context, a claim stands if the other answers bear it out", async () => {
    const model = replying(
      ...["red", "blue", "green"].map((colour) => `The mill shut in 1931. Its door was ${colour}.`),
    );
    expect(verdicts(await ask({ model, judge, claims: true, question: "Tell me of the mill.", n: 3 }))).toEqual([
      "supported",
      "contradicted",
    ]);
  });

  test("the terminal shows the weak claim and its passage", async () => {
    const context = write("c.txt", "It made flour.\nThe mill shut in 1931.");
    const { stdout } = await cli(
      ["ask", "When?", "--claims", "--context", context, "--answer", "It made flour. The mill shut in 1948."],
      withModels(),
    );
    expect(stdout).toMatch(
      /contradicted +The mill shut in 1948\.\n +line 2: "The mill shut in 1931\."\n\n1 of 2 claims supported/,
    );
  });

  test("a file of answers goes through eval, and through score, sample and tune to a certified profile", async () => {
    const rows = Array.from({ length: 40 }, (_, index) => ({
      question: `When did mill ${index} shut?`,
      contexts: [`The mill shut in ${1900 + index}.`],
      response: index === 1 ? "I don't know." : `The mill closed in ${index % 4 === 0 ? 1850 : 1900 + index}.`,
      correct: index % 4 > 0,
    }));
    const cwd = scratch();
    write("rag.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"), cwd);
    const options = { ...withModels(), cwd };
    const run = (line) => cli(line.split(" "), options);
    expect((await run("eval rag.jsonl --claims --judge nli -o page.html")).status).toBe(0);
    expect(read(join(cwd, "page.html"))).toMatch(
      /1 row got no answer or had nothing to check[\s\S]*10 answers have a claim[\s\S]*contradicted:/,
    );
    expect(read(join(cwd, "page.html"))).not.toMatch(/Right answer: |SmolLM2|commonest confusions/);
    await run("score rag.jsonl --claims --judge nli -o scored.csv");
    expect(read(join(cwd, "scored.csv"))).toContain("howsure_claims");
    expect((await run("tune scored.csv --max-error 20% -o profile.json")).stdout).toContain("at most 20%");
    const decided = parseLines((await run("score rag.jsonl --profile profile.json --judge nli")).stdout);
    expect(decided.filter(({ howsure, correct }) => howsure.decision === "accept" && correct).length).toBeGreaterThan(
      20,
    );
    expect(decided.slice(0, 2).map(({ howsure }) => howsure)).toMatchObject([
      { decision: "review", certified: true },
      { decision: "review" },
    ]);
  });
});
