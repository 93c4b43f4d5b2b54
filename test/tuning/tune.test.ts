import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ask, tune } from "../../src/index.js";
import { readProfile } from "../../src/node.js";
import { rateReply } from "../../src/rater/rate-reply.js";
import { nextPoint, randomPoint } from "../../src/stats/parzen.js";
import { POLICY_SPACE, toPolicies } from "../../src/tuning/policy-space.js";
import { seededRandom } from "../../src/util/random.js";
import { fixture, parseLines, read, scratch, write } from "../support/files.js";
import { byLeaning, byWeights, codes, scripted, shownChoices } from "../support/models.js";
import { cli } from "../support/programs.js";
import { serve } from "../support/serve-for-test.js";
import { leaning } from "../support/server.js";

const choices = ["red", "blue"];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
/** At 0.9 it is always right; at 0.8, half the time. */
const ROWS = times(400, (index) => ({
  question: `Item ${index} leans red by ${index % 4 ? 0.9 : 0.8}`,
  expected: index % 8 ? "red" : "blue",
}));
const model = (servedBy = "v1", id = "scripted") => scripted((prompt) => ({ ...byLeaning(prompt), servedBy }), { id });

describe("a profile", async () => {
  const tuned = await tune(ROWS, {
    model: model(),
    choices,
    instruction: "Pick.",
    method: "auto",
    maxError: 0.05,
    answerSets: 0.95,
  });
  const { profile } = tuned;
  const askWith = (weight, more = {}) =>
    ask({ question: `New leans red by ${weight}`, model: model(), profile, ...more });

  test("a fixed method is certified on every row", () => {
    expect(tuned).toMatchObject({ rawThreshold: 0.9, coverage: 0.75, profile: { guarantee: { rows: 400 } } });
    expect(tuned.sentence).toMatch(
      /^Accept at 0\.99 or above: 75% of answers pass, and with 90% certainty at most 5% of those are wrong\.$/,
    );
    expect(JSON.stringify(profile)).not.toContain("Item");
    expect(profile.method.templates).toHaveLength(8);
  });

  test("it brings its labels, calibrates, decides and gives answer sets", async () => {
    expect(await askWith(0.9)).toMatchObject({
      decision: "accept",
      certified: true,
      scale: "calibrated",
      rawConfidence: 0.9,
      confidence: tuned.threshold,
      answerSet: ["red"],
      warnings: [],
    });
    expect(await askWith(0.8)).toMatchObject({
      decision: "review",
      certified: true,
      confidence: expect.closeTo(0.5, 1),
      answerSet: ["red", "blue"],
    });
    expect(await askWith(0.8, { threshold: 0.3 })).toMatchObject({ decision: "accept", certified: false });
    expect((await askWith(0.9, { choices, seed: 5 })).certified).toBe(true);
  });

  test.each([
    [{ model: model("v1", "other") }, "the model"],
    [{ model: model("v2") }, "the served model"],
    [{ model: scripted((prompt) => ({ text: byLeaning(prompt).text, servedBy: "v1" })) }, "the reader"],
    [{ choices: ["red", "green"] }, "the labels"],
    [{ answer: "red" }, "the source of answers"],
    [{ n: 2 }, "the method"],
    [{ instruction: "Other.", threshold: 0.1 }, "the instruction"],
    [
      {
        question: undefined,
        messages: ["Swap them.", "leans red by 0.95"].map((content) => ({ role: "user", content })),
      },
      "the earlier turns",
    ],
    [{ context: "A passage." }, "the context"],
    [{ examples: [{ question: "Old", answer: "red" }] }, "the examples"],
  ])("case %# voids it", async (change, what) => {
    const result = await askWith(0.95, change);
    expect(result).toMatchObject({ decision: "review", certified: false, scale: "raw", method: { name: "auto" } });
    expect(result.answerSet).toBeUndefined();
    expect(result.warnings.at(-1)).toEqual({
      code: "profile-mismatch",
      message: expect.stringContaining(`differs: ${what}`),
    });
  });

  test("it holds when its own method is named", async () => {
    expect((await askWith(0.9, { method: "auto" })).certified).toBe(true);
  });

  test("where every row had its own context, a question needs one too", async () => {
    const rows = ROWS.map((row, index) => ({ ...row, context: `Passage ${index}` }));
    const { profile } = await tune(rows, { model: model(), choices, method: "single", maxError: 0.05 });
    expect((await askWith(0.9, { profile, context: "Another" })).certified).toBe(true);
    expect((await askWith(0.9, { profile })).warnings.at(-1).message).toContain("the use of a context");
  });

  test("a reply that was written without its system prompt is not certified", async () => {
    const rows = ROWS.map((row) => ({ ...row, answer: "red" }));
    const { profile } = await tune(rows, { model: model(), choices, system: "Rule", method: "single", maxError: 0.05 });
    const turn = (role, text) => ({ role, parts: [{ type: "text", text }] });
    const certified = async (...before) => {
      const turns = [...before, turn("user", "New leans red by 0.9")];
      const exchange = { turns, tools: [], reply: turn("assistant", "red"), isComplete: true };
      return (await rateReply(() => exchange, { model: model(), profile })).certified;
    };
    expect([await certified(turn("system", "Rule")), await certified()]).toEqual([true, false]);
  });

  test("it holds at another address only where the same model is served", async () => {
    const moved = { ...profile, pins: { ...profile.pins, model: "m@http://127.0.0.1:1/v1" } };
    const certified = async (servedBy) =>
      (await askWith(0.9, { profile: moved, model: model(servedBy, "m@http://127.0.0.1:2/v1") })).certified;
    expect([await certified("v1"), await certified("v2"), await certified("")]).toEqual([true, false, false]);
  });

  test("a damaged or newer one is refused", async () => {
    await expect(
      askWith(0.9, { profile: { ...profile, guarantee: { ...profile.guarantee, rawThreshold: -1 } } }),
    ).rejects.toThrow(/guarantee.rawThreshold/);
    await expect(askWith(0.9, { profile: { ...profile, version: 3 } })).rejects.toThrow(/newer howsure/);
    await expect(askWith(0.9, { profile: {} })).rejects.toThrow(/not a howsure profile/);
  });

  test("one of format 1 opens whole, and its guarantee still stands", async () => {
    const stored = await readProfile(fixture("profile-v1.json"));
    expect(stored).toEqual(JSON.parse(read(fixture("profile-v1.json"))));
    expect(await askWith(0.9, { profile: stored })).toMatchObject({ decision: "accept", certified: true });
  });
});

