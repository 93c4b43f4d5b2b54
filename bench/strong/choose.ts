import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Scored } from "../../src/index.js";
import { breakTie, pool } from "../../src/pool/mean.js";
import type { Choice } from "../../src/report/choice.js";
import { at, maxBy, mean, range } from "../../src/util/lists.js";
import { seededRandom, shuffled } from "../../src/util/random.js";
import { rounded, scratch, startCli } from "../support.js";
import { ceilingOf, certifiedShare } from "./certified.js";
import { asRows, type Recorded, readRecording, replayServer } from "./recordings.js";

const ERROR = 0.1;
const SETS = [
  { name: "MMLU-Pro", file: "mmlu-pro-13-models.jsonl", choices: 10, candidates: 6, draws: 50 },
  { name: "RewardBench 2", file: "judge-rewardbench2.jsonl", choices: 4, candidates: 4, draws: 10 },
];

/** The pair that `choose` ranks first on 200 unlabelled rows, and what that pair passes on the whole recording. */
export async function run(folder: string): Promise<object[]> {
  const lines = [];
  for (const { name, file, choices, candidates, draws } of SETS) {
    const recording = readRecording(join(folder, file));
    const input = scratch("unlabelled.jsonl");
    writeFileSync(input, asRows(recording, choices).replace(/,"expected":"[^"]*"/g, ""));
    const known = new Map<string, { ceiling: number; certified: number }>();
    const sharesOf = (pair: string[]) => {
      const key = pair.toSorted().join();
      const rows = known.has(key) ? [] : pooled(recording, pair.toSorted());
      const shares = known.get(key) ?? { ceiling: ceilingOf(rows, ERROR), certified: certifiedShare(rows, ERROR) };
      known.set(key, shares);
      return shares;
    };
    const picks = { chosen: [] as string[][], "at random": [] as string[][], "the best": [] as string[][] };
    for (const seed of range(draws)) {
      const models = shuffled(seededRandom("candidates", seed), Object.keys(at(recording, 0).models)).slice(
        0,
        candidates,
      );
      const pairs = models.flatMap((one, index) => models.slice(index + 1).map((other) => [one, other]));
      picks.chosen.push(await chosenPair(recording, input, models, seed));
      picks["at random"].push(...pairs);
      picks["the best"].push(maxBy(pairs, (pair) => sharesOf(pair).ceiling) ?? []);
    }
    for (const [pair, all] of Object.entries(picks)) {
      const average = (key: "ceiling" | "certified") => rounded(mean(all.map((one) => sharesOf(one)[key])), 3);
      lines.push({ data: name, draws, pair, ceiling: average("ceiling"), certified: average("certified") });
    }
  }
  return lines;
}

async function chosenPair(recording: Recorded[], input: string, models: string[], seed: number): Promise<string[]> {
  const server = await replayServer(recording);
  const flags = ["--models", models.join(), "--base-url", server.url, "--seed", String(seed), "--no-cache", "--json"];
  const { setups }: Choice = JSON.parse(await startCli(["choose", input, ...flags]).printed(/^\{$[\s\S]*^\}$/m));
  server.close();
  return setups.find(({ kind, models: { length } }) => kind === "panel" && length === 2)?.models ?? [];
}

/** As a panel pools each model's first sample. One that states no confidence counts half. */
function pooled(recording: Recorded[], pair: string[]): Scored[] {
  return recording.map(({ gold, models }) => {
    const samples = pair.map((model) => at(models[model] ?? [], 0));
    const panel = pool(
      samples.map(({ answer, confidence = 0.5 }) => (answer ? [{ answer, probability: confidence }] : [])),
    );
    const confidence = breakTie(
      panel.confidence,
      samples.map(({ tokens }) => ({ outputTokens: tokens })),
    );
    return { confidence, correct: panel.answer === gold };
  });
}
