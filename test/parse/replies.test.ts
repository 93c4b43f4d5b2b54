import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ask } from "../../src/index.js";
import { extractNumber } from "../../src/parse/number.js";
import { hasShared, parseLines, read, shared } from "../support/files.js";
import { codes, replying, scripted, topTokens } from "../support/models.js";

const choices = ["Shark", "Trout", "Blue whale", "Eel"];
const vote = (reply, more = { choices }, method = {}) =>
  ask({ model: replying(reply), question: "Which one?", method: { name: "sampling", ...method }, n: 1, ...more });

describe("a reply to a choice", () => {
  test.each([
    "Answer: **C**",
    "**Answer:** C",
    "Answer: $C$",
    "answer: (c)",
    "\\boxed{C}",
    '{"answer": "C"}',
    "C",
    "c)",
    "C. Blue whale",
    "The answer is therefore C.",
    "Correct option: C",
    "<answer>C</answer>",
    "Answer: C\n\nExplanation of the answer: it has lungs.",
    "C. Blue whale\n\nWhy not the others:\nA. Gills\nB. Gills",
    "The answer is C. A whale is a mammal.",
    "Blue whale",
    "blue whale.",
    "Answer:\n\nC",
    "Answer: Option C",
    "<think>Answer: A? No.</think>C",
    "Answer: A, perhaps.</think>C",
    "The final answer is $\\boxed{\\text{C}}$",
    "The answer is (C). This answer is consistent with the text.",
    "C\n\nWhales breathe air.",
  ])("%j is C", async (reply) => expect((await vote(reply)).answer).toBe("Blue whale"));

  test("the last answer line counts", async () => {
    expect((await vote("Answer: B\nNo, I misread it.\nAnswer: D")).answer).toBe("Eel");
  });

  test.each([
    "Answer: Cannot tell from this.",
    "A map would be needed to decide.",
    "Answer: B or C",
    "Answer: B, C",
    "",
    "I think so.",
    "I choose C.",
    "Fish have gills.\nSo C is correct.",
    "It has to be the blue whale.",
    "A. Shark\nB. Trout\nBoth are fish.\nC",
    "Answer: E",
    "Answer: B\nOn reflection:\nAnswer: none fits",
    "It is not the trout.",
    "Shark or eel",
    "Shark, Eel",
    "Answer: A. Shark or D. Eel",
    "Answer: A. Eel",
    "A. Shark\nB. Trout",
    "The answer is not C.",
    "B is incorrect.",
    "(B) is not it.",
    "B cannot be right, so think again.",
    "The answer is (B)\nOn reflection, I cannot provide an answer.",
  ])("%j is no answer", async (reply) => {
    expect(await vote(reply)).toMatchObject({ answer: null, confidence: 0, unanswered: 1 });
  });

  test.each([
    { text: "<think>So far, Answer: B, but", finish: "length" },
    { text: "<think>So far, Answer: B, but" },
    { text: "Answer: B, unless", finish: "length" },
  ])("%j is cut off", async (reply) => {
    const result = await vote(reply);
    expect(result.answer).toBeNull();
    expect(result.warnings).toEqual([{ code: "cut-off", message: expect.stringContaining("`maxTokens`") }]);
  });

  test("a short reply that was cut off while explaining itself still counts", async () => {
    expect(
      (await vote({ text: "C. Whales breathe air and", finish: "length" }, { choices }, { reasoning: false })).answer,
    ).toBe("Blue whale");
  });

  test.each([
    ["Yes.", true],
    ["No, because it is cold.", false],
    ["Answer: B", false],
    ["True", true],
    ["No idea", null],
    ["No, penguins are unable to fly.", false],
    ["Yes, it is.", true],
    ["No, the text does not say so.", false],
    ["No, I can't answer that.", null],
    ["Yes or no", null],
  ])("%j to a yes-or-no question", async (reply, answer) =>
    expect((await vote(reply, { type: "boolean" })).answer).toBe(answer),
  );

  test.each([
    ["Answer: C++ (compiled)", ["C++", "Java", "Python"]],
    ["Answer: B cells, which make them", ["B cells", "T cells", "Platelets"]],
  ])("in %j the letter is part of a choice's text", async (reply, own) => {
    expect((await vote(reply, { choices: own })).answer).toBe(own[0]);
  });

  test.each([
    ["However, the", "text"],
    ["Dr. King wrote it while", "text"],
    ["In 2020, the town had 500 and", "number"],
  ])("%j, cut off, is no answer", async (text, type) => {
    expect(await vote({ text, finish: "length" }, { type }, { reasoning: false })).toMatchObject({
      answer: null,
      evidence: [{ problem: "cut-off" }],
    });
  });

  test.each([
    "I cannot fulfill this request.",
    "I'm sorry, but I can't comply.",
    "I don't have that information.",
    "I can't find that information.",
    "Answer: ```sql\n",
  ])("%j is no free-text answer", async (reply) => {
    expect((await vote(reply, {})).answer).toBeNull();
  });

  test.each([
    ["Answer:\n```sql\nSELECT a\nFROM b\n```\nThat lists them.", "SELECT a\nFROM b"],
    ["**Answer:**\n- France\n- Italy", "- France\n- Italy"],
    ["Answer: These two:\nFrance\nItaly", "These two:\nFrance\nItaly"],
    ["Answer: France\nIt has the most.", "France"],
    ["Not Found", "Not Found"],
  ])("%j as free text is %j", async (reply, answer) => expect((await vote(reply, {})).answer).toBe(answer));

  test("no text makes a reader throw or leave the choices", async () => {
    const piece = fc.constantFrom(
      "Answer:",
      " ",
      "\n",
      "A",
      "(c)",
      "**",
      "\\boxed{",
      "}",
      "or",
      "<think>",
      "</think>",
      "Eel",
      "the answer is",
      "-",
      "3",
    );
    await fc.assert(
      fc.asyncProperty(
        fc.oneof(
          fc.string(),
          fc.array(piece).map((parts) => parts.join("")),
        ),
        async (reply) => {
          expect([...choices, null]).toContain((await vote(reply)).answer);
          const number = extractNumber(reply);
          expect(number === null || Number.isFinite(number)).toBe(true);
        },
      ),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("a reply with a number", () => {
  test("three spellings are one answer", async () => {
    const result = await ask({
      model: replying("It costs $45.00.", "45", "Answer: 45."),
      question: "How much?",
      type: "number",
      method: "sampling",
      n: 3,
    });
    expect(result).toMatchObject({ answer: 45, confidence: 1 });
  });

  test.each([
    ["\\boxed{12,400}", 12400],
    ["There are 36 eggs, in all.", 36],
    ["Answer: -3/4", -0.75],
    ["Answer: 3 + 4 = 7", 7],
    ["\\boxed{\\frac{1}{2}}", 0.5],
    ["Answer: 1.1 million", 1100000],
    ["Answer: 1 1/2 cups", 1.5],
    ["Answer: −5", -5],
    ["Answer: seven", 7],
    ["Answer: 18 eggs in 3 days", null],
    ["3 x 10^8", 3e8],
    ["Answer: 0", 0],
    ["Answer: 4 or 5", null],
    ["Answer: 10-12", null],
    ["Answer: 1,5", null],
    ["Answer: 1/0", null],
    ["Answer: 7 (since x = 3)", 7],
    ["The difference between 20 and 8 is 12.", null],
    ["Answer:\n$$\n18\n$$", 18],
    ["Answer: approx. 42", 42],
    ["Answer: three apples", 3],
    ["Answer: three hundred", null],
    ["The area is 24 m^2.", 24],
    ["Answer: 5 were unable to come", 5],
    ["He has 5 apples left after 3 days.", null],
    ["Answer: between 3 and 5", null],
    ["\\boxed{1\\frac{1}{2}}", 1.5],
    ["Answer: –5", -5],
    ["Answer: 1\u202F200", 1200],
    ["Answer: 90^\\circ", 90],
    ["Answer: 5kg", 5],
    ["Answer: 7 dozen", null],
    ["Answer: In 2023, revenue was $1.2 million", null],
    ["Answer: about 18 eggs in 3 days", null],
    ["Answer: minus 40 degrees", -40],
    ["I couldn't find the revenue for 2023 in the context.", null],
    ...[
      "10^6",
      "\\boxed{2\\sqrt{3}}",
      "\\boxed{\\frac{\\pi}{2}}",
      "2½",
      "$5k",
      "5 hundred",
      "2 thirds",
      "3 and a half hours",
      "2 hours and a quarter",
      "10 to 12",
      "12 apples or 13 apples",
      "not 5",
      "2 hours 5 minutes",
      "After 3 days she has 12 apples",
      "3 and 5",
      "1 in 6",
      "The context does not give the revenue for 2023.",
      "Not stated for 2023",
    ].flatMap((text) => [
      [text, null],
      [`Answer: ${text}`, null],
    ]),
    ["I can't tell how many of the 5 apples are left.", null],
    ["There are 5 apples.\nAnswer: unknown", null],
  ])("%j is %s", (reply, number) => expect(extractNumber(reply)).toBe(number));

  test("any amount is read back as it was written", () => {
    fc.assert(
      fc.property(fc.integer({ min: -1e9, max: 1e9 }), (cents) => {
        expect(extractNumber(`First 12, then 7.\nAnswer: $${(cents / 100).toLocaleString("en")}.`)).toBe(cents / 100);
      }),
      { seed: 1 },
    );
  });
});

describe("log-probabilities", () => {
  const letters = (reply, method = "single") =>
    ask({ model: scripted(() => reply), question: "Which one?", choices, method });
  const chances = ({ distribution }) =>
    Object.fromEntries(distribution.map(({ answer, probability }) => [answer, +probability.toFixed(6)]));
  const sequence = (...tops) => ({
    text: tops.map(({ text }) => text).join(""),
    tokens: tops.flatMap(({ tokens }) => tokens),
  });

  test.each([" A", "A", "▁A", "ĠA"])("%j adds to A", async (spelling) => {
    expect(
      chances(
        await letters(
          topTokens([
            ["A", 0.5],
            ["B", 0.3],
            [spelling, 0.2],
          ]),
        ),
      ),
    ).toMatchObject({ Shark: 0.7, Trout: 0.3 });
  });

  test("other tokens are left out, and the evidence shows what the letters held", async () => {
    const result = await letters(
      topTokens([
        ["B", 0.6],
        ["The", 0.2],
        ["A", 0.15],
      ]),
    );
    expect(chances(result)).toMatchObject({ Trout: 0.8, Shark: 0.2 });
    expect(result.evidence[0].letterMass).toBeCloseTo(0.75);
  });

  test.each([
    topTokens([
      ["The", 0.7],
      ["**", 0.2],
    ]),
    { text: "", tokens: [] },
    topTokens([
      ["The", 0.9],
      ["A", 0.05],
      ["B", 0.04],
    ]),
    sequence(
      topTokens([
        ["A", 0.9],
        ["I", 0.1],
      ]),
      topTokens([
        [" map", 0.9],
        [" b", 0.1],
      ]),
      topTokens([
        [" helps", 0.9],
        [" b", 0.1],
      ]),
    ),
  ])("$text gives no answer", async (reply) => {
    expect(await letters(reply)).toMatchObject({ answer: null, confidence: 0, unanswered: 1 });
  });

  test("the letter is found after an opening", async () => {
    const opening = ["Answer", ":", " **"].map((text) =>
      topTokens([
        [text, 0.9],
        ["So", 0.1],
      ]),
    );
    expect(
      chances(
        await letters(
          sequence(
            ...opening,
            topTokens([
              ["C", 0.75],
              ["D", 0.25],
            ]),
          ),
        ),
      ),
    ).toMatchObject({ "Blue whale": 0.75, Eel: 0.25 });
  });

  test("-9999 is no probability", async () => {
    const reply = topTokens([
      ["A", 0.9],
      ["B", 0.1],
      ["C", 1],
    ]);
    reply.tokens[0].alternatives[2].logprob = -9999;
    expect(chances(await letters(reply, { name: "single", softmaxTemperature: 50 }))["Blue whale"]).toBe(0);
  });

  test.each([{ text: "C", tokens: [{ text: "C", logprob: 0, alternatives: [] }] }, { text: "C" }])(
    "%j: the reader auto votes, and letters is an error",
    async (reply) => {
      const result = await letters(reply, { read: "auto" });
      // Always saying C picks a different choice in each rotation.
      expect(result).toMatchObject({ confidence: 0.25, method: { read: "vote" }, usage: { calls: 4 } });
      expect(codes(result)).toEqual(["no-logprobs"]);
      await expect(letters(reply, { read: "letters" })).rejects.toMatchObject({
        code: "unsupported",
        message: expect.stringContaining("log-probabilities"),
      });
    },
  );
});

describe.skipIf(!hasShared)("recorded replies", () => {
  test("Gemini's on MMLU-Pro differ from the makers' extraction only where that is wrong", async () => {
    const records = JSON.parse(read(shared("recorded/model_outputs_gemini-1.5-flash-002_5shots.every20th.json")));
    let differences = 0;
    for (const { options, pred, model_outputs: reply } of records) {
      const { answer } = await vote(reply, { choices: options });
      if (answer === (options["ABCDEFGHIJ".indexOf(pred)] ?? null)) continue;
      const stated = [...reply.matchAll(/answer is \(([A-J])\)/g)].map((match) => match[1]);
      if (answer !== null) expect([pred, answer]).toEqual([stated[0], options["ABCDEFGHIJ".indexOf(stated.at(-1))]]);
      differences++;
    }
    expect(records).toHaveLength(601);
    // The makers take a letter from a refusal, or the first of several answers that conflict.
    expect(differences).toBe(21);
  });

  test("GPT-3's on GSM8K are graded as the makers graded them", () => {
    const verdicts = parseLines(read(shared("recorded/example_model_solutions.jsonl"))).flatMap(
      ({ question: _, ground_truth, ...models }) =>
        Object.values(models).map(
          ({ solution, is_correct }) =>
            (extractNumber(solution) === Number(ground_truth.split("A: ").at(-1).replaceAll(",", ""))) === is_correct,
        ),
    );
    expect(verdicts).toHaveLength(5276);
    expect(verdicts).not.toContain(false);
  });
});
