import { describe, expect, test } from "vitest";
import { ask } from "../../src/index.js";
import { believing, byWeights, GAS, replying, scripted, shownChoices, topTokens } from "../support/models.js";

const scoring = (logLikelihoodOf, extra = {}) => {
  const scored = [];
  const score = async (batch) =>
    batch.map((request) => {
      scored.push(request);
      return { logLikelihoods: request.continuations.map((text) => logLikelihoodOf(text.trim())) };
    });
  return { scored, score, ...extra };
};

describe("pooling", () => {
  test("a vote's confidence is its share of all n, with replies that have no answer", async () => {
    const result = await ask({
      ...GAS,
      model: replying("B", "Answer: B", "A", "No clue", { text: "", finish: "refusal" }),
      method: "sampling",
    });
    expect(result).toMatchObject({
      answer: "Carbon dioxide",
      confidence: 0.4,
      agreed: 2,
      unanswered: 0.4,
      scale: "raw",
    });
    expect(result.distribution).toEqual([
      { answer: "Carbon dioxide", probability: 0.4 },
      { answer: "Oxygen", probability: 0.2 },
      { answer: "Nitrogen", probability: 0 },
    ]);
    // The unreadable reply is asked for again, and the refusal is not.
    expect(result.usage).toEqual({
      calls: 6,
      cachedCalls: 0,
      inputTokens: 60,
      reusedInputTokens: 0,
      outputTokens: 12,
      cost: null,
    });
  });

  test("a single vote is flagged", async () => {
    expect((await ask({ ...GAS, model: replying("B"), method: "sampling", n: 1 })).warnings).toMatchObject([
      { code: "one-vote" },
    ]);
  });

  test("rotations cancel a bias for the first letter", async () => {
    const model = believing({ Oxygen: 1, "Carbon dioxide": 2, Nitrogen: 1 }, 3);
    expect((await ask({ ...GAS, model, method: "single" })).answer).toBe("Oxygen");
    // Carbon dioxide gets 2/6, 6/8 and 2/6.
    const result = await ask({ ...GAS, model });
    expect(result).toMatchObject({
      answer: "Carbon dioxide",
      agreed: 1,
      method: { name: "auto", n: 3, read: "letters" },
    });
    expect(result.confidence).toBeCloseTo(17 / 36, 9);
    expect(result.ambiguity).toBeCloseTo((2 * (5 / 36) ** 2 + (10 / 36) ** 2) / 3, 9);
  });

  test("the softmax temperature acts on each reading", async () => {
    const result = await ask({
      ...GAS,
      model: believing({ Oxygen: 1, "Carbon dioxide": 9, Nitrogen: 4 }),
      method: { name: "cape", softmaxTemperature: 2 },
    });
    expect(result.confidence).toBeCloseTo(3 / 6, 9);
    expect(result.evidence).toHaveLength(8);
  });

  test("the text reader scores each choice with its end, except as published", async () => {
    const model = scripted(
      () => "",
      scoring((text) => (text === "Oxygen" ? -1 : -2)),
    );
    const result = await ask({ ...GAS, model, method: { name: "cape", read: "text" } });
    expect(result.confidence).toBeCloseTo(1 / (1 + 2 / Math.E), 9);
    expect(result.evidence[0].reading.find(({ answer }) => answer === "Oxygen").logLikelihood).toBe(-1);
    await ask({ ...GAS, model, method: { name: "single", read: "text", asPublished: true } });
    expect([model.scored[0].end, model.scored.at(-1).end]).toEqual([true, false]);
  });

  test("yes or no gives a boolean, and the word counts as its letter", async () => {
    const model = scripted((prompt) =>
      topTokens([
        ["No", 0.5],
        [shownChoices(prompt).find(([, text]) => text === "No")[0], 0.25],
        ["Yes", 0.25],
      ]),
    );
    expect(await ask({ question: "Is ice hot?", type: "boolean", model })).toMatchObject({
      answer: false,
      confidence: 0.75,
      method: { n: 4 },
    });
  });

  test("equal choices share one answer, and a description is shown but not returned", async () => {
    const choices = ["red", "red", { label: "blue", description: "like the sea" }];
    const result = await ask({ question: "Which?", choices, model: believing({ red: 1, "blue: like the sea": 3 }) });
    expect(result.distribution).toEqual([
      { answer: "blue", probability: 0.75 },
      { answer: "red", probability: 0.25 },
    ]);
  });

  test("a threshold decides, and certifies nothing", async () => {
    const model = replying("B", "B", "B", "B", "A");
    expect(await ask({ ...GAS, model, method: "sampling", threshold: 0.8 })).toMatchObject({
      decision: "accept",
      certified: false,
    });
    expect((await ask({ ...GAS, model, method: "sampling", threshold: 0.81 })).decision).toBe("review");
    expect((await ask({ ...GAS, model: scripted(() => "?"), method: "sampling", threshold: 0 })).decision).toBe(
      "review",
    );
  });

  test("stopping early never changes a decision or an accepted answer", async () => {
    let calls = 0;
    for (let pattern = 0; pattern < 3 ** 5; pattern++) {
      const replies = [...pattern.toString(3).padStart(5, "0")].map((digit) => ["A", "B", "I don't know"][digit]);
      for (const threshold of [0.4, 0.8]) {
        const options = { ...GAS, model: replying(...replies), threshold };
        const [whole, early] = [
          await ask({ ...options, method: "sampling" }),
          await ask({ ...options, method: { name: "sampling", stop: "decided" } }),
        ];
        expect(early.decision).toBe(whole.decision);
        if (whole.decision === "accept") expect(early.answer).toBe(whole.answer);
        expect(early.stoppedEarly).toBe(early.usage.calls < 5);
        calls += early.usage.calls;
      }
    }
    expect(calls).toBeLessThan(0.9 * 5 * 2 * 3 ** 5);
  });
});

