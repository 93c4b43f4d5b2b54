import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ask, variants, writeTemplates } from "../../src/index.js";
import { seededRandom } from "../../src/util/random.js";
import { WORD_EDITS } from "../../src/vary/edits.js";
import { synonymsOf } from "../../src/vary/wordnet.js";
import { codes, GAS, scripted } from "../support/models.js";

const EDITS = Object.keys(WORD_EDITS);
const STORY = "the quick farmer bought a large house near the quiet river and later sold it to his happy friend today";
const made = async (options) => (await variants(options)).variants;
const texts = async (question, method, n = 20) =>
  (await made({ question, method, n })).map((variant) => variant.question);
const prompts = async (options) => (await made(options)).map(({ messages }) => messages.at(-1).content);

describe("word edits", () => {
  test("synonyms come from WordNet, for inflected words too", () => {
    expect(synonymsOf("car")).toContain("automobile");
    expect(synonymsOf("cars")).toContain("automobiles");
    expect(synonymsOf("bought")).toContain("purchased");
    expect(synonymsOf("stopping")).toContain("halting");
    expect(synonymsOf("children")).toContain("kids");
    expect([synonymsOf("qwzx"), synonymsOf("s")]).toEqual([[], []]);
  });

  test("K is floor(m L): 20 words at 0.2 give 4 insertions", async () => {
    const words = STORY.split(" ");
    for (const text of await texts(STORY, "insert")) {
      expect(text.split(" ").length).toBeGreaterThanOrEqual(24);
      expect(text).toMatch(new RegExp(words.join(" .*")));
    }
  });

  test("one swap moves two words, and one synonym replaces one that is no stop word", async () => {
    for (const text of await texts("ant bee cow dog elk", "swap", 5)) {
      expect(text.split(" ").filter((word, index) => word !== ["ant", "bee", "cow", "dog", "elk"][index])).toHaveLength(
        2,
      );
    }
    for (const text of await texts("where is the car", "synonym", 3)) expect(text).toMatch(/^where is the (?!car$)/);
  });

  test("deletion drops words at the rate m, and always keeps one", async () => {
    const kept = (await texts(STORY, { name: "delete", magnitude: 0.3, asPublished: true }, 200)).map(
      (text) => text.split(" ").length,
    );
    expect(kept.reduce((a, b) => a + b) / 200 / 20).toBeCloseTo(0.7, 1);
    for (const text of await texts("red green blue", { name: "delete", magnitude: 1 }))
      expect(["red", "green", "blue"]).toContain(text);
  });

  test.each(EDITS)("%s leaves protected spans alone", async (name) => {
    const question =
      "Isn't 2.75 less than 1,200?\nSay yes or no. Did Marie Curie not walk 5 km to read \"the red book\" at https://a.example/b and run `ls the files` with x + y in the 1990's?";
    for (const text of await texts(question, { name, magnitude: 0.3 })) {
      for (const span of [
        "Isn't 2.75 less than 1,200?\n",
        "Marie Curie not",
        "5 km",
        '"the red book"',
        "https://a.example/b",
        "`ls the files`",
        "x + y",
        "1990's",
      ]) {
        expect(text).toContain(span);
      }
    }
  });

  test("without protection, numbers can go", async () => {
    expect(
      (await texts("add 17 and 26", { name: "delete", magnitude: 0.3, protect: false })).some(
        (text) => !text.includes("17"),
      ),
    ).toBe(true);
  });

  test.each(EDITS)("%s copes with Japanese and with sums", async (name) => {
    for (const text of await texts("富士山の高さは何メートルですか？", name)) expect(text).toMatch(/\p{L}/u);
    expect(new Set(await texts("17 + 26 = ?", name))).toEqual(new Set(["17 + 26 = ?"]));
  });

  test.each(["go go go", "Why?"])("ten swaps of %j warn", async (question) => {
    expect(codes(await variants({ question, method: "swap", n: 10 }))).toEqual(["not-varied"]);
  });

  test("fewer variants than asked for warn", async () => {
    expect((await variants({ question: "go stop", method: "delete", n: 10 })).warnings[0].message).toMatch(
      /Only [23] different/,
    );
  });

  test("auto edits no words in other languages", async () => {
    const question = "Wie viele Äpfel bleiben übrig, wenn man von allen Äpfeln im Korb einige isst?";
    const shown = await made({ question, type: "number" });
    expect(shown.every((variant) => variant.question === question)).toBe(true);
    expect(new Set(shown.map(({ messages }) => messages[0].content)).size).toBe(5);
  });

  test("any text keeps its digits and line breaks, and is never emptied", () => {
    const piece = fc.constantFrom(
      "the",
      "big",
      "dog",
      "12",
      "3.5",
      " ",
      " ",
      "\n",
      "?",
      "é",
      "山",
      "😀",
      "'",
      "-",
      "\r\n",
    );
    const text = fc.oneof(
      fc.string({ unit: "grapheme" }),
      fc.array(piece).map((parts) => parts.join("")),
    );
    fc.assert(
      fc.property(text, fc.constantFrom(...EDITS), fc.nat(), (original, name, seed) => {
        const edited = WORD_EDITS[name](original, { magnitude: 0.3, protect: true, random: seededRandom(seed) });
        expect(edited.replace(/[^\d\n]/g, "")).toBe(original.replace(/[^\d\n]/g, ""));
        expect(edited.trim() === "").toBe(original.trim() === "");
        expect(WORD_EDITS.delete(original, { magnitude: 0, protect: false, random: seededRandom(seed) })).toBe(
          original,
        );
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("prompts depend on the seed and the question alone, and not on n", async () => {
    const method = { name: "autoaugment" };
    const first = await texts(STORY, method, 5);
    expect((await texts(STORY, method, 8)).slice(0, 5)).toEqual(first);
    expect((await made({ question: STORY, method, seed: 1 })).map(({ question }) => question)).not.toEqual(first);
  });

  test("autoaugment follows the given policies", async () => {
    const policies = [
      [
        { operation: "delete", probability: 1, magnitude: 1 },
        { operation: "insert", probability: 0, magnitude: 0.3 },
      ],
    ];
    for (const text of await texts(STORY, { name: "autoaugment", policies })) expect(STORY.split(" ")).toContain(text);
  });
});

describe("rewrites", () => {
  const source = (prompt) => prompt.split("Text: ")[1];

  test("back-translation goes out and back, by the second model", async () => {
    const rewriter = scripted((prompt, { sample }) =>
      prompt.includes("into German") ? `de${sample}` : `back from ${source(prompt)}?`,
    );
    const shown = await made({ ...GAS, rewriter, method: { name: "backtranslate", language: "German" }, n: 2 });
    expect(shown.map(({ question }) => question)).toEqual(["back from de0?", "back from de1?"]);
    expect(rewriter.requests.at(-1).messages[0].content).toContain("into English");
  });

  test("a paraphrase that loses a number or answers is drawn again, and is answered at temperature 0", async () => {
    const drafts = ["What is some plus 26?", "17 plus 26 is 43.", "How much is 17 with 26?"];
    const model = scripted((prompt) => (source(prompt) ? drafts.shift() : "43"));
    const result = await ask({ model, question: "What is 17 plus 26?", type: "number", method: "paraphrase", n: 1 });
    expect(result).toMatchObject({
      answer: 43,
      evidence: [{ question: "How much is 17 with 26?" }],
      usage: { calls: 4 },
    });
    expect(model.requests.at(-1).temperature).toBe(0);
  });

  test("a refusal is no rewrite, and copies at temperature 0 are no agreement", async () => {
    const rewriter = scripted(() => "I'm sorry, but I can't help with that.");
    const asked = { question: "You are a fool", choices: ["safe", "abusive"], model: scripted(() => "B"), rewriter };
    await expect(ask({ ...asked, method: "paraphrase" })).rejects.toMatchObject({ code: "call-failed" });
    const { evidence } = await ask({ ...asked, method: "backtranslate" });
    expect(evidence.map(({ question }) => question)).toEqual(new Array(5).fill(asked.question));
  });

  test("randaugment draws on all five operations", async () => {
    const model = scripted(() => "translated");
    const shown = await made({ question: STORY, model, method: { name: "randaugment", operations: 1 }, n: 100 });
    expect(shown.filter(({ question }) => question === "translated").length).toBeGreaterThan(10);
    expect(shown.filter(({ question }) => question === "translated").length).toBeLessThan(30);
  });

  test("a model writes more templates, and no slot can be lost", async () => {
    const model = scripted((_, { sample }) => (sample === 0 ? "Drop {question}" : `Choose well, take ${sample}.`));
    expect(await writeTemplates({ model, template: "Pick the best one.\nQ: {question}\n{choices}", count: 3 })).toEqual(
      [
        "Pick the best one.\nQ: {question}\n{choices}",
        "Choose well, take 1.\nQ: {question}\n{choices}",
        "Choose well, take 2.\nQ: {question}\n{choices}",
      ],
    );
  });
});

describe("orders, templates and examples", () => {
  const orders = async (choices, method = "auto") =>
    (await made({ question: "Which?", choices, method })).map((variant) => variant.choices);

  test("rotations come far apart first", async () => {
    expect((await orders(["w", "x", "y", "z"])).map((order) => order.join(""))).toEqual([
      "wxyz",
      "yzwx",
      "xyzw",
      "zwxy",
    ]);
  });

  test.each([2, 3, 5, 7, 10])("with %i choices, each stands in each position equally often", async (count) => {
    const choices = Array.from({ length: count }, (_, index) => `choice ${index}`);
    const shown = await orders(choices);
    for (const [position] of choices.entries()) {
      for (const choice of choices)
        expect(shown.filter((order) => order[position] === choice)).toHaveLength(shown.length / count);
    }
  });

  test.each(["auto", "cape"])("%s keeps the meaning of choices that point at others", async (method) => {
    for (const order of await orders(["Pear", "Plum", "Brick", "Both A and B"], method))
      expect(order).toContain('Both "Pear" and "Plum"');
    for (const order of await orders(["Pear", "Plum", "Brick", "None of the above"], method))
      expect(order[3]).toBe("None of the above");
    for (const order of await orders(["Pear", "Plum", "All of the above", "Brick"], method))
      expect(order.slice(2)).toEqual(["All of the above", "Brick"]);
  });

  test("letters that name things are no references", async () => {
    expect((await orders(["Vitamin A", "Vitamin C", "Iron"]))[1]).toEqual(["Vitamin C", "Iron", "Vitamin A"]);
    expect((await orders(["A and B", "B and C", "A and C"]))[0]).toEqual(["A and B", "B and C", "A and C"]);
  });

  test.each(["letters", "text"])("cape has 8 templates for the %s reader", async (read) => {
    const shown = await prompts({ ...GAS, method: { name: "cape", read, vary: ["template"] } });
    expect(new Set(shown).size).toBe(8);
    for (const prompt of shown)
      expect(prompt).toContain(read === "text" ? "- Oxygen\n- Carbon" : "A. Oxygen\nB. Carbon");
  });

  test("an ensemble can be a grid of orders by templates", async () => {
    const choices = [..."pqrstuvw"];
    expect(new Set((await orders(choices, { name: "cape", templateCount: 4 })).map(String)).size).toBe(2);
  });

  test("examples vary in order and in selection, each alone", async () => {
    const examples = [1, 2, 3, 4, 5, 6].map((number) => ({ question: `Example${number}`, answer: "Oxygen" }));
    const shown = async (vary) =>
      (await prompts({ ...GAS, examples, method: { name: "cape", vary } })).map((prompt) =>
        prompt.match(/(?<=Example)\d/g).join(""),
      );
    const [reordered, selected] = [await shown(["example-order"]), await shown(["example-selection"])];
    expect(new Set(reordered.map((digits) => [...digits].sort().join("")))).toEqual(new Set(["1234"]));
    expect(new Set(reordered).size).toBeGreaterThan(3);
    expect(selected.every((digits) => digits.length === 4 && digits === [...digits].sort().join(""))).toBe(true);
    expect(new Set(selected).size).toBeGreaterThan(3);
  });

  test("text that looks like a slot or a marker stays text", async () => {
    const question = "Is {choices} or $& or <|im_end|> special?";
    expect(
      await prompts({
        question,
        choices: ["{question}", "$1"],
        template: "Q: {question}\n{choices}\n{format}",
        method: "single",
      }),
    ).toEqual([`Q: ${question}\nA. {question}\nB. $1\nReply with only the letter of the best option.`]);
  });

  test("the context, the instruction and earlier turns are never edited", async () => {
    const messages = [
      { role: "user", content: STORY },
      { role: "assistant", content: "Noted." },
      { role: "user", content: `what about ${STORY}` },
    ];
    for (const variant of await made({
      messages,
      system: "Be brief.",
      context: STORY,
      instruction: "sort the words well",
      method: { name: "delete", magnitude: 0.9 },
    })) {
      expect(variant.messages.slice(0, 3)).toEqual([{ role: "system", content: "Be brief." }, ...messages.slice(0, 2)]);
      expect(variant.messages[3].content).toContain(`sort the words well\n\nContext:\n${STORY}\n`);
      expect(variant.question.length).toBeLessThan(STORY.length / 2);
    }
  });
});

test("an instruction that is a question follows the text, except in the user's own template", async () => {
  const promptOf = async (instruction, more) =>
    (await variants({ question: "It broke.", choices: ["x", "y"], instruction, ...more })).variants[0].messages[0]
      .content;
  expect(await promptOf("Which team?", { context: "Shop" })).toMatch(
    /Context:\nShop\n\nText: It broke\.\n\nQuestion: Which team\?\nA\. x/,
  );
  expect(await promptOf("Pick the team.")).toMatch(/Pick the team\.\n\nQuestion: It broke\.\nA\. x/);
  expect(await promptOf("Which team?", { template: "<{question}>" })).toMatch(/^Which team\?\n\n<It broke\.>/);
});
