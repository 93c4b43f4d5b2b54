import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { answerType } from "../../src/answers/table.js";
import { LETTERS } from "../../src/core/limits.js";
import { type LabelledRow, type MethodSpec, openaiCompatible, variants } from "../../src/index.js";
import { gradingFor, prepareRow } from "../../src/jobs/run-labelled.js";
import { at, sum } from "../../src/util/lists.js";
import { rounded } from "../support.js";
import { CAPABILITIES, serveModel } from "./llama-server.js";
import {
  ARC_TEST,
  cost,
  defaultModel,
  difference,
  joined,
  quality,
  ratio,
  runSide,
  sample,
  TRIVIA,
  type Trial,
} from "./trial.js";

const SCORER = fileURLToPath(new URL("uqlm_scores.py", import.meta.url));
/** uqlm sends all that it is given at once, and the last of a long queue would time out. */
const AT_ONCE = 10;

interface Ratings {
  answers: string[];
  scores: Record<string, number[]>;
  seconds: number;
}

export async function onChoices(folder: string): Promise<object[]> {
  return compare(await sample(folder, ARC_TEST, 100), "choices", "single");
}

export async function onFreeText(folder: string): Promise<object[]> {
  return compare(await sample(folder, TRIVIA, 100), "text", { name: "sampling", reasoning: false });
}

/** uqlm gets the first prompt of `plain`, with the same start of the reply. */
async function compare(rows: LabelledRow[], kind: "choices" | "text", plain: MethodSpec): Promise<object[]> {
  const embedded = await defaultModel();
  const path = await embedded.load();
  await embedded.close();
  // Each tool has a server of its own, so that neither finds its prompts computed by the other.
  const rate = startUqlm(await serveModel(path), kind);
  const baseURL = await serveModel(path);
  const model = openaiCompatible({ model: "local", baseURL, capabilities: CAPABILITIES, concurrency: 1 });

  const ratings: Ratings[] = [];
  const trials: Trial[] = [];
  // They take turns, so that a machine whose speed drifts treats them alike.
  for (let start = 0; start < rows.length; start += AT_ONCE) {
    const batch = rows.slice(start, start + AT_ONCE);
    ratings.push(await rate(await Promise.all(batch.map((row) => promptOf(row, plain)))));
    trials.push(await runSide(batch, { model, method: "auto", grade: "rouge" }));
  }

  const auto = joined(trials);
  const answers = ratings.flatMap(({ answers }) => answers);
  const correct = await Promise.all(rows.map((row, index) => isRight(row, at(answers, index))));
  const seconds = sum(ratings.map(({ seconds }) => seconds));
  const scorers = Object.keys(at(ratings, 0).scores).flatMap((name) => {
    const scored = ratings
      .flatMap(({ scores }) => scores[name] ?? [])
      .map((score, row) => ({ confidence: Math.min(1, Math.max(0, score)), correct: at(correct, row) }));
    return [
      { method: `uqlm, ${name}`, ...quality(scored), calls: 6, seconds: rounded(seconds / rows.length) },
      { method: `auto less ${name}`, ...difference(auto.outcomes, scored) },
    ];
  });
  return [
    { method: "auto", ...quality(auto.outcomes), ...cost(auto) },
    ...scorers,
    { method: "auto over uqlm", seconds: ratio(auto.seconds, seconds) },
  ];
}

/** It needs a `python3` that has uqlm and langchain-openai. That ends when the benchmark closes its input. */
function startUqlm(baseURL: string, kind: string): (prompts: string[]) => Promise<Ratings> {
  const child = spawn("python3", [SCORER, baseURL, kind], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (prompts) => {
    child.stdin.write(`${JSON.stringify(prompts)}\n`);
    const { done, value } = await lines.next();
    if (done) throw new Error("uqlm ended early.");
    return JSON.parse(value);
  };
}

async function promptOf(row: LabelledRow, method: MethodSpec): Promise<string> {
  return at(at((await variants({ ...row, method })).variants, 0).messages, 0).content;
}

/** uqlm's answer, graded as howsure's own are. */
async function isRight(row: LabelledRow, reply: string): Promise<boolean> {
  const grading = { ...gradingFor(row, prepareRow(row, { model: () => "" })), rule: "rouge" };
  const { choices } = grading.question;
  const answer = choices.length > 0 ? choices[[...LETTERS].indexOf(reply)]?.answer : reply;
  return Boolean(answer && (await answerType(grading.question).isRight(answer, grading)));
}
