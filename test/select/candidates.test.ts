import { describe, expect, test } from "vitest";
import { ask, tune } from "../../src/index.js";
import { candidatesIn } from "../../src/parse/candidates.js";
import { believing, byWeights, codes, GAS, replying, scripted, topTokens } from "../support/models.js";

const question = "What is the capital of France?";
const NONE = "None of the other options is right";
const short = { name: "sampling", reasoning: false };
const never = () => false;

/** Lists candidates, judges by `entails(first, second)`, and reads letters by weight. */
function contrasting(list, weights, entails = never) {
  return scripted((prompt) => {
    const pair = /First answer: (.*)\nSecond answer: (.*)/.exec(prompt);
    if (pair) return entails(pair[1], pair[2]) ? "Yes" : "No";
    return prompt.includes("List up to") ? list : byWeights(prompt, weights);
  });
}

describe("self-contrast", () => {
  const weights = { Paris: 6, Lyon: 2, "The City of Light": 1, [NONE]: 2 };
  const list = "1. Paris\n2. Lyon\n3. The City of Light\n4. paris.";

  test("merges candidates that entail each other both ways, and adds the extra choice", async () => {
    const model = contrasting(list, weights, (...pair) => pair.includes("The City of Light") && pair.includes("Paris"));
    const result = await ask({ question, model, method: "self-contrast" });
    expect(result).toMatchObject({ answer: "Paris", confidence: 0.6, noneOfThese: 0.2, unanswered: 0 });
    expect(result.distribution.map(({ answer }) => answer)).toEqual(["Paris", "Lyon"]);
    // One list, Paris against Lyon once, Paris against the City of Light both ways, and 8 readings.
    expect(result.usage.calls).toBe(12);
    expect(new Set(result.evidence.map(({ choices }) => choices.indexOf(NONE))).size).toBeGreaterThan(1);
  });

  test("entailment one way is not enough", async () => {
    const result = await ask({
      question,
      model: contrasting(list, weights, (first) => first === "Paris"),
      method: "self-contrast",
    });
    expect(result.confidence).toBeCloseTo(6 / 11, 9);
  });

  test("each step has its switch", async () => {
    const plain = await ask({
      question,
      model: contrasting(list, weights),
      method: { name: "self-contrast", noneOfThese: false, group: "spelling" },
    });
    expect(plain.confidence).toBeCloseTo(6 / 9, 9);
    expect(plain.usage.calls).toBe(9);
    const model = scripted((prompt, { sample }) =>
      /^A\. /m.test(prompt) ? byWeights(prompt, weights) : ["Paris", "Lyon"][sample % 2],
    );
    expect(
      (await ask({ question, model, judge: never, method: { name: "self-contrast", propose: "sampled" } })).confidence,
    ).toBe(0.6);
  });

  test("it reads by text or by votes too", async () => {
    const score = async (batch) =>
      batch.map(({ continuations }) => ({
        logLikelihoods: continuations.map((text) => Math.log(weights[text.trim()])),
      }));
    const model = scripted(
      (prompt, { sample }) => (prompt.includes("List up to") ? "1. Paris\n2. Lyon" : sample < 6 ? "Paris" : "Lyon"),
      { score },
    );
    expect(
      (await ask({ question, model, judge: never, method: { name: "self-contrast", read: "text" } })).confidence,
    ).toBe(0.6);
    expect(
      (await ask({ question, model, judge: never, method: { name: "self-contrast", read: "vote" } })).confidence,
    ).toBe(0.75);
  });

  test("when the extra choice wins, it doesn't know", async () => {
    const model = contrasting("1. Lyon\n2. Nice", { Lyon: 2, Nice: 1, [NONE]: 7 });
    expect(await ask({ question, model })).toMatchObject({
      answer: null,
      confidence: 0,
      noneOfThese: 0.7,
      distribution: [{ answer: "Lyon", probability: 0.2 }, { answer: "Nice" }],
    });
    expect((await ask({ question, model, method: { name: "self-contrast", asPublished: true } })).confidence).toBe(0.7);
  });

  test("one candidate never wins unopposed, and none gives no answer", async () => {
    const result = await ask({
      question,
      model: contrasting("1. Paris\n2. Paris\n3. PARIS", weights),
      method: { name: "self-contrast", noneOfThese: false },
    });
    expect(result.confidence).toBe(0.75);
    expect(codes(result)).toContain("one-candidate");
    expect(await ask({ question, model: scripted(() => "I don't know.") })).toMatchObject({
      answer: null,
      confidence: 0,
      unanswered: 1,
      usage: { calls: 1 },
    });
  });

  test("auto takes 7 calls for five unrelated candidates", async () => {
    const result = await ask({
      question,
      model: contrasting("1. Paris\n2. Lyon\n3. Nice\n4. Lille\n5. Metz\n6. Brest", weights),
    });
    expect(result).toMatchObject({ answer: "Paris", confidence: 0.6, usage: { calls: 7 } });
  });

  test.each([
    ["Here are some:\n- **Paris**: the seat of government\n- Lyon\nHope that helps.", ["Paris", "Lyon"]],
    ["1. Paris, 2. Lyon", ["Paris", "Lyon"]],
    ['["Paris", "Lyon"]', ["Paris", "Lyon"]],
    ["Paris.", ["Paris"]],
    ['1. "Help!".\n2. "Help!" by "them"', ["Help!", '"Help!" by "them"']],
    ["<think>1. Rome</think>1) 1945\n2) 3.5", ["1945", "3.5"]],
  ])("the list %j", (text, candidates) => expect(candidatesIn({ text })).toEqual(candidates));

  test("a candidate that was cut off is dropped", () => {
    expect(candidatesIn({ text: "1. Paris\n2. Marse", finish: "length" })).toEqual(["Paris"]);
  });
});

