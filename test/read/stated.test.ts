import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ask, evaluate, replay, score, tune } from "../../src/index.js";
import { splitConfidence } from "../../src/parse/confidence.js";
import { scratch } from "../support/files.js";
import {
  believing,
  byWeights,
  claiming,
  codes,
  GAS,
  replying,
  scripted,
  shownChoices,
  stating,
} from "../support/models.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { completion, promptOf } from "../support/server.js";

const stated = (type, ...replies) =>
  ask({
    question: "What?",
    ...type,
    model: replying(...replies),
    method: { read: "stated", n: replies.length, group: "spelling" },
  });
const [NUMBER, TEXT] = [{ type: "number" }, { type: "text" }];

describe("a stated confidence", () => {
  test.each([
    ["Confidence: 0.7", 0.7],
    ["Confidence: 7/10", 0.7],
    ["Confidence: 4 out of 5", 0.8],
    ["Confidence: 65", 0.65],
    ["confidence: 62,5 %", 0.625],
    ["Confidence: 0%", 0],
    ["Confidence: 1%", 0.01],
    ["Confidence: 1.0", 1],
    ["**Confidence:** 75% (a guess)", 0.75],
    ["### Confidence\u003a\n80%", 0.8],
    ["Confidence level (0-100): ~55%.", 0.55],
    ["Confidence: $95\\%$", 0.95],
    ['{"answer": "B", "confidence": 0.6}', 0.6],
    ["Confidence: 99%\nNo, wait.\nConfidence: 40%", 0.4],
    ["Confidence: very low", 0.1],
    ["Confidence: High.", 0.8],
    ["Confidence: high (90%)", 0.9],
    ...["1", "7", "130%", "N/A", "-10%", "60-70%", "60% to 70%", "<50%", "not high", "11/10", "high or low"].map(
      (value) => [`Confidence: ${value}`, "unreadable"],
    ),
    ["The 95% confidence interval is wide.", "missing"],
  ])("%j is %s", (text, expected) => expect(splitConfidence(text).stated).toBe(expected));

  test("is never mistaken for the answer, wherever it stands", async () => {
    const layouts = [
      (answer, sure) => `Answer: ${answer}\nConfidence: ${sure}%`,
      (answer, sure) => `Confidence: ${sure}%\nAnswer: ${answer}`,
      (answer, sure) => `Confidence: ${sure}%, Answer: ${answer}`,
      (answer, sure) => `Answer: ${answer} / Confidence: ${sure}%`,
      (answer, sure) => `**Answer:** ${answer} **Confidence:** ${sure}%`,
      (answer, sure) => `Answer: ${answer} (confidence: ${sure}%)`,
      (answer, sure) => `${answer}\nConfidence in this answer: ${sure}%`,
    ];
    const answers = fc.oneof(fc.nat(5000), fc.constantFrom("Lima", "New York", "C#"));
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...layouts), answers, fc.nat(100), async (layout, answer, sure) => {
        const type = typeof answer === "number" ? NUMBER : TEXT;
        expect(await stated(type, layout(answer, sure))).toMatchObject({
          answer,
          confidence: sure / 100,
          unanswered: 0,
        });
        const vote = await ask({ question: "What?", ...type, model: () => layout(answer, sure), method: "sampling" });
        expect(vote.answer).toBe(answer);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("weights the votes, so one sure reply can beat two doubtful ones", async () => {
    const result = await stated(
      NUMBER,
      "Answer: 7\nConfidence: 30%",
      "Answer: 7\nConfidence: 30%",
      "Answer: 9\nConfidence: 90%",
    );
    expect(result.distribution).toEqual([
      { answer: 9, probability: 0.3 },
      { answer: 7, probability: 0.2 },
    ]);
  });

  test("weights each field, and leaves a field named confidence alone", async () => {
    const schema = { type: "object", properties: { shop: { type: "string" }, confidence: { type: "number" } } };
    const reply = (value, sure) => `{"shop": "Elm",\n"confidence": ${value}}\nConfidence: ${sure}%`;
    expect((await stated({ schema }, reply(0.1, 30), reply(0.1, 30), reply(0.2, 90))).fields).toEqual({
      shop: { answer: "Elm", confidence: 0.5 },
      confidence: { answer: 0.2, confidence: 0.3, others: [0.1] },
    });
  });

  test.each([
    [["Answer: 7\nConfidence: 60%", "Answer: 7\nConfidence: 90%", "Answer: 7"], expect.closeTo(2 / 3), "1 of 3"],
    [["Answer: 7\nConfidence: 100%", "Answer: 7"], 0.75, "1 of 2"],
    [["Answer: 7\nConfidence: 20%", "Answer: 7"], 0.2, "1 of 2"],
    [["Answer: 7", "Answer: 7"], 0.5, "2 of 2"],
    [["Answer: 7\nConfidence: 140%", "Answer: 7\nConfidence: N/A"], 0.5, "2 of 2"],
  ])("a reply without one counts half at most: %j", async (replies, confidence, count) => {
    expect(await stated(NUMBER, ...replies)).toMatchObject({
      answer: 7,
      confidence,
      warnings: [{ code: "no-confidence", message: expect.stringContaining(count) }],
    });
  });

  test("length breaks ties among long replies only, and a stated 90% still meets 0.9", async () => {
    const run = (outputTokens, sure = 90) =>
      ask({
        ...GAS,
        threshold: 0.9,
        model: scripted((prompt) => ({ text: stating(prompt, "Oxygen", sure), usage: { outputTokens } })),
      });
    const [tiny, short, long, longer, lower] = await Promise.all([
      run(5),
      run(20),
      run(400),
      run(30_000),
      run(400, 89.9),
    ]);
    expect([tiny.confidence, short.confidence]).toEqual([0.9, 0.9]);
    expect([long.confidence < 0.9, longer.confidence < long.confidence, lower.confidence < longer.confidence]).toEqual([
      true,
      true,
      true,
    ]);
    expect([long.decision, longer.decision, lower.decision]).toEqual(["accept", "accept", "review"]);
  });

  test("a saved run replays to the same score", async () => {
    const model = scripted((prompt) => ({ text: stating(prompt, "Oxygen", 80), usage: { outputTokens: 900 } }));
    const [[outcome]] = (await evaluate([{ ...GAS, expected: "Oxygen" }], { model })).rows[0].outcomes;
    expect(replay(outcome, {}).confidence).toBe(outcome.confidence);
  });
});

describe("auto without log-probabilities", () => {
  test.each([3, 10, 40])(
    "asks twice among %i choices, after one call that finds out for all the rows",
    async (count) => {
      const choices = Array.from({ length: count }, (_, index) => `label ${index}`);
      const model = scripted(() => "Answer: label 1\nConfidence: 80%");
      const rows = Array.from({ length: 12 }, (_, row) => `Row ${row}`);
      for await (const { result } of score(rows, { model, choices })) expect(result.confidence).toBe(0.8);
      expect(model.requests).toHaveLength(25);
    },
  );

  test("asks a third time on disagreement, each time in another order and template", async () => {
    const result = await ask({ ...GAS, model: claiming("m", ["Oxygen", 90], ["Nitrogen", 60], ["Oxygen", 60]) });
    const prompts = result.evidence.map(({ messages }) => messages[0].content);
    expect([result.answer, result.confidence]).toEqual(["Oxygen", 0.5]);
    expect(new Set(prompts.map((prompt) => shownChoices(prompt)[0][1])).size).toBe(3);
    expect(new Set(prompts.map((prompt) => prompt.slice(0, 12))).size).toBe(3);
  });

  test("a user's n is the number asked, and --read vote counts votes as before", async () => {
    const model = claiming("m", ["Oxygen", 90]);
    expect((await ask({ ...GAS, model, n: 5 })).evidence).toHaveLength(5);
    expect(await ask({ ...GAS, model, method: { read: "vote" } })).toMatchObject({
      confidence: 1,
      usage: { calls: 3 },
    });
  });

  test("a reply that lists only its own token is a reading, where others have alternatives", async () => {
    const sure = (prompt) => {
      const reply = byWeights(prompt, { Oxygen: 1 });
      return { ...reply, tokens: [{ ...reply.tokens[0], alternatives: [] }] };
    };
    const model = scripted((prompt, { sample }) =>
      sample === 0 ? sure(prompt) : byWeights(prompt, { Oxygen: 55, Nitrogen: 45 }),
    );
    const result = await ask({ ...GAS, model });
    expect([result.confidence, codes(result)]).toEqual([0.7, []]);
  });

  test("a profile keeps its reader, even when the model gains log-probabilities", async () => {
    const rows = Array.from({ length: 30 }, (_, row) => ({ ...GAS, question: `Row ${row}`, expected: "Oxygen" }));
    const { profile } = await tune(rows, {
      model: claiming("scripted", ["Oxygen", 90]),
      method: "auto",
      maxError: 0.2,
    });
    const model = scripted((prompt, { logprobs }) =>
      logprobs ? byWeights(prompt, { Oxygen: 1 }) : stating(prompt, "Oxygen", 90),
    );
    expect(await ask({ question: "New", model, profile })).toMatchObject({
      decision: "accept",
      certified: true,
      usage: { calls: 2 },
    });
    expect((await ask({ ...GAS, model: believing({ Oxygen: 3, Nitrogen: 1 }) })).method.read).toBe("letters");
  });

  test("the cache remembers that a model has none, for later commands and dry runs", async () => {
    const server = await serve((body) => completion(stating(promptOf(body), "red", 70)));
    const flags = ["--labels", "red,green,blue", "--cache-dir", scratch(), "--json", ...server.flags];
    const calls = async (question) => JSON.parse((await cli(["ask", question, ...flags])).stdout).usage.calls;
    expect([await calls("First?"), await calls("Second?")]).toEqual([3, 2]);
    const estimate = await cli(["score", "-", "--dry-run", ...flags], { input: "question\nThird?\n" });
    expect(JSON.parse(estimate.stdout).calls).toBe(2);
  });
});
