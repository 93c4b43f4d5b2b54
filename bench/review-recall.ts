// How much must be read to find 90% of a rare class, beside two peers. The data sets' own labels are the reviewer.
import { review } from "../src/node.js";
import { useEmbedder } from "../src/similar/embedder.js";
import { mean, range, standardError } from "../src/util/lists.js";
import { seededRandom } from "../src/util/random.js";
import { askPeers, cachedEmbedder, HAS_PEERS, isWanted, type Labelled, recorded } from "./review-support.js";
import { rounded } from "./support.js";

const SEEDS = Number(process.env.SEEDS ?? 20);
const FILES = { "screen-depression": "include", "screen-bicarbonate": "include", "sms-spam": "spam" };

async function find(rows: Labelled[], label: string, seed: number, similar = true) {
  const done = await review(rows, { minRecall: { [label]: 0.9 }, seed, similar, reviewer: ({ gold }) => gold });
  const members = rows.filter(({ gold }) => gold === label).length;
  return { read: done.read / done.total, recall: (done.found?.[label] ?? 0) / members };
}

type Run = Awaited<ReturnType<typeof find>>;

export async function run(folder: string): Promise<object[]> {
  const table = [];
  useEmbedder(await cachedEmbedder());
  for (const [file, label] of Object.entries(FILES)) {
    if (!isWanted(file)) continue;
    const rows = recorded(folder, file);
    const runs: Record<string, Run[]> = { howsure: [] };
    for (const seed of range(SEEDS)) runs.howsure?.push(await find(rows, label, seed));
    const scores = rows.map((row) => row.score ?? +(row.answer === label));
    const [texts, members] = [rows.map(({ question }) => question), rows.map(({ gold }) => +(gold === label))];
    if (HAS_PEERS)
      Object.assign(runs, askPeers(["review_peers.py", "recall"], { texts, scores, members, seeds: SEEDS }));
    for (const [method, own] of Object.entries(runs))
      table.push({
        file,
        method,
        "read, %": rounded(100 * mean(own.map(({ read }) => read))),
        "standard error": rounded(100 * standardError(own.map(({ read }) => read))),
        "recall, %": rounded(100 * mean(own.map(({ recall }) => recall))),
        "runs under 90%": `${own.filter(({ recall }) => recall < 0.9).length} of ${own.length}`,
      });
  }
  return table;
}

const [ROWS, RUNS] = [600, 1000];

/** Each gives a row's score, from whether it is a member, a random number and its place among the members. */
const HARD_FILES: Record<string, { score(isMember: boolean, chance: number, place: number): number; texts?: number }> =
  {
    "a useful ranking": { score: (isMember, chance) => (isMember ? 0.3 : 0) + 0.7 * chance },
    "a reversed one": { score: (isMember, chance) => (isMember ? 0 : 0.3) + 0.7 * chance },
    "repeats of 100 texts": { score: (isMember, chance) => (isMember ? 0.3 : 0) + 0.7 * chance, texts: 100 },
    "a hidden cluster of just over a tenth": {
      score: (isMember, chance, place) => (isMember ? (place % 9 === 0 ? 0 : 0.9) : 0.1 + 0.3 * chance),
    },
  };

/** How often the recall falls short, on made-up files that are hard in different ways. */
export async function shortfalls(): Promise<object[]> {
  const table = [];
  for (const [file, { score, texts = ROWS }] of Object.entries(HARD_FILES)) {
    const rows = range(ROWS).map((row) => {
      const text = row % texts;
      const isMember = text % 10 === 0;
      const chance = seededRandom("recall", text)();
      return { question: `Text ${text}`, score: score(isMember, chance, text / 10), gold: isMember ? "yes" : "no" };
    });
    const runs = [];
    for (const seed of range(RUNS)) runs.push(await find(rows, "yes", seed, false));
    const short = mean(runs.map(({ recall }) => +(recall < 0.9)));
    table.push({
      file,
      "read, %": rounded(100 * mean(runs.map(({ read }) => read))),
      "short, %": rounded(100 * short),
    });
  }
  return table;
}
