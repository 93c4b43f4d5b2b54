import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sameLeaf } from "../../src/compare/field-values.js";
import { matchItems } from "../../src/compare/list-items.js";
import { spellingKey } from "../../src/compare/spelling.js";
import { ask, tune } from "../../src/index.js";
import { extractJson } from "../../src/parse/json.js";
import { extractNumber } from "../../src/parse/number.js";
import { byWeights, codes, replying, scripted, shownChoices, topTokens } from "../support/models.js";

const FRUIT = { question: "Which fruit is yellow and bent?", choices: ["Plum", "Banana", "Cherry", "Lime"] };
const vote = async (reply, form = FRUIT) =>
  (await ask({ ...form, model: () => reply, method: { name: "sampling", n: 1, group: "spelling" } })).answer;
const TEXT = { question: "Name it." };

describe("a number is read whole or not at all", () => {
  test.each([
    ["\\boxed{\\dfrac{ 7 }{ 4 }}", 1.75],
    ["Answer: $\\displaystyle - \\frac{1}{8}$", -0.125],
    ["Answer: 6.02 \\cdot 10^{23}", 6.02e23],
    ["Answer: 5 × 10⁻³", 0.005],
    ["The answer is 6 + 7, which equals 13.", null],
    ["Answer: $1.5 \\text{ billion}$", 1.5e9],
    ["Answer: -EUR 12", -12],
    ["Answer: negative £3", -3],
    ["Answer: ‐8", -8],
    ["Answer: 1 200 000", 1_200_000],
    ["Answer: 1.234.567,5", 1_234_567.5],
    ["Answer: 12,34,567", 1_234_567],
    ["Answer: 0,75", 0.75],
    ["Answer: ٣٧", 37],
    ["Answer: 1.250", 1.25],
    ["Answer: 12 miles", 12],
    ["Answer: 250 milliliters", 250],
    ["Answer: 60 km/h", 60],
    ["Answer: 42 - the sum of both", 42],
    ["答案是 42。", 42],
    ...[
      "5 - \\sqrt{2}",
      "3(x+1)",
      "2x",
      "7\\pi",
      "2^{10}",
      "1.\\overline{6}",
      "0.333...",
      "sqrt(16)",
      "log 100",
      "x > 4",
      "more than 30",
      "x = 2 or x = 6",
      "20% of 80",
      "6!",
      "3/4/2021",
      "12億",
      "4 Milliarden",
      "7 mil",
      "2 lakh",
      "3 млн",
      "3 dozen",
      "$4 m",
      "2.400 €",
      "($250)",
      "6/10",
      "12345678901234567",
      "10 degrees below zero",
      "8, 9",
    ].map((span) => [`Answer: ${span}`, null]),
    ["The answer is 12. Wait, I forgot the tax, so it comes to 15.", null],
  ])("%j is %s", (reply, value) => expect(extractNumber(reply)).toBe(value));

  test.each([
    ["Rate the essay from 1 to 20.", "Answer: 17/20", 17],
    ["Give a score out of 5.", "Answer: 3 out of 5", 3],
    ["Rate the essay.", "Answer: 7/10", null],
    ["What is the probability of a red ball?", "Answer: 7/10", 0.7],
    ["Combien coûte le pain ?", "Réponse : 2,40", 2.4],
    ["¿Cuántos habitantes tiene?", "Respuesta: 45.000", null],
  ])("to %j, %j is %s", (question, reply, value) => expect(extractNumber(reply, question)).toBe(value));

  test("a value in any spelling and surroundings reads back as itself or as unread", () => {
    const inLocale = (locale) => (value) => value.toLocaleString(locale, { maximumFractionDigits: 2 });
    const spellings = [
      ...["en", "en-IN", "de", "fr", "de-CH", "ar-EG", "bn", "sv"].map((locale) => [locale, inLocale(locale)]),
      ...[
        (value) => value.toLocaleString("en", { style: "currency", currency: "USD" }),
        (value) => value.toLocaleString("en", { style: "currency", currency: "CHF" }),
        (value) =>
          value.toLocaleString("en", {
            style: "currency",
            currency: "GBP",
            currencySign: "accounting",
            minimumFractionDigits: 2,
          }),
        (value) => value.toExponential().replace(/e\+?(.*)/, " \\times 10^{$1}"),
        (value) => String(value).replace("-", "minus "),
        (value) => `\\frac{${Math.round(value * 300)}}{300}`,
        (value) => `${value - 1} + 1`,
        (value) => `${value / 1e4}万`,
        (value) => `${value / 1000}k`,
        (value) => `${value / 2} \\cdot 2`,
      ].map((spell) => ["en", spell]),
    ];
    const surroundings = [
      "#",
      "Answer: #",
      "Answer: **#**.",
      "So $\\boxed{#}$",
      "The answer is #.",
      "First 3, then 8.\nAnswer: # units",
      "It is #",
      "<answer>#</answer>",
      "x = #",
      "Answer: # (after 2 steps)",
    ];
    let read = 0;
    fc.assert(
      fc.property(
        fc.oneof(
          fc.integer({ min: -1e9, max: 1e9 }),
          fc.integer({ min: -5000, max: 5000 }).map((whole) => whole * 100),
        ),
        fc.constantFrom(...spellings),
        fc.constantFrom(...surroundings),
        (cents, [locale, spell], around) => {
          const question = ["de", "fr", "sv"].includes(locale) ? "Wie viel ist das?" : "How much is it?";
          const found = extractNumber(
            around.replace("#", () => spell(cents / 100)),
            question,
          );
          if (found !== null) expect(found).toBeCloseTo(cents / 100, 6);
          read += +(found !== null);
        },
      ),
      { seed: 1, numRuns: 5000 },
    );
    expect(read).toBeGreaterThan(3000);
  });
});

