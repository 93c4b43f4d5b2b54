// How many labels a margin takes beside ppi_py, and how often its intervals hold the true share.
import { outcomeOf } from "../src/review/outcome.js";
import { Review } from "../src/review/review.js";
import { type Reviewer, reviewWith } from "../src/review/reviewer.js";
import { idsOf, jobOf } from "../src/review/source.js";
import { plannerFor, targetsFor } from "../src/review/targets/table.js";
import { at, mean, range } from "../src/util/lists.js";
import { seededRandom } from "../src/util/random.js";
import { askPeers, HAS_PEERS, recorded } from "./review-support.js";
import { rounded } from "./support.js";

const RUNS = Number(process.env.RUNS ?? 1000);

type Row = { question: string; answer?: string; gold: string; group?: string };

/** The coverage is of the label's share in the smallest group, if there are groups. */
async function estimates(rows: Row[], label: string, margin: number, group?: string) {
  const among = rows.filter((row) => row.group === group);
  const truth = mean(among.map(({ gold }) => +(gold === label)));
  const choices = [...new Set(rows.map(({ gold }) => gold))];
  const form = { kind: "choice" as const, choices: choices.map((one) => ({ label: one, value: one })) };
  const items = rows.map(({ question, answer = null }) => ({ place: "", question, answer }));
  const source = { name: "", form, items, asked: [], judgesAnswers: false };
  const first = jobOf(source, { ids: idsOf(source, []), whose: { by: "reviewer" }, seed: 0, similar: false });
  const goal = { margin, certainty: 0.9 };
  const runs = [];
  for (const seed of range(RUNS)) {
    // The rows are read once for all the runs, which differ only in their draw.
    const job = { ...first, salt: String(seed), groups: group ? rows.map((row) => row.group ?? "") : undefined };
    const targets = targetsFor(job, goal);
    const loop = new Review({ source, job, goal, targets, plan: plannerFor(job, targets) });
    const read: Reviewer["read"] = async (due, give) => {
      for (const row of due) give(row, at(rows, row).gold);
    };
    await reviewWith(loop, { seesAnswers: false, read });
    const done = outcomeOf(loop);
    const shares = done.groups?.find((one) => one.group === group)?.shares ?? done.shares;
    const { low = 0, high = 0 } = shares.find((one) => one.label === label) ?? {};
    runs.push({ labels: done.read, width: high - low, isCovered: low <= truth + 1e-9 && truth - 1e-9 <= high });
  }
  const covered = mean(runs.map(({ isCovered }) => +isCovered));
  return { labels: mean(runs.map(({ labels }) => labels)), width: mean(runs.map(({ width }) => width)), covered };
}

function madeUp(share: number, error: number, groupOf?: (row: number) => string): Row[] {
  const random = seededRandom("margin", share, error);
  return range(1000).map((row) => {
    const [passes, isWrong] = [random() < share, random() < error];
    const [gold, answer] = [passes, passes !== isWrong].map((one) => (one ? "pass" : "fail")) as [string, string];
    return { question: `Text ${row}`, gold, answer, group: groupOf?.(row) };
  });
}

export async function run(folder: string): Promise<object[]> {
  const judge = recorded(folder, "judge-triviaqa").map(({ question, answer, gold }) => ({
    question,
    answer: String(answer),
    gold,
  }));
  const small = (row: number) => (row < 20 ? "small" : "large");
  const results: Record<string, Awaited<ReturnType<typeof estimates>>> = {};
  for (const margin of [0.03, 0.02]) {
    const own = await estimates(judge, "correct", margin);
    results[`judge-triviaqa, ${100 * margin}%`] = own;
    const [answers, golds] = (["answer", "gold"] as const).map((key) => judge.map((row) => +(row[key] === "correct")));
    if (HAS_PEERS)
      results[`the same width by ppi_py, ${100 * margin}%`] = askPeers(["review_peers.py", "margin"], {
        answers,
        golds,
        width: own.width,
        runs: RUNS,
      });
  }
  results["a useless judge, 5%"] = await estimates(madeUp(0.5, 0.5), "pass", 0.05);
  results["a share of 0.5%, 3%"] = await estimates(madeUp(0.005, 0.02), "pass", 0.03);
  results["a share of 2% that the judge misses, 3%"] = await estimates(
    madeUp(0.02, 0).map((row) => ({ ...row, answer: "fail" })),
    "pass",
    0.03,
  );
  results["a group of 20 rows, 5%"] = await estimates(madeUp(0.5, 0.1, small), "pass", 0.05, "small");
  results["a group of 20 rows, 20%"] = await estimates(madeUp(0.5, 0.1, small), "pass", 0.2, "small");
  return Object.entries(results).map(([name, { labels, width, covered }]) => ({
    "file and margin": name,
    labels: Math.round(labels),
    "width, points": rounded(100 * width),
    "covered, %": rounded(100 * covered),
  }));
}
