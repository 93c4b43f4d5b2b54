import { readFileSync } from "node:fs";
import { join } from "node:path";
import { installRuntime } from "../../src/cli/install-runtime.js";
import { nliJudge } from "../../src/local.js";
import { groupBy } from "../../src/util/lists.js";
import { cached } from "../cost/trial.js";

export function readJudged<T>(folder: string, name: string): T[] {
  const lines = readFileSync(join(folder, "judged", `${name}.jsonl`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** The rules were chosen on the first, third, fifth... subject of each file. The others are held out. */
export function halves<T>(rows: T[], subjectOf: (row: T) => unknown): [string, T[]][] {
  const subjects = [...groupBy(rows, subjectOf).values()];
  return ["development", "held out"].map((name, half) => [
    name,
    subjects.filter((_, index) => index % 2 === half).flat(),
  ]);
}

export const cachedJudge = async () => cached(await nliJudge(undefined, { installRuntime }));

export async function inTurn<T, R>(rows: T[], work: (row: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const row of rows) results.push(await work(row));
  return results;
}