test("each field is certified on its own, one document to a row", async () => {
  const rows = times(100, (index) => ({
    question: `Invoice ${index}`,
    expected: JSON.stringify({ total: 5, date: index % 2 ? "x" : "y", tags: ["a", "b"] }),
  }));
  const options = {
    model: scripted(() => '{"total": 5, "date": "x", "tags": ["a", "b"]}\nConfidence: 100%'),
    schema: { type: "object" },
  };
  const { profile, threshold, fields } = await tune(rows, { ...options, method: "auto", maxError: 0.05 });
  expect([
    threshold,
    fields.date.threshold,
    fields.total.rawThreshold,
    profile.fields["tags[]"].guarantee.rows,
  ]).toEqual([null, null, 1, 100]);
  const result = await ask({ ...options, question: "New", profile });
  expect(result).toMatchObject({
    decision: "review",
    fields: { total: { decision: "accept", certified: true }, date: { decision: "review", certified: false } },
  });
  expect(result.confidence).toBeLessThanOrEqual(result.fields.date.confidence);
});

describe("the default search", () => {
  /** Only the other templates know which rows are hard. */
  const planted = () =>
    scripted((prompt) =>
      prompt.startsWith("Answer the multiple") ? byWeights(prompt, { red: 9, blue: 1 }) : byLeaning(prompt),
    );

  test("it drops poor methods early, and certifies on rows that chose nothing", async () => {
    const [asked, plans] = [planted(), []];
    const onPlan = (plan) => plans.push({ ...plan, spent: asked.requests.length });
    const { search, profile } = await tune(ROWS, { model: asked, choices, maxError: 0.05, onPlan });
    expect(plans).toMatchObject([{ searchRows: 120, testRows: 280, fewestRows: 45, spent: 0 }]);
    expect(asked.requests.length).toBeLessThanOrEqual(plans[0].calls);
    expect(Object.fromEntries(search.trials.map(({ name, rows }) => [name, rows]))).toEqual({
      auto: 120,
      cape: 120,
      single: 60,
      "delete, short": 60,
    });
    expect(profile).toMatchObject({ method: { name: "auto" }, guarantee: { rows: 280 } });
    const itemsOf = (requests) => new Set(requests.map(({ messages }) => /Item (\d+)/.exec(messages[0].content)?.[1]));
    const [searched, tested] = [
      itemsOf(asked.requests.slice(0, -280 * 4).filter(({ logprobs }) => logprobs)),
      itemsOf(asked.requests.slice(-280 * 4)),
    ];
    expect([searched.size, tested.size, [...tested].filter((item) => searched.has(item))]).toEqual([120, 280, []]);
  });

  test("it stays within a budget, and goes on without a method that the model can't run", async () => {
    const asked = planted();
    await tune(ROWS, { model: asked, choices, maxCalls: 2000 });
    expect(asked.requests.length).toBeLessThanOrEqual(2000);
    await expect(tune(ROWS, { model: asked, choices, maxCalls: 100 })).rejects.toThrow(
      /cheapest method takes about 400 calls/,
    );
    const { search } = await tune(ROWS, { model: scripted(() => "red"), choices });
    expect(search.trials.map(({ name }) => name)).not.toContain("single");
  });
});