describe("77 choices", () => {
  const choices = Array.from({ length: 77 }, (_, index) => `label_${index}`);

  test("a shortlist by the text reader leaves its outside weight outside", async () => {
    const first = {
      label_5: 0.4,
      label_6: 0.2,
      label_7: 0.1,
      label_8: 0.1,
      label_9: 0.08,
      label_10: 0.07,
      label_11: 0.05,
    };
    const scorer = scoring((text) => (first[text] ? Math.log(first[text]) : null), {
      capabilities: { sharedScoring: true },
    });
    const result = await ask({
      question: "Which?",
      choices,
      model: scripted((prompt) => byWeights(prompt, { label_5: 1, label_6: 3 }), scorer),
    });
    expect(result.answer).toBe("label_6");
    expect(result.confidence).toBeCloseTo(0.8 * 0.75, 9);
    expect(result.distribution.find(({ answer }) => answer === "label_9").probability).toBeCloseTo(0.08, 9);
    expect(result).toMatchObject({ unanswered: 0, usage: { calls: 5 } });
    expect(result.distribution).toHaveLength(77);
  });

  test("without scoring, sampled labels make the shortlist", async () => {
    const sampling = (...labels) =>
      scripted(
        (prompt, { sample }) =>
          /^A\. /m.test(prompt) ? byWeights(prompt, { label_7: 1, label_70: 4 }) : labels[sample],
        { capabilities: { logprobs: true } },
      );
    const split = await ask({
      question: "Which?",
      choices,
      model: sampling("label_7", "label_70", "label_7", "no label"),
    });
    expect(split).toMatchObject({ answer: "label_70", confidence: 0.6, unanswered: 0.25 });
    const agreed = await ask({
      question: "Which?",
      choices,
      model: sampling("label_7", "Label 7", "label_7.", "label_7"),
    });
    // Four votes, three that look for a runner-up, and four rotations.
    expect(agreed).toMatchObject({ answer: "label_7", method: { read: "letters" }, usage: { calls: 11 } });
  });
});

test("a shortlist of 12 follows the user's template, and reads letters where it can", async () => {
  const choices = Array.from({ length: 12 }, (_, index) => `team${index}`);
  const model = scripted((prompt) =>
    byWeights(prompt, prompt.includes("RULE") ? { team7: 7, team2: 3 } : { team1: 1 }),
  );
  const asked = { question: "Which?", choices, template: "RULE\n{question}" };
  expect(await ask({ ...asked, model })).toMatchObject({ answer: "team7", confidence: 0.7 });
  expect(await ask({ ...asked, model, n: 9, method: { read: () => "team3" } })).toMatchObject({
    answer: "team3",
    agreed: 9,
  });
});

