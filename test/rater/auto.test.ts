import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ask, evaluate, replay, tune } from "../../src/index.js";
import { localModel } from "../../src/local.js";
import { readLabelled } from "../../src/node.js";
import { poolAsPlanned } from "../../src/pool/mean.js";
import { withRequest } from "../../src/serve/requests.js";
import { write } from "../support/files.js";
import { byWeights, scripted } from "../support/models.js";

const LOCAL = { logprobs: true, replyStart: true };
const DEFAULT = { ...LOCAL, understatesLabels: true };
const choices = ["red", "blue", "green", "grey"];
const question = "Which colour is it?";
const modelOf = (weights, capabilities, bias) =>
  scripted((prompt) => byWeights(prompt, weights, bias), { capabilities });

describe("on a question's own choices", () => {
  const clear = { red: 0.7, blue: 0.1, green: 0.1, grey: 0.1 };

  test.each([
    // Each reading adds red's weight less blue's to the lead, which must pass 0.5.
    [0.7, 0.1, 2],
    [0.45, 0.25, 3],
    [0.4, 0.3, 4],
  ])("weights of %d and %d take %d calls", async (red, blue, calls) => {
    const rest = (1 - red - blue) / 2;
    const result = await ask({ question, choices, model: modelOf({ red, blue, green: rest, grey: rest }, LOCAL) });
    expect(result).toMatchObject({ answer: "red", confidence: red, stoppedEarly: calls < 4, usage: { calls } });
  });

  test("tune keeps the stop", async () => {
    const rows = Array.from({ length: 60 }, (_, row) => ({
      question: `${row}. ${question}`,
      choices,
      expected: "red",
    }));
    const { profile } = await tune(rows, { model: modelOf(clear, LOCAL), method: "auto" });
    expect(profile.method.stop).toEqual({ lead: 0.5 });
  });

  test("a model that follows the letter is read in every order", async () => {
    const model = modelOf({ red: 1, blue: 1, green: 1, grey: 1 }, LOCAL, 97);
    expect(await ask({ question, choices, model })).toMatchObject({ confidence: 0.25, usage: { calls: 4 } });
  });

  test.each([
    ["a hosted model", { model: modelOf(clear, { logprobs: true }) }, 4],
    ["the user's own n", { n: 4 }, 4],
    ["a given answer", { answer: "blue" }, 4],
    ["a panel", { panel: [{ ...modelOf(clear, LOCAL), id: "other" }] }, 4],
    ["three choices", { choices: choices.slice(0, 3) }, 3],
    ["eight choices, of which half are read", { choices: [...choices, "a1", "a2", "a3", "a4"] }, 4],
  ])("%s", async (_, options, calls) => {
    expect((await ask({ question, choices, model: modelOf(clear, LOCAL), ...options })).usage.calls).toBe(calls);
  });
});