describe("the papers' searches find a planted setting", () => {
  const WORDS = times(60, (index) => `q${"abcdefgh"[index % 8]}${"abcdefgh"[index >> 3]}`);
  const rows = (count) => times(count, (index) => ({ question: `${WORDS.join(" ")} #${index}`, expected: "red" }));
  const wordsIn = (prompt) => prompt.match(/\bq[a-h]{2}\b/g) ?? [];
  /** Always right, so it is best calibrated where `isPlanted` makes every vote count. */
  const answering = (isPlanted) =>
    scripted((_, { sample, messages: [{ content: prompt }] }) =>
      prompt.includes("Text: ") ? prompt.split("Text: ")[1] : sample === 0 || isPlanted(wordsIn(prompt)) ? "red" : "?",
    );
  const search = async (name, asked, count, method) =>
    tune(rows(count), { model: asked, choices, search: name, method });

  test.each([0.1, 0.2, 0.3])("the magnitude %d", async (magnitude) => {
    const tuned = await search(
      "magnitude",
      answering((words) => Math.abs(1 - words.length / 60 - magnitude) < 0.05),
      20,
      "delete",
    );
    expect(tuned.profile.method.magnitude).toBe(magnitude);
    expect(tuned.search.trials.map((trial) => trial.rows)).toEqual([10, 10, 10]);
  });

  test("RandAugment's grid", async () => {
    const { profile, search: found } = await search(
      "randaugment",
      answering(
        (words) =>
          words.filter((word, index) => index > 0 && WORDS.indexOf(word) !== WORDS.indexOf(words[index - 1]) + 1)
            .length > 25 || words.length < 44,
      ),
      40,
    );
    expect(found.trials).toHaveLength(9);
    expect(profile.method).toMatchObject({ operations: 3, magnitude: 0.3 });
  });

  test("Text AutoAugment", async () => {
    const { profile, search: found } = await search(
      "autoaugment",
      answering((words) => words.length < 58),
      16,
    );
    const deleting = (policies) =>
      policies.filter((policy) =>
        policy.some(({ operation, probability }) => operation === "delete" && probability > 0.4),
      ).length / policies.length;
    expect([found.trials.length, profile.method.policies.length]).toEqual([50, 12]);
    // A random policy does that with a chance of 0.23.
    expect(deleting(profile.method.policies)).toBeGreaterThan(0.6);
  });

  test("the softmax temperature, with one run's calls", async () => {
    // Right two times in three, with odds of 2^5.
    const asked = scripted((prompt) => byWeights(prompt, { red: 32, blue: 1 }));
    const labelled = times(600, (index) => ({ question: `Q${index}`, expected: index % 3 ? "red" : "blue" }));
    expect(
      (await tune(labelled, { model: asked, choices, search: "temperature", method: "single" })).profile.method
        .softmaxTemperature,
    ).toBe(5);
    expect(asked.requests).toHaveLength(600);
  });

  test.each([
    ["templates", 8, (prompt) => (prompt.includes("Quiz time") ? 1 : 9)],
    ["orders", 1, (prompt) => (shownChoices(prompt)[0][1] === "red" ? 2 : 9)],
  ])("an ensemble of %s, without labels", async (_, templateCount, weightOf) => {
    const asked = scripted((prompt) => byWeights(prompt, { red: weightOf(prompt), blue: 1 }));
    const { profile } = await tune(
      times(40, (index) => ({ question: `Q${index}` })),
      { model: asked, choices, search: "ensemble" },
    );
    expect(profile).toMatchObject({ method: { templateCount }, calibrator: null, guarantee: null });
  });

  test("the Parzen search beats random search over 20 seeds", () => {
    const loss = (point) =>
      toPolicies(point)
        .flat()
        .reduce(
          (sum, { operation, probability, magnitude }) =>
            sum + (operation !== "delete") + Math.abs(probability - 0.8) + (magnitude !== 0.2) / 2,
          0,
        );
    const best = (seed, next) => {
      const [random, trials] = [seededRandom(seed), []];
      while (trials.length < 50) trials.push(((point) => ({ point, loss: loss(point) }))(next(trials, random)));
      return Math.min(...trials.map((trial) => trial.loss));
    };
    const wins = times(
      20,
      (seed) =>
        best(seed, (trials, random) => nextPoint(POLICY_SPACE, trials, random)) <
        best(seed, (_, random) => randomPoint(POLICY_SPACE, random)),
    );
    expect(wins.filter(Boolean).length).toBeGreaterThanOrEqual(16);
  });
});