describe("votes on free text", () => {
  test.each([
    "sampling",
    "synonym",
    "swap",
    "delete",
    "insert",
    "autoaugment",
    "paraphrase",
    "backtranslate",
    "randaugment",
  ])("%s merges equal spellings with no call", async (method) => {
    const judge = scripted(() => "No");
    const model = replying("Paris", "paris.", "It is Paris", "Think.\nAnswer: **Paris**", "I don't know");
    const result = await ask({ question, model, judge, rewriter: () => question, method });
    expect(result).toMatchObject({ answer: "Paris", confidence: 0.8, unanswered: 0.2 });
    expect(judge.requests).toHaveLength(0);
  });

  test.each([
    ["1945", "1954"],
    ["in 1945", "in 1954"],
    ["-5", "5"],
    ["2.5 m", "25 m"],
    ["02134", "2134"],
    ["9400111899223197428490", "9400111899223197428491"],
  ])("%j and %j never merge", async (a, b) => {
    expect((await ask({ question, model: replying(a, b), judge: () => true, method: short, n: 2 })).confidence).toBe(
      0.5,
    );
  });

  test.each([
    [question, "Paris", "The capital of France is Paris.", 1],
    [question, "Paris", "Paris is the capital of France.", 1],
    [question, "Paris", "The capital of France is not Paris.", 0.5],
    ["How many legs?", "Eight.", "8", 1],
    ["How many?", "1,200", "1200", 1],
    ["Which?", "B-", "B", 0.5],
    ["Which?", "x/y", "x*y", 0.5],
    ["Which?", "3.10", "3.1", 0.5],
    ["Paris or Lyon?", "Paris is larger", "Lyon is larger", 0.5],
  ])("to %j, %j and %j agree at %d with no judge", async (asked, a, b, confidence) => {
    expect((await ask({ question: asked, model: replying(a, b), judge: never, method: short, n: 2 })).confidence).toBe(
      confidence,
    );
  });

  test("symbols are no punctuation", async () => {
    expect(
      (await ask({ question, model: replying("C", "C++", "C#", "c."), judge: never, method: short, n: 4 })).confidence,
    ).toBe(0.5);
  });

  test("no pair is judged twice, and an unclear judge merges nothing", async () => {
    const judge = scripted(() => "Hmm");
    const result = await ask({
      question,
      model: replying("Paris", "Lyon", "Lyon", "Nice", "Paris", "nice"),
      judge,
      method: short,
      n: 6,
    });
    expect(judge.requests).toHaveLength(3);
    expect(result.distribution).toHaveLength(3);
    expect(codes(result)).toEqual(["judge-unclear"]);
  });
});