describe("on labels", () => {
  const flat = { red: 0.4, blue: 0.2, green: 0.2, grey: 0.2 };
  const table = [
    "text,label",
    ...Array.from({ length: 60 }, (_, row) => `Item ${row},${choices[row < 3 ? row + 1 : 0]}`),
  ];
  const rows = () => readLabelled(write("labels.csv", table.join("\n")));

  test("only the default model is known to understate them", async () => {
    expect((await localModel()).capabilities.understatesLabels).toBe(true);
    expect((await localModel(write("other.gguf", "GGUF"))).capabilities.understatesLabels).toBeUndefined();
  });

  test.each([
    // 2^4 against three times 1.
    [DEFAULT, 16 / 19],
    [LOCAL, 0.4],
  ])("every order is read, and the mean is sharpened only there", async (capabilities, confidence) => {
    const run = await evaluate(await rows(), { model: modelOf(flat, capabilities), limit: 1 });
    const [[outcome]] = run.rows[0].outcomes;
    expect(outcome.cost.calls).toBe(4);
    expect(outcome.confidence).toBeCloseTo(confidence, 9);
    expect(replay(outcome, {}).confidence).toBe(outcome.confidence);
    expect(replay(outcome, { to: 1 }).confidence).toBeCloseTo(0.4, 9);
  });

  test("a profile keeps the power, and its answer sets go by the sharpened probabilities", async () => {
    const model = modelOf(flat, DEFAULT);
    const { profile } = await tune(await rows(), { model, method: "auto", maxError: 0.2, answerSets: 0.8 });
    expect(profile.answerSet.minProbability).toBeCloseTo(16 / 19, 9);
    expect(await ask({ question, model, profile })).toMatchObject({ certified: true, answerSet: ["red"] });
  });

  test("a shortlist gets half the power, and the weight outside it stays there", async () => {
    const many = [...choices, ...Array.from({ length: 8 }, (_, index) => `shade ${index}`)];
    const score = async (requests) =>
      requests.map(() => ({ logLikelihoods: many.map((_, place) => Math.log(place < 4 ? 0.2 : 0.025)) }));
    const model = { ...modelOf(flat, { ...DEFAULT, sharedScoring: true }), score };
    expect((await ask({ question, choices: many, model, method: { sharpen: 4 } })).confidence).toBeCloseTo(
      (0.8 * 4) / 7,
      9,
    );
  });

  test.each([
    [{ n: 4 }, 16 / 19],
    [{ method: { read: "letters" } }, 16 / 19],
    [{ method: { stop: "decided" }, threshold: 0.1 }, 16 / 19],
    [{ method: { stop: { agree: 2 } } }, 16 / 19],
    [{ n: 2 }, 0.4],
    [{ n: 1, method: { sharpen: 4 } }, 0.4],
    [{ method: { sharpen: 4, vary: ["template"] } }, 0.4],
  ])("a job's shared choices are sharpened when they are read in whole rounds: %j", async (settings, confidence) => {
    const run = await evaluate([{ question, expected: "red" }], {
      model: modelOf(flat, DEFAULT),
      choices,
      ...settings,
    });
    expect(run.rows[0].outcomes[0][0].confidence).toBeCloseTo(confidence, 9);
  });

  test("a row's or a request's own choices are no labels", async () => {
    const settings = { model: modelOf(flat, DEFAULT), choices: ["a", "b", "c"], sharedChoices: true };
    const run = await evaluate([{ question, choices, expected: "red" }], settings);
    expect(run.rows[0].outcomes[0][0].confidence).toBe(0.4);
    expect((await ask(withRequest(settings, { question, choices }, 16))).confidence).toBe(0.4);
  });

  test("votes and two labels are left as they are", async () => {
    const votes = scripted((_, { sample }) => (sample === 0 ? "blue" : "red"));
    const method = { sharpen: 4 };
    expect((await ask({ question, choices, model: votes, method: { ...method, read: "vote" } })).confidence).toBe(0.75);
    const two = await ask({
      question,
      choices: ["red", "blue"],
      model: modelOf({ red: 0.6, blue: 0.4 }, DEFAULT),
      method,
    });
    expect(two.confidence).toBe(0.6);
  });

  test("sharpening keeps the answer and the weight that backs nothing", () => {
    const reading = fc
      .array(fc.integer({ min: 1, max: 25 }), { minLength: 4, maxLength: 4 })
      .map((all) =>
        all.map((weight, place) => ({ answer: choices[place], probability: weight / 100, logLikelihood: 0 })),
      );
    const total = ({ distribution }) => distribution.reduce((sum, { probability }) => sum + probability, 0);
    const holds = (readings) => {
      const [plain, sharp] = [poolAsPlanned(readings, {}), poolAsPlanned(readings, { sharpen: 4 })];
      expect([sharp.answer, sharp.unanswered]).toEqual([plain.answer, plain.unanswered]);
      expect(total(sharp)).toBeCloseTo(total(plain), 9);
      expect(sharp.confidence).toBeGreaterThan(plain.confidence - 1e-9);
    };
    fc.assert(fc.property(fc.array(reading, { minLength: 1, maxLength: 5 }), holds), { seed: 1 });
  });
});
