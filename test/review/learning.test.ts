// What a review learns from its labels. The embedding model is a stand-in, so nothing is downloaded.
import { afterEach, expect, test } from "vitest";
import { openCache } from "../../src/models/cache/store.js";
import { withCachedVectors } from "../../src/models/embedding/cached.js";
import { review } from "../../src/node.js";
import { createBeliefs } from "../../src/review/beliefs.js";
import { embeddingsOf } from "../../src/review/embeddings.js";
import { drawsOf } from "../../src/review/targets/error-check.js";
import { nextStep } from "../../src/review/targets/error-plan.js";
import { useEmbedder } from "../../src/similar/embedder.js";
import { mean, range } from "../../src/util/lists.js";
import { pick, seededRandom, shuffled } from "../../src/util/random.js";
import { scratch } from "../support/files.js";

afterEach(() => useEmbedder(undefined));

const LABELS = range(10).map((label) => `topic ${label}`);

/** Each topic has its own words. The model takes the first three topics for the fourth. */
function topics(count) {
  const random = seededRandom("topics");
  const word = () => String.fromCharCode(...range(5).map(() => 97 + Math.floor(26 * random())));
  const [own, common] = [LABELS.map(() => range(5).map(word)), range(200).map(word)];
  return range(count).map((row) => {
    const words = range(6).map((place) => pick(random, place < 3 ? own[row % 10] : common));
    return { question: words.join(" "), answer: LABELS[Math.max(3, row % 10)], gold: LABELS[row % 10] };
  });
}

const rows = topics(600);
const byGold = { maxError: 0.05, choices: LABELS, reviewer: ({ gold }) => gold };
const errorIn = (done) => mean(done.rows.map(({ answer, gold }) => +(answer !== gold)));
const jobOf = (some, more) => ({
  texts: some.map(({ question }) => question),
  answers: some.map(({ answer }) => answer),
  confidences: some.map(() => null),
  classes: LABELS,
  similar: true,
  ...more,
});
const taughtBy = (some, count) => new Map(range(count).map((row) => [row, some[row].gold]));

test("a mistake that repeats is mended in rows that nobody read, unless texts are ruled out", async () => {
  const done = await review(rows, byGold);
  const learned = done.rows.filter(({ answeredBy }) => answeredBy === "learned");
  // 180 rows are wrong and 30 may stay so. Without learning, at least 150 would be corrected.
  expect([done.corrected < 100, errorIn(done) <= 0.05, learned.length > 100]).toEqual([true, true, true]);
  expect(new Set(learned.map(({ modelAnswer }) => modelAnswer))).toEqual(new Set(["topic 3"]));
  const plain = await review(rows, { ...byGold, similar: false });
  expect([plain.read > done.read, plain.rows.some(({ answeredBy }) => answeredBy === "learned")]).toEqual([
    true,
    false,
  ]);
});

test("a file with no answers is finished by the reviewer and the learner", async () => {
  const done = await review(
    rows.map(({ question, gold }) => ({ question, gold })),
    byGold,
  );
  expect(new Set(done.rows.map(({ answeredBy }) => answeredBy))).toEqual(new Set(["reviewer", "learned"]));
  expect([done.certified, done.read < 250, errorIn(done) <= 0.05]).toEqual([true, true, true]);
});

test("a row's chances add up to 1, and its own label doesn't raise that label's", async () => {
  const [believe, taught] = [createBeliefs(jobOf(rows)), taughtBy(rows, 200)];
  const { chanceOf } = await believe(taught);
  const all = LABELS.map(chanceOf);
  for (const row of [0, 7, 599]) expect(mean(all.map((chances) => chances[row])) * 10).toBeCloseTo(1, 9);
  // Row 7 is of topic 7, whatever a reviewer says, also if that label is a new one.
  for (const slip of ["topic 1", "other"])
    expect((await believe(new Map(taught).set(7, slip))).chanceOf(slip)[7]).toBeLessThan(0.02);
});

test("the order of the rows makes no difference", async () => {
  const order = shuffled(seededRandom(1), range(600));
  const straight = await createBeliefs(jobOf(rows))(taughtBy(rows, 100));
  const taught = new Map(order.flatMap((row, place) => (row < 100 ? [[place, rows[row].gold]] : [])));
  const { doubt } = await createBeliefs(jobOf(order.map((row) => rows[row])))(taught);
  expect(Math.max(...order.map((row, place) => Math.abs(doubt[place] - straight.doubt[row])))).toBeLessThan(1e-9);
});

test("a first round with few mistakes ends the learning only if no row is in doubt", async () => {
  const job = jobOf(topics(3000), { ids: range(3000).map(String), salt: "" });
  async function freezes(rounds, doubt) {
    const believe = async () => ({ answers: job.answers, doubt: new Float64Array(3000).fill(doubt) });
    const lesson = { taught: taughtBy(rows, 40), taken: range(40), rounds };
    return "order" in (await nextStep(job, { maxError: 0.05, certainty: 0.9 }, lesson, drawsOf(job), believe));
  }
  expect([await freezes(1, 0.028), await freezes(5, 0.028), await freezes(1, 0.002)]).toEqual([false, true, true]);
});

test("earlier labels teach before this file has any", async () => {
  const earlier = rows.slice(300).map(({ question, answer, gold }) => ({ text: question, answer, label: gold }));
  const { answers } = await createBeliefs(jobOf(rows.slice(0, 300), { earlier }))(new Map());
  expect(mean(answers.map((answer, row) => +(answer === rows[row].gold)))).toBeGreaterThan(0.95);
});

test.each([LABELS, undefined])("the member that is right is found out, with labels or without", async (classes) => {
  const members = rows.map(({ answer, gold }) => [[[answer, 0.9]], [[gold, 0.6]]]);
  const blank = rows.map((row) => ({ ...row, question: "" }));
  const { answers, doubt } = await createBeliefs(jobOf(blank, { members, classes, similar: false }))(
    taughtBy(rows, 80),
  );
  expect(answers).toEqual(rows.map(({ answer }) => answer));
  expect(rows.filter(({ answer, gold }, row) => (answer !== gold) !== doubt[row] > 0.5)).toEqual([]);
});

test("a small file needs no embeddings, and a model that can't run is done without", async () => {
  const texts = topics(1500).map(({ question }) => question);
  useEmbedder({ id: "length", embed: async () => Float32Array.of(1) });
  expect([await embeddingsOf(texts.slice(1)), (await embeddingsOf(texts)).length]).toEqual([undefined, 1500]);
  useEmbedder({ id: "broken", embed: () => Promise.reject(new Error("No runtime.")) });
  expect(await embeddingsOf(texts)).toBeUndefined();
});

test("cached vectors come back exactly, and are computed once", async () => {
  const [cache, vectors] = [await openCache(scratch()), [Float32Array.of(0.1, -0.7), undefined]];
  let calls = 0;
  const { embedAll } = withCachedVectors({ id: "one", embedAll: async () => ++calls && vectors }, cache);
  expect([await embedAll(["a", "я"]), await embedAll(["a", "я"]), calls]).toEqual([vectors, vectors, 1]);
  cache.close();
});