describe("baselines", () => {
  const sample = (text, ...logprobs) => ({
    text,
    tokens: logprobs.map((logprob) => ({ text, logprob, alternatives: [] })),
  });
  const samples = [
    sample("Paris", -1),
    sample("paris.", -0.5, -1.5),
    sample("Lyon", -1, -1, -1),
    sample("Lyon", -2, -2),
  ];
  const run = (method, other, replies = samples, more = {}) => {
    const model = scripted((prompt, request) =>
      prompt.includes("Proposed") ? other : request.temperature === 0 ? "Paris" : replies[request.sample],
    );
    return ask({ question, model, judge: never, method, n: method === "stated" ? 1 : 4, ...more });
  };

  test("entropy is the mean negative log-likelihood, whole or by token", async () => {
    expect(await run("entropy")).toMatchObject({
      answer: "Paris",
      scale: "rank",
      confidence: expect.closeTo(Math.exp(-10 / 4), 9),
    });
    expect((await run("normalized-entropy")).confidence).toBeCloseTo(Math.exp(-5 / 4), 9);
  });

  test("semantic entropy weighs groups by likelihood, or by count without one", async () => {
    const paris = 2 / (3 + 1 / Math.E);
    expect((await run("semantic-entropy")).confidence).toBeCloseTo(paris ** paris * (1 - paris) ** (1 - paris), 9);
    expect((await run("semantic-entropy", "", ["Paris", "Paris", "Lyon", "Lyon"])).confidence).toBeCloseTo(0.5, 9);
    await expect(run("entropy", "", ["Paris", "Paris", "Lyon", "Lyon"])).rejects.toThrow(/no log-probabilities/);
  });

  test("refusals have little entropy, and are no certainty", async () => {
    const refusal = sample("I don't know", -0.001);
    expect((await run("semantic-entropy", "", [samples[0], refusal, refusal, refusal])).confidence).toBe(0.25);
    expect((await run("entropy", "", [refusal, refusal, refusal, refusal])).confidence).toBe(0);
  });

  test("p-true shows the samples, and reads true against false", async () => {
    const result = await run(
      "p-true",
      topTokens([
        ["A", 0.6],
        ["B", 0.2],
        ["The", 0.2],
      ]),
    );
    expect(result).toMatchObject({
      answer: "Paris",
      scale: "raw",
      confidence: expect.closeTo(0.75, 9),
      usage: { calls: 6 },
    });
    expect(result.steps.at(-1).messages[0].content).toContain("Paris; Paris; Lyon; Lyon\nProposed answer: Paris");
  });

  test("the greedy answer stays as it is when the judge merges it with a sample", async () => {
    const replies = ["Lyon", "Lyon", "Paris", "Lyon"];
    const gullible = { judge: () => true };
    expect((await run("semantic-entropy", "", replies, gullible)).answer).toBe("Paris");
    const checked = await run(
      "p-true",
      topTokens([
        ["A", 0.6],
        ["B", 0.4],
      ]),
      replies,
      gullible,
    );
    expect(checked.answer).toBe("Paris");
    expect(checked.steps.at(-1).messages[0].content).toContain("Proposed answer: Paris");
  });

  test("stated takes a percentage and nothing else", async () => {
    expect(await run("stated", "Confidence: 9.5%")).toMatchObject({
      answer: "Paris",
      confidence: 0.095,
      usage: { calls: 2 },
    });
    for (const reply of ["9.5", "Quite sure", "150%", "80-90%", "60% or 70%", "I am not 100% sure."])
      await expect(run("stated", reply)).rejects.toThrow(/percentage/);
  });

  test("a given answer is rated by p-true, and refused by an entropy", async () => {
    expect(
      await run(
        "p-true",
        topTokens([
          ["B", 0.9],
          ["A", 0.1],
        ]),
        samples,
        { answer: "Rome" },
      ),
    ).toMatchObject({ answer: "Rome", confidence: expect.closeTo(0.1, 9) });
    await expect(run("entropy", "", samples, { answer: "Rome" })).rejects.toThrow(/can't rate a given/);
  });
});

describe("a given answer", () => {
  test("a choice comes back unchanged, and the distribution shows what the model prefers", async () => {
    const model = believing({ Oxygen: 1, "Carbon dioxide": 3 });
    expect(await ask({ ...GAS, model, answer: "oxygen" })).toMatchObject({
      answer: "oxygen",
      confidence: 0.25,
      distribution: [{ answer: "Carbon dioxide" }, {}, {}],
    });
    await expect(ask({ ...GAS, model, answer: "Helium" })).rejects.toThrow(/not one of the choices/);
  });

  test("a boolean and a number", async () => {
    expect(await ask({ question, type: "boolean", model: believing({ Yes: 3, No: 1 }), answer: false })).toMatchObject({
      answer: false,
      confidence: 0.25,
    });
    const model = replying("1200", "7", "7", "7", "1,200");
    expect(await ask({ question, type: "number", model, method: "sampling", n: 5, answer: "$1,200" })).toMatchObject({
      answer: "$1,200",
      confidence: 0.4,
    });
    expect((await ask({ question, type: "number", model, answer: 0 })).confidence).toBe(0);
  });

  test("free text joins the candidates, or stands for the one that it equals", async () => {
    const model = contrasting("1. Paris\n2. Lyon", { Paris: 6, "It is Paris.": 6, Lyon: 1, Rome: 1, [NONE]: 2 });
    expect(await ask({ question, model, answer: "Rome" })).toMatchObject({ answer: "Rome", confidence: 0.1 });
    expect((await ask({ question, model, answer: "It is Paris." })).confidence).toBeCloseTo(6 / 9, 9);
    expect(
      (await ask({ question, model: replying("Paris", "Lyon"), judge: never, method: short, n: 2, answer: "LYON" }))
        .confidence,
    ).toBe(0.5);
  });
});

test.each([
  ["x=-3", "x=3", 0],
  ["(-2, 3)", "(2, 3)", 0],
  ["-$500", "$500", 0],
  ["10^-3", "10^3", 0],
  [".5", "5", 0],
  ["10²", "102", 0],
  ["x = −3", "x=-3", 1],
  ["COVID-19", "Covid 19", 1],
])("%j against %j is %d with no judge", async (answer, reply, confidence) => {
  const asked = { question: "Solve it.", answer, model: replying(reply), method: short, n: 1, judge: never };
  expect((await ask(asked)).confidence).toBe(confidence);
});

test("a judge function must give a boolean", async () => {
  const asked = { question, model: replying("Paris", "Lyon"), method: short, n: 2, judge: () => "Yes" };
  await expect(ask(asked)).rejects.toThrow(/true or false/);
});

test("the candidates are asked for with the user's template and examples", async () => {
  const model = contrasting("1. Paris", { Paris: 1 });
  await ask({ question, model, template: "RULE\n{question}", examples: [{ question: "Of Peru?", answer: "Lima" }] });
  expect(model.requests[0].messages[0].content).toMatch(/Answer: Lima.*RULE.*List up to/s);
});

describe("auto on free text, where the model continues a started reply", () => {
  const question = "Which city is the capital of Australia?";
  const capabilities = { logprobs: true, replyStart: true };
  const token = (text, chance) => ({ text, logprob: Math.log(chance), alternatives: [] });
  const greedy = { text: " Canberra", tokens: [token(" Can", 0.5), token("berra", 0.8)] };
  const modelOf = (first, ...samples) =>
    scripted((_, { temperature, sample }) => (temperature === 0 ? first : samples[sample]), { capabilities });

  test("asks once, and the confidence is that reply's probability", async () => {
    expect(await ask({ model: modelOf(greedy), question })).toMatchObject({
      answer: "Canberra",
      confidence: 0.4,
      distribution: [{ answer: "Canberra", probability: 0.4 }],
      unanswered: 0,
      scale: "raw",
      usage: { calls: 1 },
    });
  });

  test("believes a certain reply only if the server lists a runner-up", async () => {
    const certain = (alternatives) => ({ text: " Canberra", tokens: [{ ...token(" Canberra", 1), alternatives }] });
    const real = await ask({ model: modelOf(certain([token(" Sydney", 1e-9)])), question });
    expect(real.confidence).toBe(1);
    for (const reply of [
      certain([]),
      certain([{ text: " Sydney", logprob: -9999 }]),
      " Canberra",
      { ...greedy, text: " Canberra West" },
    ])
      await expect(ask({ model: modelOf(reply), question })).rejects.toThrow(/no log-probabilities.*stated/);
  });

  test("leaves a thought out of the probability, and is not changed by a wish to stop early", async () => {
    const thought = "<think>Hm.</think>";
    const reply = { text: thought + greedy.text, tokens: [token(thought, 0.01), ...greedy.tokens] };
    const result = await ask({ model: modelOf(reply), question, method: { stop: "decided" }, threshold: 0.3 });
    expect(result).toMatchObject({ confidence: 0.4, decision: "accept", usage: { calls: 1 } });
  });

  test("goes by a stated confidence if a server that declared none has no log-probabilities", async () => {
    const model = scripted(() => " Canberra\nConfidence: 70%", { capabilities: { replyStart: true } });
    expect(await ask({ model, question })).toMatchObject({ confidence: 0.7, method: { read: "stated" } });
  });

  test("with samples, keeps the greedy answer at the mean of its probability and their agreement", async () => {
    const model = modelOf(greedy, " Sydney", " Sydney", " Sydney", " canberra.");
    const result = await ask({ model, question, n: 4 });
    expect(result).toMatchObject({
      answer: "Canberra",
      confidence: (0.4 + 0.25) / 2,
      scale: "raw",
      usage: { calls: 5 },
    });
  });

  test("gives 0 when that answer is a refusal, and uses a judge that is named", async () => {
    const samples = Array(4).fill(" The ACT");
    const refused = await ask({ model: modelOf({ ...greedy, text: " I don't know." }, ...samples), question });
    expect(refused).toMatchObject({ answer: null, confidence: 0 });
    expect((await ask({ model: modelOf(greedy, ...samples), question, judge: () => true })).confidence).toBe(0.7);
  });

  test.each([
    [" Unknown", null, 0],
    [" N/A.", null, 0],
    [" Unknown Pleasures", "Unknown Pleasures", 0.5],
  ])("reads %j as the answer %j, at %d", async (text, answer, confidence) => {
    const model = modelOf({ ...greedy, text, tokens: [token(text, 0.5)] });
    expect(await ask({ model, question })).toMatchObject({ answer, confidence });
  });

  test("is saved in a profile, which then certifies", async () => {
    const model = modelOf(greedy, ...Array(4).fill(" Canberra"));
    const rows = Array.from({ length: 40 }, (_, index) => ({
      question: `${index}. ${question}`,
      expected: "Canberra",
    }));
    const { profile } = await tune(rows, { model, method: "auto", maxError: 0.1 });
    expect(profile.method.pool).toBe("likelihood");
    expect(await ask({ model, question, profile })).toMatchObject({ certified: true, decision: "accept" });
  });
});
