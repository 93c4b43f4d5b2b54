// Learned weights on every pair of 13 models' recorded answers to MMLU-Pro.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pool } from "../src/pool/mean.js";
import { type Profile, parseProfile } from "../src/profiles/format.js";
import { createRater } from "../src/rater/rater.js";
import { type Rankable, reranked } from "../src/records/ranked-rows.js";
import type { Tested } from "../src/records/test-rows.js";
import { candidatesOf } from "../src/similar/ranking.js";
import { fitRankedProfile } from "../src/tuning/fit-ranking.js";
import { at, mean, range } from "../src/util/lists.js";
import { pick, seededRandom, shuffled } from "../src/util/random.js";
import { asRows, type Recorded, readRecording, replayServer } from "./strong/recordings.js";
import { rounded, scratch, timeCli } from "./support.js";

const BOUND = 0.1;

function open(folder: string) {
  const recording = readRecording(join(folder, "mmlu-pro-13-models.jsonl"));
  const models = Object.keys(at(recording, 0).models);
  return {
    recording,
    models,
    allPairs: models.flatMap((one, index) => models.slice(index + 1).map((two) => [one, two])),
  };
}

/** A question as a panel of these models scores it. A reply without a confidence is half a vote. */
function rowOf({ gold, models }: Recorded, panel: string[]): Rankable & Tested {
  const members = panel.map((model) => {
    const { answer, confidence = 0.5 } = at(models[model] ?? [], 0);
    return answer === null || confidence === 0 ? [] : [{ answer, probability: confidence }];
  });
  const { answer, confidence } = pool(members);
  return {
    answer,
    confidence,
    correct: answer === gold,
    rightAnswers: [gold],
    question: {},
    plain: { answer, confidence, members },
  };
}

const scoredBy = (rows: Rankable[], { weights }: Pick<Profile, "weights">) =>
  rows.map((row) => reranked(row, row.plain ? candidatesOf(row.plain) : [], weights) as Tested);

const accuracyOf = (rows: Tested[]) => mean(rows.map(({ correct }) => +correct));
const betterMember = (rows: Recorded[], pair: string[]) =>
  Math.max(...pair.map((model) => accuracyOf(rows.map((row) => rowOf(row, [model])))));
const shareOf = <T>(all: T[], test: (one: T) => unknown) => rounded(mean(all.map((one) => +Boolean(test(one)))), 3);

/** The real `tune` learns from 100 labelled rows, and its profile's weights then score the other 1,400. */
export async function pairs(folder: string): Promise<object[]> {
  const { recording, allPairs } = open(folder);
  const server = await replayServer(recording);
  const [file, saved] = [scratch("rows.jsonl"), scratch("profile.json")];
  const found: Record<"plain" | "learned" | "better" | "kept", number>[] = [];
  for (const pair of allPairs) {
    const order = shuffled(seededRandom("pairs", pair), recording);
    writeFileSync(file, asRows(order.slice(0, 100), 10));
    const models = ["--model", at(pair, 0), "--panel", at(pair, 1), "--base-url", server.url, "--no-cache"];
    await timeCli(["tune", file, "--method", "auto", ...models, "-o", saved]);
    const profile = parseProfile(JSON.parse(readFileSync(saved, "utf8")));
    const others = order.slice(100).map((row) => rowOf(row, pair));
    const [plain, learned] = [accuracyOf(others), accuracyOf(scoredBy(others, profile))];
    found.push({ plain, learned, better: betterMember(order.slice(100), pair), kept: +Boolean(profile.weights) });
  }
  server.close();
  return (["plain", "learned"] as const).map((pooling) => ({
    pooling,
    accuracy: rounded(mean(found.map((one) => one[pooling])), 3),
    "over 2 points below": shareOf(found, (one) => one[pooling] < one.better - 0.02),
    worst: rounded(100 * Math.min(...found.map((one) => one[pooling] - one.better))),
    "weights kept": pooling === "learned" ? shareOf(found, ({ kept }) => kept) : 0,
  }));
}

/**
 * Certifies 10% on labels that are drawn with replacement, and checks each threshold against all the rows. Weights learn
 * from rows that have no part in the test, as those that chose the method. They are either taken from the 300, or come on top.
 */
export async function bounds(folder: string): Promise<object[]> {
  const { recording, models, allPairs } = open(folder);
  const model = () => "Answer: A\nConfidence: 90%";
  const rater = createRater({
    model,
    panel: [{ version: 1, id: "other", generate: async (all) => all.map(() => ({ text: model() })) }],
  });
  const { setup: asked } = await rater.rate({ question: "?", choices: ["a", "b"] });
  const setup = { ...asked, task: { type: "choice" as const } };
  // A model that is paired with itself leaves nothing to learn.
  const kinds = { "two models": allPairs, "one model twice": models.flatMap((one) => range(6).map(() => [one, one])) };
  const table: object[] = [];
  for (const [kind, panels] of Object.entries(kinds)) {
    const found: Record<string, Record<string, number>[]> = {};
    for (const [index, panel] of panels.entries()) {
      const [all, better] = [recording.map((row) => rowOf(row, panel)), betterMember(recording, panel)];
      for (const draw of range(4)) {
        const random = seededRandom("bounds", index, draw);
        const measured = { setup, rows: range(300).map(() => ({ ...pick(random, all) })), prints: [], warnings: [] };
        const spent = range(100).map(() => ({ ...pick(random, all) }));
        const withTests = (count: number) =>
          fitRankedProfile({ ...measured, rows: measured.rows.slice(0, count), spent }, { maxError: BOUND });
        const tuned = {
          "300 test": await fitRankedProfile(measured, { maxError: BOUND }),
          "100 teach, 200 test": await withTests(200),
          "100 teach, 300 test": await withTests(300),
        };
        for (const [labels, { profile, rawThreshold }] of Object.entries(tuned)) {
          const scored = scoredBy(all, profile);
          const accepted = scored.filter(({ confidence }) => confidence >= (rawThreshold ?? Infinity));
          found[labels] ??= [];
          found[labels].push({
            passes: accepted.length / all.length,
            "bound broken": +(1 - accuracyOf(accepted) > BOUND),
            "over 2 points below": +(accuracyOf(scored) < better - 0.02),
            "weights kept": +Boolean(profile.weights),
          });
        }
      }
    }
    for (const [labels, draws] of Object.entries(found)) {
      const means = Object.keys(at(draws, 0)).map((name) => [
        name,
        rounded(mean(draws.map((one) => one[name] ?? 0)), 3),
      ]);
      table.push({ kind, labels, draws: draws.length, ...Object.fromEntries(means) });
    }
  }
  return table;
}