describe("a choice", () => {
  test.each([
    "Risposta: B",
    "答案：B",
    "Die Antwort ist B.",
    "Classification: Banana\nWhy: it is no plum.",
    "It is long.\nVerdict: banana",
    "<reasoning>The answer is A.</reasoning>B",
    "<|channel|>analysis<|message|>Answer: A<|end|><|channel|>final<|message|>B",
  ])("%j is the second", async (reply) => expect(await vote(reply)).toBe("Banana"));

  test.each([
    "Answer: B；D",
    "Answer: B oder D",
    "I'd go with option B",
    "For a pie the answer is C. This is different.\nSo the answer for this fruit is B.",
    "The banana is yellow and bent.",
    "Answer: B (Banana) and D (Lime)",
    "Answer:\nB. Banana\nD. Lime",
    "We can exclude the lime.",
    "Lime is a citrus that grows in warm places, so next we must consider",
    "Es ist keine Lime.",
    "It is unlikely to be the plum.",
    "[THINK]Answer: B",
  ])("%j is none", async (reply) => expect(await vote(reply)).toBe(null));

  test.each([
    ["Oui.", true],
    ["Nein, das nicht.", false],
    ["是", true],
  ])("%j is %s", async (reply, answer) => expect(await vote(reply, { question: "?", type: "boolean" })).toBe(answer));

  test("that brings its own letter is shown without it, and comes back as it was given", async () => {
    const model = scripted((prompt) => byWeights(prompt, { Banana: 3, Plum: 1 }));
    expect(await ask({ ...FRUIT, choices: ["(a) Plum", "(b) Banana"], model })).toMatchObject({
      answer: "(b) Banana",
      confidence: 0.75,
    });
  });

  const letters = async (...tokens) => {
    const tops = tokens.map((pairs) =>
      topTokens(
        typeof pairs === "string"
          ? [
              [pairs, 0.99],
              ["~", 0.01],
            ]
          : pairs,
      ),
    );
    const reply = { text: tops.map(({ text }) => text).join(""), tokens: tops.flatMap((top) => top.tokens) };
    const { answer, confidence } = await ask({ ...FRUIT, model: () => reply, method: "single" });
    return [answer, confidence];
  };

  test("has the probability of its word too, and is not sure where the model would rather refuse", async () => {
    expect(
      await letters([
        ["A", 0.2],
        ["Ban", 0.5],
        ["B", 0.3],
      ]),
    ).toEqual(["Banana", 0.8]);
    expect(
      await letters([
        ["Unfortunately", 0.8],
        ["B", 0.2],
      ]),
    ).toEqual(["Banana", 0.4]);
  });

  test("has the probability of where it was made, and not of where it was repeated", async () => {
    expect(
      await letters(
        "So",
        " the answer is",
        [
          [" B", 0.6],
          [" D", 0.4],
        ],
        ".",
        " Yes",
        ",",
        " B",
        ".",
      ),
    ).toEqual(["Banana", 0.6]);
  });

  test("among more than 26, that wins every vote, is still read against its runners-up", async () => {
    const choices = Array.from({ length: 30 }, (_, index) => `kind ${index}`);
    const model = scripted((prompt) =>
      shownChoices(prompt).length > 0
        ? byWeights(prompt, { "kind 7": 3, "kind 9": 1 })
        : prompt.includes("- kind 7")
          ? "kind 7"
          : "kind 9",
    );
    expect(await ask({ question: "Which?", choices, model, method: { read: "auto" } })).toMatchObject({
      answer: "kind 7",
      confidence: 0.75,
    });
  });
});

