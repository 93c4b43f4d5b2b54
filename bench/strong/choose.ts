import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { at, mean, range, standardError } from "../../src/core/lists.js";
import { seededRandom, shuffled } from "../../src/core/random.js";
import { riskCoverage } from "../../src/index.js";
import { breakTie, pool } from "../../src/pool/mean.js";
import type { Choice } from "../../src/report/choice.js";
import { rounded, scratch, startCli } from "../support.js";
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
    const trials: Record<"chosen" | "atRandom" | "best", number>[] = [];
    for (const seed of range(draws)) {
      const models = shuffled(seededRandom("candidates", seed), Object.keys(at(recording, 0).models)).slice(
        0,
        candidates,
      );
      const all = models.flatMap((one, index) =>
        models.slice(index + 1).map((other) => passes(recording, [one, other])),
      );
      const chosen = passes(recording, await chosenPair(recording, input, models, seed));
      trials.push({ chosen, atRandom: mean(all), best: Math.max(...all) });
    }
    const average = (key: keyof (typeof trials)[number]) => rounded(mean(trials.map((trial) => trial[key])), 3);
    const error = rounded(standardError(trials.map(({ chosen }) => chosen)), 3);
    lines.push({
      data: name,
      draws,
      chosen: average("chosen"),
      "standard error": error,
      "at random": average("atRandom"),
      best: average("best"),
    });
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
function passes(recording: Recorded[], pair: string[]): number {
  const rows = recording.map(({ gold, models }) => {
    const samples = pair.map((model) => at(models[model] ?? [], 0));
    const pooled = pool(
      samples.map(({ answer, confidence = 0.5 }) => (answer ? [{ answer, probability: confidence }] : [])),
    );
    const confidence = breakTie(
      pooled.confidence,
      samples.map(({ tokens }) => ({ outputTokens: tokens })),
    );
    return { confidence, correct: pooled.answer === gold };
  });
  return riskCoverage(rows).findLast(({ risk }) => risk <= ERROR)?.coverage ?? 0;
}
