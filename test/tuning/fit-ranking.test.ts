import { beforeEach, describe, expect, test } from "vitest";
import { ask, tune, tuneScores } from "../../src/index.js";
import { createRater } from "../../src/rater/rater.js";
import { audit } from "../../src/records/audit.js";
import { useEmbedder } from "../../src/similar/embedder.js";
import { describeTexts } from "../../src/similar/texts.js";
import { tuneRecords } from "../../src/tuning/from-records.js";
import { pick, seededRandom } from "../../src/util/random.js";
import { fixture, read } from "../support/files.js";
import { codes, scripted, stating } from "../support/models.js";
import { TOPICS, tickets, topicEmbedder } from "../support/topics.js";

beforeEach(() => useEmbedder(topicEmbedder));

describe("centres", () => {
  const rows = tickets(300).map(({ text, answer, gold }) => ({ question: text, answer, expected: gold }));
  const made = () => tune(rows, { similar: true, maxError: 0.1 });

  test("they hold no row that certifies, and the threshold is the score that one of those gets from ask", async () => {
    const { profile, ranking, coverage } = await made();
    const held = new Set(profile.similar.rows.join(" ").split(" "));
    const texts = await describeTexts(rows.map(({ question }) => question));
    const others = rows.filter((_, row) => !held.has(texts[row].key));
    expect([profile.version, ranking.setAside, profile.guarantee.rows, others.length]).toEqual([2, 150, 150, 150]);
    const results = await Promise.all(others.map(({ question, answer }) => ask({ question, answer, profile })));
    expect(results.map(({ rawConfidence }) => rawConfidence)).toContain(profile.guarantee.rawThreshold);
    expect(results.filter(({ decision }) => decision === "accept").length / 150).toBe(coverage);
    expect(coverage).toBeGreaterThan(0.7);
  });

  test.each([
    ["can't run", { id: "topics", embed: () => Promise.reject(new Error("No runtime.")) }],
    ["is another", { ...topicEmbedder, id: "newer" }],
  ])("where the embedding model %s, nothing is accepted", async (_, embedder) => {
    const { profile } = await made();
    const question = { question: "invoice charge refund please", answer: "billing", profile, threshold: 0.1 };
    expect((await ask(question)).decision).toBe("accept");
    useEmbedder(embedder);
    const result = await ask(question);
    expect([result.decision, result.certified, codes(result)]).toEqual(["review", false, ["profile-mismatch"]]);
  });

  test("a row that is in them gets no support from itself", async () => {
    useEmbedder({ id: "none", embed: async () => undefined });
    const odd = { question: "zebra quartz jukebox", answer: "login", expected: "billing" };
    const supportWith = async (all) =>
      (await ask({ ...odd, profile: (await tune(all, { similar: true })).profile })).similar.support;
    expect(await supportWith([...rows.slice(0, 40), odd])).toBeCloseTo(await supportWith(rows.slice(0, 40)), 1);
  });
});

/** Each member finds its answer and its confidence in the question, after its own name. */
const member = (id) =>
  scripted((prompt) => stating(prompt, ...new RegExp(`${id} says (\\w+) (\\d+)`).exec(prompt).slice(1)), { id });
const panel = () => ({ model: member("wise"), panel: [member("loud")], choices: TOPICS });

/** `wise` knows how often it is right. `loud` is right half of the time and always surer, unless it only echoes. */
function questions(count, seed, echoes = false) {
  const random = seededRandom("members", seed);
  return Array.from({ length: count }, (_, row) => {
    const expected = pick(random, TOPICS);
    const answer = (chance) =>
      random() < chance
        ? expected
        : pick(
            random,
            TOPICS.filter((one) => one !== expected),
          );
    const stated = pick(random, [70, 90, 95, 97, 98]);
    const wise = `${answer(stated / 100)} ${stated}`;
    return {
      question: `${seed}.${row}: wise says ${wise}, loud says ${echoes ? wise : `${answer(0.5)} 99`}`,
      expected,
    };
  });
}

async function recordsOf(rows, options = {}) {
  const rater = createRater({ ...panel(), ...options });
  const records = [];
  for (const { question, expected } of rows)
    records.push({ ...(await rater.rate({ question })), label: { expected: { right: [expected] } } });
  return records;
}

/** As a service's exchanges: the first 100 have its own labels, which can't certify, and the others were drawn. */
const withTeachers = (records) =>
  records.map((record, row) => ({
    ...record,
    id: `e${row}`,
    draw: row < 100 ? undefined : { id: "d", place: row - 99 },
  }));

describe("weights", () => {
  test("they are learned with no call on rows that don't certify, and audit tests their score", async () => {
    const { profile, ranking, coverage } = await tuneRecords(withTeachers(await recordsOf(questions(300, 1))), {
      maxError: 0.15,
    });
    expect([profile.version, ranking, profile.guarantee.rows]).toEqual([2, { learnedFrom: 100, setAside: 0 }, 200]);
    expect(coverage).toBeGreaterThan(0.6);
    const result = await ask({ ...panel(), profile, question: "wise says login 97, loud says billing 99" });
    expect(result).toMatchObject({ answer: "login", agreed: 1, plain: { answer: "billing" } });

    const fresh = questions(150, 2);
    const decided = await recordsOf(fresh, { profile });
    const accepted = decided.filter(({ result }) => result.decision === "accept");
    const wrong = accepted.filter(({ result, label }) => result.answer !== label.expected.right[0]);
    for (const records of [decided, await recordsOf(fresh)])
      expect(await audit(records, profile)).toMatchObject({ accepted: accepted.length, wrong: wrong.length });
  });

  test.each([true, false])("they take no row from the test, so labels choose no test (echoes: %s)", async (echoes) => {
    const records = await recordsOf(questions(300, 3, echoes));
    const { profile } = await tuneRecords(records, { maxError: 0.1 });
    const scores = records.map(({ result, label }) => ({
      confidence: result.confidence,
      correct: result.answer === label.expected.right[0],
    }));
    expect(profile.guarantee).toEqual(tuneScores(scores, { maxError: 0.1 }).profile.guarantee);
    expect([profile.version, profile.weights, profile.guarantee.rows]).toEqual([1, undefined, 300]);
  });

  test("a verdict on one answer never counts another as right", async () => {
    const records = (await recordsOf(questions(300, 1))).map(({ label, ...record }) => ({
      ...record,
      label: { verdict: record.result.answer === label.expected.right[0] },
    }));
    const { metrics } = await tuneRecords(withTeachers(records), { maxError: 0.15 });
    expect(metrics.accuracy).toBeLessThan(0.6);
  });

  test("rows that chose the method teach them, at no cost to the test", async () => {
    const options = { ...panel(), methods: ["auto", { name: "auto", n: 4 }], maxError: 0.15 };
    const { ranking, profile } = await tune(questions(200, 4), options);
    expect([ranking, profile.guarantee.rows]).toEqual([{ learnedFrom: 60, setAside: 0 }, 140]);
  });
});

test("a stored profile of version 2 keeps its scores", async () => {
  const profile = JSON.parse(read(fixture("profile-v2.json")));
  const question = "my invoice and the refund: wise says billing 90, loud says login 99";
  expect(await ask({ ...panel(), profile, question })).toMatchObject({
    answer: "billing",
    certified: true,
    confidence: expect.closeTo(0.77479944529, 8),
    similar: { support: 0.6915 },
  });
});