describe("on the command line", () => {
  test("tune, then score and eval with the profile", async () => {
    const server = await serve(leaning);
    const input = write(
      "in.csv",
      `text,label\n${ROWS.slice(0, 200)
        .map(({ question, expected }) => `${question},${expected}`)
        .join("\n")}`,
    );
    const path = join(scratch(), "profile.json");
    const args = ["tune", input, "--method", "single", "--max-error", "5%", "-o", path, ...server.flags];
    expect((await cli([...args, "--dry-run", "--limit", "40"])).stdout).toMatch(
      /about 40 calls.*\n.*at least 45 .* can't certify/,
    );
    expect(server.requests).toHaveLength(0);
    expect((await cli(args)).stdout).toMatch(/Accept at .* 75% of answers pass.*\n$/);
    const scored = await cli([
      "score",
      write("new.csv", "text\nleans blue by 0.95\nleans blue by 0.7\n"),
      "--profile",
      path,
      ...server.flags,
    ]);
    expect(
      parseLines(scored.stdout).map(({ howsure }) => [howsure.answer, howsure.decision, howsure.certified]),
    ).toEqual([
      ["blue", "accept", true],
      ["blue", "review", true],
    ]);
    expect((await cli(["eval", input, "--profile", path, ...server.flags])).stdout).toContain(
      "accepts 75% of the answers, and 0% of those are wrong. The bound of 5% holds",
    );
    const moved = await cli([
      "ask",
      "leans blue by 0.95",
      "--profile",
      path,
      "--json",
      ...server.flags,
      "--model",
      "other",
    ]);
    expect(codes(JSON.parse(moved.stdout))).toEqual(["profile-mismatch"]);
  });

  test("a table of scores is only calibrated and certified", async () => {
    const table = write("t.csv", `confidence,correct\n${"0.7,1\n".repeat(100)}${"0.6,0\n".repeat(100)}`);
    expect(JSON.parse((await cli(["tune", table, "--max-error", "0.05", "--json"])).stdout)).toMatchObject({
      threshold: 0.7,
      coverage: 0.5,
      profile: { method: null },
    });
    expect(JSON.parse((await cli(["tune", table, "--max-error", "1%", "--json"])).stdout)).toMatchObject({
      threshold: null,
      coverage: 0,
    });
    expect((await cli(["tune", table, "--max-error", "5"])).status).toBe(2);
  });
});

test("a stop in the method is certified with it, and kept in the profile", async () => {
  const method = { name: "auto", stop: { after: 1, confidence: 0.8 } };
  const profile = JSON.parse(
    JSON.stringify((await tune(ROWS, { choices, method, maxError: 0.05, model: model() })).profile),
  );
  const askWith = (weight, more) => ask({ question: `New leans red by ${weight}`, model: model(), profile, ...more });
  expect(await askWith(0.9)).toMatchObject({ stoppedEarly: true, certified: true, usage: { calls: 1 } });
  expect(await askWith(0.6)).toMatchObject({ stoppedEarly: false, decision: "review", usage: { calls: 4 } });
  const otherRule = await askWith(0.9, { method: { stop: { after: 2, confidence: 0.5 } } });
  expect(otherRule).toMatchObject({ certified: false, decision: "review", usage: { calls: 2 } });
});

test("a split of the caller's own is kept in its order", async () => {
  const places = [];
  const options = { model: model(), choices, method: "cape", search: "temperature", searchRows: 3, concurrency: 1 };
  const { profile } = await tune(ROWS.slice(0, 5), {
    ...options,
    maxError: 0.5,
    onRow: ({ place }) => places.push(place),
  });
  expect(places).toEqual(["row 1", "row 2", "row 3", "row 4", "row 5"]);
  expect(profile.guarantee.rows).toBe(2);
  const named = await tune(ROWS.slice(0, 5), { ...options, search: undefined, maxError: 0.5 });
  expect(named.profile.guarantee.rows).toBe(2);
  await expect(tune(ROWS.slice(0, 3), options)).rejects.toThrow("searchRows must leave rows on both sides");
});