describe("free text", () => {
  test.each([
    ["Answer: __main__", "__main__"],
    ["Answer: D*", "D*"],
    ["Answer: *args", "*args"],
    ["**Answer: Oslo**", "Oslo"],
    ["First \\boxed{Bergen}. No, wait: \\boxed{Oslo}, in {Norway}.", "Oslo"],
    ["\\boxed{\\frac{a}{b}}", "\\frac{a}{b}"],
    ["◁think▷Bergen?◁/think▷Oslo", "Oslo"],
  ])("%j is %j", async (reply, answer) => expect(await vote(reply, TEXT)).toBe(answer));

  test.each([
    ["-cos t", "cos t"],
    ["k!", "k"],
    ["p - q", "p / q"],
    ["(0, 1)", "[0, 1]"],
    ["(a+b)*c", "a+b*c"],
    ["5 mW", "5 MW"],
    ["2:3", "2-3"],
    ["__init__", "init"],
    ["A*", "A"],
    ["f'", "f"],
    ["-\\sqrt{2}", "\\sqrt{2}"],
  ])("%j is not %j", (a, b) => expect(spellingKey(a)).not.toBe(spellingKey(b)));

  test.each([
    ["x + 1", "$x+1$"],
    ["Jean-Paul Sartre", "jean paul sartre"],
    ["Wham!", "Wham"],
  ])("%j is %j", (a, b) => expect(spellingKey(a)).toBe(spellingKey(b)));
});

describe("a structured answer", () => {
  const fields = async (properties, replies, more) =>
    await ask({
      question: "?",
      schema: { type: "object", properties },
      model: replying(...replies.map((one) => JSON.stringify(one))),
      method: { read: "vote", n: replies.length },
      ...more,
    });

  test.each([
    ['See [2] and {this}: {"a": 1}', { a: 1 }],
    ['```json\n{"a": 1}\n```\nThen run:\n```sh\necho {a}\n```', { a: 1 }],
    ['Here: {"a": {"b": 1}, "c": ', null],
    ['{"a": 1} or perhaps {"a": 2}', null],
  ])("%j holds %j", (reply, value) => expect(extractJson(reply)).toEqual(value));

  test("two currencies disagree, even in a field of numbers", async () => {
    const total = { total: { type: "number" } };
    expect((await fields(total, [{ total: "$20" }, { total: "£20" }, { total: 20 }])).confidence).toBeCloseTo(1 / 3);
    expect(await fields(total, [{ total: "$20" }, { total: 20 }])).toMatchObject({
      answer: { total: 20 },
      fields: { total: { answer: 20, confidence: 1 } },
    });
  });

  test("versions and the order of a tuple count", async () => {
    expect([sameLeaf("2.10", "2.1"), sameLeaf("$2.10", "2.1"), sameLeaf("10²", "102")]).toEqual([false, true, false]);
    const at = { at: { type: "array", prefixItems: [{ type: "number" }, { type: "number" }] } };
    expect(await fields(at, [{ at: [59, 10] }, { at: [10, 59] }, { at: [59, 10] }])).toMatchObject({
      answer: { at: [59, 10] },
      confidence: expect.closeTo(2 / 3),
    });
  });

  test("a given answer with an extra key has its known fields rated", async () => {
    expect(
      (await fields({ a: { type: "number" } }, [{ a: 1 }, { a: 1 }], { answer: { a: 1, note: "x" } })).confidence,
    ).toBe(1);
  });

  test("a long list is matched item by item, in any order and with changed items", () => {
    const items = Array.from({ length: 400 }, (_, index) => ({ name: `item ${index}`, unit: "kg", price: index }));
    const others = items.map((item, index) => (index % 2 ? { ...item, price: -1 } : item)).reverse();
    expect(matchItems(items, others)).toEqual(items.map((_, index) => 399 - index));
  });
});

describe("a reply without a readable answer", () => {
  const hesitant = (first) => scripted((_, { purpose }) => (purpose === "answer again" ? "Answer: 24" : first));
  const run = (model, more) => ask({ question: "How many?", type: "number", model, method: "sampling", n: 2, ...more });

  test("is asked once for the answer alone", async () => {
    const model = hesitant("That makes 2 dozen.");
    const result = await run(model);
    expect([result.answer, result.confidence, result.usage.calls, codes(result)]).toEqual([24, 1, 4, []]);
    expect(model.requests.at(-1).messages.slice(1)).toMatchObject([
      { content: "That makes 2 dozen." },
      { content: expect.stringContaining("only the number") },
    ]);
    expect(await run(scripted(() => "Hard to say"))).toMatchObject({ answer: null, usage: { calls: 4 } });
  });

  test("is not, if it is a refusal, or for a published method or a profile of the first release", async () => {
    const rows = Array.from({ length: 5 }, (_, row) => ({ question: `Row ${row}`, type: "number", expected: 1 }));
    const { profile } = await tune(rows, { model: scripted(() => "1"), method: "sampling", n: 2 });
    const old = { ...profile, pins: { ...profile.pins, promptsVersion: 3 } };
    for (const [first, more] of [
      ["I don't know.", {}],
      [{ text: "No", finish: "refusal" }, {}],
      ["2 dozen", { method: { name: "sampling", asPublished: true } }],
      ["2 dozen", { profile: old }],
    ])
      expect(await run(hesitant(first), more)).toMatchObject({ answer: null, usage: { calls: 2 } });
  });
});
