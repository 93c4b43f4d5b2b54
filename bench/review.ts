// The share of rows that nobody reads, on real models' recorded answers, with the benchmark's own labels as the reviewer.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ReviewRow, review } from "../src/node.js";
import { groupBy, mean, range, standardError } from "../src/util/lists.js";
import { seededRandom } from "../src/util/random.js";
import { readRecording } from "./strong/recordings.js";
import { rounded } from "./support.js";

type Labelled = ReviewRow & { gold: string };

const SEEDS = 30;

function sorted(folder: string, name: string): Labelled[] {
  const lines = readFileSync(join(folder, "recorded", "sorted", `${name}.jsonl`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line)).map(({ text, ...row }) => ({ question: text, ...row }));
}

/** Two models as a panel: an answer's confidence is the mean of what they stated for it. The recording has no texts. */
function panel(folder: string, models: string[]): Labelled[] {
  return readRecording(join(folder, "recorded", "strong", "mmlu-pro-13-models.jsonl")).map(({ id, gold, ...row }) => {
    const samples = models.flatMap((model) => row.models[model]?.[0] ?? []);
    const stated = (answer: string | null) =>
      mean(samples.map((sample) => (answer && sample.answer === answer ? (sample.confidence ?? 0) : 0)));
    const [answer = null] = samples.map((sample) => sample.answer).sort((a, b) => stated(b) - stated(a));
    return { question: id, gold, answer, confidence: stated(answer) };
  });
}

/** Keeps fewer rows of each next label, as in a real file. */
function skewed(rows: Labelled[]): Labelled[] {
  const random = seededRandom("skew");
  const byLabel = [...groupBy(rows, ({ gold }) => gold).values()];
  return byLabel.flatMap((own, rank) => own.filter(() => random() < 10 / (rank + 1)));
}

export async function run(folder: string): Promise<object[]> {
  const banking = sorted(folder, "banking77-gpt-4");
  const files = {
    "banking77, GPT-4": banking,
    "imdb, GPT-3.5": sorted(folder, "imdb-gpt-3.5"),
    "misinfo, GPT-4o": sorted(folder, "misinfo-gpt-4o"),
    "MMLU-Pro, gpt-4.1-mini with gemini-2.0-flash": panel(folder, ["gpt-4.1-mini", "gemini-2.0-flash"]),
    "banking77, skewed": skewed(banking),
    "ibc, ChatGPT": sorted(folder, "ibc-chatgpt"),
    "discourse, ChatGPT": sorted(folder, "discourse-chatgpt"),
  };
  const table = [];
  for (const [file, rows] of Object.entries(files)) {
    const errorOf = (some: Labelled[]) => mean(some.map(({ answer, gold }) => +(answer !== gold)));
    const runs = [];
    for (const seed of range(SEEDS))
      runs.push(await review(rows, { maxError: 0.05, seed, reviewer: ({ gold }) => gold }));
    const [unread, errors] = [runs.map(({ read, total }) => 1 - read / total), runs.map((one) => errorOf(one.rows))];
    table.push({
      file,
      rows: rows.length,
      "wrong at first, %": rounded(100 * errorOf(rows)),
      "unread, %": rounded(100 * mean(unread)),
      "standard error": rounded(100 * standardError(unread)),
      "wrong at the end, %": rounded(100 * mean(errors)),
      "runs over 5%": `${errors.filter((error) => error > 0.05).length} of ${SEEDS}`,
    });
  }
  return table;
}
