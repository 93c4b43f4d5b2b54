// The steps of the guides, as a program takes them.
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { openaiCompatible, score, tune, tuneScores } from "../../src/index.js";
import { audit, choose, openCache, review, sample, tuneFile, withCache } from "../../src/node.js";
import { scratch, write } from "../support/files.js";
import { byLeaning, scripted, stating } from "../support/models.js";
import { each, edit, LABELS, ownRequests, rightLabel, shop, shopProxy } from "../support/shop.js";
import { requestIn } from "../support/three-apis.js";

const COLOURS = ["red", "blue"];
/** Every fourth is doubtful, and those are the wrong ones. */
const tickets = (count, from = 0) =>
  Array.from({ length: count }, (_, index) => ({
    question: `Ticket ${from + index} leans red by ${index % 4 ? 0.95 : 0.6}`,
    expected: index % 4 ? "red" : "blue",
  }));

describe("a store of traffic", () => {
  async function recorded() {
    const upstream = await shop();
    const { rating, store } = await shopProxy(upstream, "small", { choices: LABELS });
    await each(1, 20, (number) => rating("chat", requestIn("chat", `Ticket ${number}`)));
    upstream.requests.length = 0;
    return { upstream, store };
  }

  test("is sampled, tuned and audited with no call, in memory or through a file", async () => {
    const { upstream, store } = await recorded();
    const drawn = await sample(store, { n: 20, since: new Date(0) });
    expect(drawn).toMatchObject({ from: 20, labelColumn: "expected", kinds: [{ exchanges: 20 }] });
    const rows = drawn.rows.map((row) => ({ ...row, ...rightLabel(row) }));
    const { profile, coverage } = await tuneFile(rows, { maxError: 0.3 });
    expect(coverage).toBe(0.8);

    const output = join(dirname(store), "sample.csv");
    await sample(store, { n: 20, since: "1d", output });
    edit(output, rightLabel);
    const unseen = { ...profile, tunedOn: undefined };
    expect(await audit(store, { profile: unseen, join: [output] })).toMatchObject({ rows: 20, accepted: 16, wrong: 0 });
    expect(upstream.requests).toEqual([]);
  });

  test("is replayed on another model, with the requests' own settings though the model is wrapped", async () => {
    const upstream = await shop();
    const { rating, store } = await shopProxy(upstream, "small", { choices: LABELS });
    await each(1, 20, (number) => rating("chat", { ...requestIn("chat", `Ticket ${number}`), top_p: 0.5 }));
    const rows = (await sample(store, { n: 20 })).rows.map((row) => ({ ...row, ...rightLabel(row) }));
    await expect(tuneFile(rows, { n: 4 })).rejects.toThrow("give a `model`");
    upstream.requests.length = 0;
    const large = openaiCompatible({ model: "large", baseURL: upstream.url });
    const { comparison } = await tuneFile(rows, { model: withCache(large, await openCache(scratch())) });
    expect(comparison).toMatchObject({ old: { right: 16 }, new: { right: 18 }, fixed: 2, broken: 0 });
    expect(ownRequests(upstream).map(({ body }) => body.top_p)).toEqual(Array(20).fill(0.5));
  });
});

describe("a table", () => {
  const model = () => scripted(byLeaning);

  test("without scores is asked, and gives the profile that tune gives for its rows", async () => {
    const rows = tickets(80);
    const file = write("tickets.csv", ["text,expected", ...rows.map((row) => Object.values(row).join())].join("\n"));
    const options = { choices: COLOURS, method: "single", maxError: 0.1 };
    const tuned = await tuneFile(file, { ...options, model: model(), questionColumn: "text" });
    expect([tuned.coverage, tuned.warnings]).toEqual([0.75, []]);
    expect(tuned.profile).toEqual((await tune(rows, { ...options, model: model() })).profile);
  });

  test("is sampled in memory", async () => {
    const { rows, from } = await sample(tickets(30), { n: 5 });
    expect([new Set(rows.map(({ question }) => question)).size, from]).toEqual([5, 30]);
    await expect(sample(tickets(3), { n: 0 })).rejects.toThrow("1 or more");
    await expect(sample(tickets(3), { n: 1, since: "7d" })).rejects.toThrow("`since` is for recorded exchanges");
  });
});

describe("audit, on a program's own results", () => {
  const model = scripted(byLeaning);
  async function scored(rows, options) {
    const all = [];
    for await (const { row, result } of score(rows, { model, ...options })) all.push({ ...row, ...result });
    return all;
  }
  const tuned = async () =>
    (await tune(tickets(80), { model, choices: COLOURS, method: "single", maxError: 0.1 })).profile;

  test("counts the accepted rows and their errors", async () => {
    const profile = await tuned();
    const rows = await scored(tickets(120, 1000), { profile });
    expect(await audit(rows, { profile })).toMatchObject({ verdict: "holds", rows: 120, accepted: 90, wrong: 0 });
    const drifted = rows.map((row, index) => (index % 4 === 1 ? { ...row, expected: "blue" } : row));
    expect(await audit(drifted, { profile })).toMatchObject({ verdict: "broken", accepted: 90, wrong: 30 });
  });

  test("refuses results that the profile did not decide", async () => {
    const profile = await tuned();
    for (const other of [
      { choices: COLOURS, threshold: 0.9 },
      { profile, instruction: "Which hue?" },
    ])
      await expect(audit(await scored(tickets(4), other), { profile })).rejects.toThrow("not decided by this profile");
  });

  test("after a review, tests the model's own answers on the rows that were drawn", async () => {
    const rows = tickets(200, 1000).map(({ question }) => ({ question }));
    const isWrong = (index) => index % 4 < 2;
    const reviewer = (_, index) => (isWrong(index) ? "blue" : "red");
    const bare = rows.map((row, index) => ({ ...row, answer: "red", confidence: index % 4 ? 0.95 : 0.6 }));
    const { profile: ofScores } = tuneScores(
      bare.map(({ confidence }) => ({ confidence, correct: confidence > 0.9 })),
      { maxError: 0.1 },
    );
    const ofModel = await tuned();
    for (const [given, profile] of [
      [bare, ofScores],
      [await scored(rows, { profile: ofModel }), ofModel],
    ]) {
      const done = await review(given, { maxError: 0.1, reviewer, choices: COLOURS, similar: false });
      const drawn = [...done.rows.keys()].filter((index) => done.rows[index].provenance?.draw);
      expect(drawn.length).toBeGreaterThan(10);
      expect(await audit(done.rows, { profile })).toMatchObject({
        rows: drawn.length,
        accepted: drawn.filter((index) => index % 4).length,
        wrong: drawn.filter((index) => index % 4 === 1).length,
      });
    }
  });
});

test("choose ranks models on rows or on a file, within the limit", async () => {
  const saying = (id, isOff) =>
    scripted(
      (prompt) =>
        stating(prompt, isOff && prompt.includes("0.6") ? "red" : prompt.includes("0.6") ? "blue" : "red", 90),
      { id },
    );
  const rows = tickets(40);
  const file = write("rows.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));
  const options = { models: [saying("weak", true), saying("strong", false)], choices: COLOURS };
  const found = await choose(rows, options);
  const alone = found.setups.filter(({ kind }) => kind === "single");
  expect(alone).toMatchObject([
    { models: ["strong"], accuracy: 1 },
    { models: ["weak"], accuracy: 0.75 },
  ]);
  expect(await choose(file, options)).toEqual(found);
  expect((await choose(rows, { ...options, limit: 7 })).rows).toBe(7);
  await expect(choose(rows, { ...options, models: options.models.slice(1) })).rejects.toThrow("from 2 to 16");
});
