import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { metrics, type Scored } from "../../src/index.js";
import { readRun } from "../../src/node.js";
import type { GradedAnswer } from "../../src/records/run.js";
import type { CascadeRow } from "../../src/stats/cascade.js";
import { at, mean, sum } from "../../src/util/lists.js";
import { rounded, scratch, timeCli } from "../support.js";
import { ceilingOf, certifiedShare } from "./certified.js";
import { asRows, type Recorded, readRecording, replayServer } from "./recordings.js";

interface Data {
  name: string;
  recording: Recorded[];
  choices: number;
  /** The error at which the share of answers that pass is given. */
  error: number;
}

type Trial = { rows: Scored[]; calls: number; dearCalls?: number; cascade?: CascadeRow[] };

const [MINI, FLASH, DEAR] = ["gpt-4.1-mini", "gemini-2.0-flash", "o4-mini-2025-04-16"];

/** Recorded answers of strong models, replayed through the real `eval` command. */
export async function run(folder: string): Promise<object[]> {
  const load = (name: string, file: string, choices: number, error: number): Data => {
    return { name, recording: readRecording(join(folder, file)), choices, error };
  };
  const mmlu = load("MMLU", "mmlu-3-models.jsonl", 4, 0.05);
  const gpqa = load("GPQA", "gpqa-reasoning.jsonl", 4, 0.15);
  const pro = load("MMLU-Pro", "mmlu-pro-13-models.jsonl", 10, 0.1);
  const lines: object[] = [];
  async function add(data: Data, setUp: string, ...flagSets: string[][]): Promise<void> {
    const trials: Trial[] = [];
    for (const flags of flagSets) trials.push(await evaluated(data, flags));
    lines.push(lineOf(data, setUp, trials));
  }
  for (const data of [mmlu, gpqa]) {
    const models = Object.keys(at(data.recording, 0).models);
    lines.push(
      lineOf(
        data,
        "uqlm's exact match",
        models.map((model) => exactMatch(data, model)),
      ),
    );
    await add(data, "--read vote", ...models.map((model) => ["-m", model, "--read", "vote"]));
    await add(data, "auto", ...models.map((model) => ["-m", model]));
    if (data !== mmlu) continue;
    const pairs = models.map((model, index) => ["-m", model, "--panel", at(models, (index + 1) % models.length)]);
    await add(data, "--panel, two models", ...pairs);
    await add(data, "--panel, three models", [...at(pairs, 0), "--panel", at(models, 2)]);
  }
  await add(pro, `${MINI}, once`, ["-m", MINI, "-n", "1"]);
  const [pair, dear] = [
    await evaluated(pro, ["-m", MINI, "--panel", FLASH]),
    await evaluated(pro, ["-m", DEAR, "-n", "1"]),
  ];
  const escalating = await evaluated(pro, ["-m", MINI, "--panel", FLASH, "--escalate", DEAR, "--threshold", "0.8"]);
  // `tune` finds its own threshold for escalating, so it is given both answers to every row.
  const cascade = pair.rows.map((row, index) => ({ ...row, second: dear.rows[index] }));
  lines.push(
    lineOf(pro, `with ${FLASH}`, [pair]),
    lineOf(pro, "escalating under 0.8", [{ ...escalating, cascade }]),
    lineOf(pro, `${DEAR}, once`, [dear]),
  );
  return lines;
}

async function evaluated({ recording, choices }: Data, flags: string[]): Promise<Trial> {
  const [input, output, server] = [scratch("rows.jsonl"), scratch("run.json"), await replayServer(recording)];
  writeFileSync(input, asRows(recording, choices));
  await timeCli(["eval", input, "-o", output, "--base-url", server.url, "--no-cache", ...flags]);
  server.close();
  const rows = (await readRun(output)).rows.map(({ outcomes }) => at(at(outcomes, 0), 0) as GradedAnswer);
  const dearCalls = server.calls[DEAR] ?? 0;
  return {
    rows,
    calls: (sum(Object.values(server.calls)) - dearCalls) / rows.length,
    dearCalls: dearCalls / rows.length,
  };
}

/** uqlm's rule: the first reply is the answer, and its confidence is the share of the other replies that equal it. */
function exactMatch({ recording }: Data, model: string): Trial {
  const samplesOf = ({ models }: Recorded) => (models[model] ?? []).slice(0, 6).map(({ answer }) => answer);
  const rows = recording.map((one) => {
    const [first, ...others] = samplesOf(one);
    // A reply without an answer is text of its own, which equals no other.
    return {
      confidence: mean(others.map((other) => +(other !== null && other === first))),
      correct: first === one.gold,
    };
  });
  return { rows, calls: samplesOf(at(recording, 0)).length };
}

function lineOf({ name, error }: Data, setUp: string, trials: Trial[]): object {
  const average = (read: (trial: Trial) => number, digits = 3) => rounded(mean(trials.map(read)), digits);
  return {
    data: name,
    "set-up": setUp,
    calls: average(({ calls }) => calls, 2),
    "dear calls": average(({ dearCalls = 0 }) => dearCalls, 2),
    accuracy: average(({ rows }) => metrics(rows).accuracy),
    AUROC: average(({ rows }) => metrics(rows).auroc ?? Number.NaN, 4),
    Brier: average(({ rows }) => metrics(rows).brier),
    ceiling: average(({ rows }) => ceilingOf(rows, error)),
    certified: average(({ rows, cascade = rows }) => certifiedShare(cascade, error)),
    "at error": error,
  };
}
