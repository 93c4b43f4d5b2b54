// The share of rows that nobody reads, on real models' recorded answers, with the data sets' own labels as the reviewer.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { review } from "../src/node.js";
import { embeddingsOf } from "../src/review/embeddings.js";
import { useEmbedder } from "../src/similar/embedder.js";
import { groupBy, maxBy, mean, range, standardError } from "../src/util/lists.js";
import { seededRandom, shuffled } from "../src/util/random.js";
import { askPeers, cachedEmbedder, HAS_PEERS, isWanted, type Labelled, recorded } from "./review-support.js";
import { readRecording } from "./strong/recordings.js";
import { rounded, scratch } from "./support.js";

interface Case {
  rows: Labelled[];
  /** A file that is reviewed first, and whose labels teach this one. */
  before?: Labelled[];
  /** As where the embedding model can't run. */
  ngramsAlone?: boolean;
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

const unanswered = (rows: Labelled[]) => rows.map(({ question, gold }) => ({ question, gold }));
/** The recorded model is the reviewer, so the share that is read is its calls a row. Rows that it failed on are left out. */
const forModel = (rows: Labelled[]) =>
  rows.flatMap(({ question, answer }) => (answer == null ? [] : { question, gold: String(answer) }));

const RECORDINGS = [
  ...["banking77-13k-mistral", "stackoverflow-20k", "misinfo-gpt-4o", "banking77-gpt-4", "sms-spam", "isear-emotion"],
  ...["imdb-gpt-3.5", "judge-triviaqa", "screen-depression", "screen-bicarbonate", "ibc-chatgpt", "discourse-chatgpt"],
];

function casesIn(folder: string): Record<string, () => Case> {
  const read = (name: string) => recorded(folder, name);
  const banking = () => read("banking77-13k-mistral");
  const week = (number: number) => shuffled(seededRandom("weeks"), banking()).filter((_, row) => row % 4 === number);
  return {
    ...Object.fromEntries(RECORDINGS.map((name) => [name, () => ({ rows: read(name) })])),
    "MMLU-Pro, two models": () => ({ rows: panel(folder, ["gpt-4.1-mini", "gemini-2.0-flash"]) }),
    "banking77-gpt-4, skewed": () => ({ rows: skewed(read("banking77-gpt-4")) }),
    "banking77-13k-mistral, skewed and shuffled": () => ({ rows: shuffled(seededRandom(0), skewed(banking())) }),
    "banking77-13k-mistral, n-grams alone": () => ({ rows: banking(), ngramsAlone: true }),
    "banking77-13k, no answers": () => ({ rows: unanswered(banking()) }),
    "banking77-13k-mistral, week 2 alone": () => ({ rows: week(1) }),
    "banking77-13k-mistral, week 2 after week 1": () => ({ rows: week(1), before: week(0) }),
    "stackoverflow-20k, its model reviews": () => ({ rows: forModel(read("stackoverflow-20k")) }),
    "sms-spam, its model reviews": () => ({ rows: forModel(read("sms-spam")) }),
  };
}

async function reviewed({ rows, before }: Case, seed: number) {
  const choices = [...new Set([...rows, ...(before ?? [])].map(({ gold }) => gold))].sort();
  const options = { maxError: 0.05, seed, choices, reviewer: ({ gold }: Labelled) => gold };
  const learnFrom = before && (await review(before, options)).rows;
  const done = await review(rows, { ...options, learnFrom });
  return { unread: 1 - done.read / done.total, error: mean(done.rows.map(({ answer, gold }) => +(answer !== gold))) };
}

/** Its unread shares with the best of several rankings. */
async function bargain(rows: Labelled[], seeds: number): Promise<[ranking: string, unread: number[]] | undefined> {
  const embeddings = await embeddingsOf(rows.map(({ question }) => question));
  const size = embeddings?.find(Boolean)?.length ?? 0;
  const [vectors, path] = [new Float32Array(rows.length * size), scratch("vectors")];
  for (const [row, one] of embeddings?.entries() ?? []) vectors.set(one ?? [], row * size);
  writeFileSync(path, vectors);
  const unread = askPeers<Record<string, number[]>>(["review_bargain.py"], { rows, path, seeds });
  return maxBy(Object.entries(unread), ([, shares]) => mean(shares));
}

/** With its standard error. */
function percent(shares: number[]): string {
  const error = standardError(shares) * Math.sqrt(shares.length / (shares.length - 1));
  return `${rounded(100 * mean(shares))} (${rounded(100 * error)})`;
}

export async function run(folder: string): Promise<object[]> {
  const embedder = await cachedEmbedder();
  const table = [];
  for (const [file, make] of Object.entries(casesIn(folder))) {
    if (!isWanted(file)) continue;
    const one = make();
    const seeds = Number(process.env.SEEDS ?? (one.rows.length > 2500 ? 10 : 30));
    useEmbedder(one.ngramsAlone ? { id: "none", embed: async () => undefined } : embedder);
    const runs = [];
    for (const seed of range(seeds)) runs.push(await reviewed(one, seed));
    const peer = HAS_PEERS && !one.before ? await bargain(one.rows, seeds) : undefined;
    table.push({
      file,
      rows: one.rows.length,
      "wrong at first, %": rounded(100 * mean(one.rows.map(({ answer, gold }) => +(answer !== gold)))),
      "unread, %": percent(runs.map(({ unread }) => unread)),
      "wrong at the end, %": rounded(100 * mean(runs.map(({ error }) => error))),
      "runs over 5%": `${runs.filter(({ error }) => error > 0.05).length} of ${seeds}`,
      ...(peer && { "BARGAIN, %": percent(peer[1]), "its ranking": peer[0] }),
    });
    // The whole table takes an hour.
    console.error(JSON.stringify(table.at(-1)));
  }
  return table;
}
