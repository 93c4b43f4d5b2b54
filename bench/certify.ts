import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { pool } from "../src/pool/mean.js";
import { certify } from "../src/stats/guarantee.js";
import type { Scored } from "../src/stats/levels.js";
import { riskCoverage } from "../src/stats/metrics.js";
import { at, mean, range, sum } from "../src/util/lists.js";
import { pick, type Random, seededRandom } from "../src/util/random.js";
import { rounded } from "./support.js";

const DRAWS = 300;
const VOTE_COPIES = 20;

interface Recorded {
  chances: number[];
  gold: number;
}

function sciq(folder: string, model: string): Recorded[] {
  const table = (name: string): Record<string, string>[] =>
    parse(readFileSync(join(folder, `sciq_test_${name}.csv`)), { columns: true });
  const keys = new Map(table("formatted").map((row) => [row["Question ID"], row["Correct Answer Letter"] ?? ""]));
  return table(model).map((row) => ({
    chances: [..."ABCD"].map((letter) => Number(row[`${letter}_prob`])),
    gold: "ABCD".indexOf(keys.get(row["Question ID"]) ?? "?"),
  }));
}

function mmlu(folder: string): Recorded[] {
  const lines = readFileSync(join(folder, "llama-13b_mmlu_10prompts.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => {
    const { probs, gold } = JSON.parse(line) as { probs: number[][]; gold: number };
    return { chances: range(4).map((choice) => mean(probs.map((prompt) => at(prompt, choice)))), gold };
  });
}

function byProbability({ chances, gold }: Recorded): Scored {
  const top = Math.max(...chances);
  return top > 0
    ? { confidence: top / sum(chances), correct: chances.indexOf(top) === gold }
    : { confidence: 0, correct: false };
}

/** Five votes drawn from the recorded probabilities at temperature 0.7. */
function byVotes({ chances, gold }: Recorded, random: Random): Scored {
  const weights = chances.map((chance) => chance ** (1 / 0.7));
  const vote = () => {
    let left = random() * sum(weights);
    const answer = weights.findIndex((weight) => {
      left -= weight;
      return left < 0;
    });
    return answer < 0 ? [] : [{ answer, probability: 1 }];
  };
  const { answer, confidence } = pool(range(5).map(vote));
  return { confidence, correct: answer === gold };
}

/** Draws labelled rows with replacement, certifies on them, and checks the threshold against all the rows. */
function simulate(name: string, population: Scored[], maxError: number, rows: number): object {
  const random = seededRandom("certify", name, rows);
  const curve = riskCoverage(population);
  const truths = range(DRAWS).map(() => {
    const { rawThreshold } = certify(
      range(rows).map(() => pick(random, population)),
      { maxError },
    );
    return curve.find(({ threshold }) => threshold === rawThreshold) ?? { coverage: 0, risk: 0 };
  });
  const share = (values: number[]) => rounded(100 * mean(values));
  return {
    answers: name,
    rows,
    "max error %": maxError * 100,
    "certifies %": share(truths.map(({ coverage }) => +(coverage > 0))),
    "breaks it %": share(truths.map(({ risk }) => +(risk > maxError))),
    "accepts %": share(truths.map(({ coverage }) => coverage)),
    "ideal %": rounded(100 * (curve.findLast(({ risk }) => risk <= maxError)?.coverage ?? 0)),
  };
}

/** How much the guarantee accepts on large models' recorded answers. `folder` holds the recordings. */
export async function run(folder: string): Promise<object[]> {
  const sets = [
    { name: "Llama-3.1-8B, SciQ", recorded: sciq(folder, "Meta-Llama-3.1-8B-Instruct"), maxError: 0.05 },
    { name: "GPT-4o, SciQ", recorded: sciq(folder, "gpt-4o"), maxError: 0.02 },
    { name: "LLaMA-13B, MMLU", recorded: mmlu(folder), maxError: 0.3 },
  ];
  const random = seededRandom("votes");
  return [
    ...sets.map(({ name, recorded, maxError }) => simulate(name, recorded.map(byProbability), maxError, 1000)),
    ...sets.flatMap(({ name, recorded, maxError }) => {
      const votes = range(VOTE_COPIES).flatMap(() => recorded.map((row) => byVotes(row, random)));
      return [maxError, rounded(maxError * (maxError < 0.3 ? 2.5 : 1.5), 3)].map((bound) =>
        simulate(`${name}, five votes`, votes, bound, 400),
      );
    }),
  ];
}