test("a letter counts a repeated choice", async () => {
  const asked = {
    question: "Which?",
    choices: ["red", "red", "blue", "green"],
    model: believing({ blue: 1, green: 3 }),
  };
  expect((await ask({ ...asked, answer: "C" })).confidence).toBe(0.25);
  expect((await ask({ ...asked, answer: "D" })).confidence).toBe(0.75);
});

describe("a user's own parts", () => {
  test("a model's own error gets a code, and a setting in the wrong place is refused", async () => {
    const cause = new Error("down");
    const model = () => Promise.reject(cause);
    await expect(ask({ ...GAS, model })).rejects.toMatchObject({ code: "call-failed", cause });
    await expect(ask({ ...GAS, model, temperature: 0 })).rejects.toThrow("method: { temperature");
  });

  test("a model, a variation and a reader as functions", async () => {
    const result = await ask({
      ...GAS,
      model: ({ messages }) => (messages[0].content.includes("take 0") ? "Oxygen" : "Nitrogen"),
      n: 4,
      method: {
        vary: [(question, { index }) => `${question} (take ${index})`],
        async read({ messages, index }, { model }) {
          const [{ text }] = await model.generate([{ messages, temperature: 0, maxTokens: 5, sample: index }]);
          return [{ answer: text, probability: 0.8 }];
        },
      },
    });
    expect(result).toMatchObject({ answer: "Nitrogen", confidence: 0.6, unanswered: 0.2, usage: { calls: 4 } });
  });

  test.each([
    ["Helium"],
    [[{ answer: "Oxygen", probability: Number.NaN }]],
    [[{ answer: "Oxygen", probability: 1.5 }]],
    [undefined],
  ])("a reader that returns %j is an error", (reading) =>
    expect(ask({ ...GAS, model: () => "", method: { read: () => reading } })).rejects.toThrow(/A reader returned/),
  );
});

describe("failures", () => {
  test("a failed call is an error, never a score", async () => {
    const model = scripted((_, { sample }) => (sample === 3 ? Promise.reject(new Error("down")) : "B"));
    await expect(ask({ ...GAS, model, method: "sampling" })).rejects.toThrow("down");
    await expect(ask({ ...GAS, model: () => undefined })).rejects.toThrow(/without text/);
    await expect(
      ask({
        ...GAS,
        model: scripted(
          () => "",
          scoring(() => Number.NaN),
        ),
        method: { read: "text" },
      }),
    ).rejects.toThrow(/not numbers/);
  });

  test.each([
    [{ question: " " }, /question is empty/],
    [{ choices: ["Oxygen"] }, /at least two/],
    [{ choices: ["Oxygen", ""] }, /Choice 2 is empty/],
    [{ method: "capes" }, /no method "capes".*cape, single/],
    [{ method: "constructor" }, /no method/],
    [{ method: { magnitud: 1 } }, /magnitud/],
    [{ method: "cape", choices: undefined }, /has none/],
    [{ n: 257 }, /256/],
    [{ choices: Array.from({ length: 1001 }, (_, index) => `c${index}`) }, /1000 choices/],
    [{ context: "x".repeat(2_000_001) }, /limit is 2000000/],
    [{ template: "no slot" }, /\{question\}/],
    [{ type: "number" }, /takes no choices/],
    [{ threshold: 80 }, /from 0 to 1/],
  ])("bad input %# is refused before any call", async (change, message) => {
    const model = scripted(() => "B");
    await expect(ask({ ...GAS, model, ...change })).rejects.toMatchObject({
      code: "input",
      message: expect.stringMatching(message),
    });
    expect(model.requests).toHaveLength(0);
  });

  test("the signal stops a model that ignores it", async () => {
    const controller = new AbortController();
    const model = () => new Promise(() => controller.abort(new Error("stopped")));
    await expect(ask({ ...GAS, model, signal: controller.signal })).rejects.toThrow("stopped");
  });
});
