import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { LETTERS } from "../../src/core/limits.js";
import { at } from "../../src/core/lists.js";
import { type LabelledRow, openaiCompatible, type Scored, variants } from "../../src/index.js";
import { gradingOf } from "../../src/jobs/grade.js";
import { prepare } from "../../src/methods/prepare.js";
import { freePort, rounded, scratch, start } from "../support.js";
import { ARC_TEST, cost, defaultModel, difference, quality, ratio, runSide, sample } from "./trial.js";

const SCORER = fileURLToPath(new URL("uqlm_scores.py", import.meta.url));

type Scorer = "exact_match" | "sequence_probability";

interface Ratings {
  letters: string[];
  scores: number[];
  seconds: number;
}

/** It needs `llama-server` on the PATH, and a `python3` there that has uqlm and langchain-openai. */
export async function run(folder: string): Promise<object[]> {
  const rows = await sample(folder, ARC_TEST, 200);
  const embedded = await defaultModel();
  const path = await embedded.load();
  await embedded.close();

  const uqlm = await withServer(path, (baseURL) => scoreWithUqlm(rows, baseURL));
  const keys = rows.map(rightLetters);
  const [exact, token] = [graded(keys, uqlm.exact_match), graded(keys, uqlm.sequence_probability)];
  const auto = await withServer(path, (baseURL) => {
    const capabilities = { logprobs: true, replyStart: true };
    return runSide(rows, {
      model: openaiCompatible({ model: "local", baseURL, capabilities, concurrency: 1 }),
      method: "auto",
    });
  });
  const { seconds } = uqlm.exact_match;
  const [mine, theirs] = [quality(auto.outcomes), quality(exact)];
  return [
    { method: "uqlm, exact match", ...theirs, calls: 6, seconds: rounded(seconds / rows.length) },
    { method: "uqlm, token probability", ...quality(token), calls: 1 },
    { method: "auto", ...mine, ...cost(auto) },
    { method: "auto less exact match", ...difference(auto.outcomes, exact) },
    { method: "auto less token probability", ...difference(auto.outcomes, token) },
    {
      method: "auto over exact match",
      Brier: ratio(mine.Brier ?? NaN, theirs.Brier ?? NaN),
      seconds: ratio(auto.seconds, seconds),
    },
  ];
}

/** A new server for each tool, so that neither finds its prompts computed by the other. */
async function withServer<T>(path: string, task: (baseURL: string) => Promise<T>): Promise<T> {
  const port = await freePort();
  const flags = `--host 127.0.0.1 --port ${port} -t ${availableParallelism()} -c 1024 -np 1 --offline --top-k 0 --top-p 1 --min-p 0`;
  const server = start("llama-server", ["-m", path, ...flags.split(" ")]);
  await server.printed(/listening on/);
  try {
    return await task(`http://127.0.0.1:${port}/v1`);
  } finally {
    server.child.kill("SIGKILL");
    await once(server.child, "close");
  }
}

/** uqlm gets the prompt of `single`, with the same start of the reply. */
async function scoreWithUqlm(rows: LabelledRow[], baseURL: string): Promise<Record<Scorer, Ratings>> {
  const asked = await Promise.all(
    rows.map(async (row) => at((await variants({ ...row, method: "single" })).variants, 0)),
  );
  const [input, output] = [scratch("prompts.json"), scratch("scores.json")];
  writeFileSync(input, JSON.stringify(asked.map(({ messages }) => at(messages, 0).content)));
  await promisify(execFile)("python3", [SCORER, baseURL, input, output]);
  return JSON.parse(readFileSync(output, "utf8"));
}

function rightLetters(row: LabelledRow): string[] {
  const { question, right } = gradingOf(row.expected, prepare({ ...row, model: () => "" }));
  return question.choices.flatMap(({ answer }, position) =>
    right.some((one) => one === answer) ? LETTERS.charAt(position) : [],
  );
}

function graded(keys: string[][], { letters, scores }: Ratings): Scored[] {
  return keys.map((key, row) => ({ confidence: at(scores, row), correct: key.some((one) => one === letters[row]) }));
}
