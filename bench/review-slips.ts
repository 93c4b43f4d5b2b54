// How often a certificate is false when the person slips, with and without repeats. The data set's labels are the truth.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { showRow } from "../src/page/show-row.js";
import { warningOf } from "../src/review/agreement.js";
import { type FileSource, openFile } from "../src/review/file/open.js";
import { finishedRows } from "../src/review/finished.js";
import { repeatsFor } from "../src/review/repeats.js";
import { Review } from "../src/review/review.js";
import { idsOf, jobOf } from "../src/review/source.js";
import { plannerFor, targetsFor } from "../src/review/targets/table.js";
import { at, mean, range } from "../src/util/lists.js";
import { pick, seededRandom } from "../src/util/random.js";
import { isWanted } from "./review-support.js";
import { rounded } from "./support.js";

const RUNS = Number(process.env.RUNS ?? 300);
const GOAL = { maxError: 0.05, certainty: 0.9 };
/** This many rows are out at once, as in a small team. */
const AT_ONCE = 5;

interface Person {
  /** The chance that any one answer is another label than the right one. */
  slips?: number;
  /** The chance of taking the model's answer, wherever the page shows it. */
  follows?: number;
}

const PEOPLE: Record<string, Person> = {
  flawless: {},
  "slips on 1%": { slips: 0.01 },
  "slips on 2%": { slips: 0.02 },
  "slips on 4%": { slips: 0.04 },
  "slips on 8%": { slips: 0.08 },
  "follows a quarter of the suggestions": { follows: 0.25 },
};

async function once(source: FileSource, truth: string[], person: Person, hasRepeats: boolean, seed: number) {
  const { slips = 0, follows = 0 } = person;
  const job = jobOf(source, { ids: idsOf(source, []), whose: { by: "person" }, seed, similar: false });
  const [targets, repeats] = [targetsFor(job, GOAL), hasRepeats ? repeatsFor(job, GOAL) : undefined];
  const review = new Review({ source, job, goal: GOAL, targets, repeats, plan: plannerFor(job, targets) });
  const [random, labels] = [seededRandom("person", seed), [...new Set(truth)]];
  let warnedAt: number | undefined;
  for (await review.ready(); review.progress.phase !== "done"; await review.ready()) {
    if (review.problem) throw new Error(review.problem);
    if (warnedAt === undefined && warningOf(review)) warnedAt = review.state.log.length;
    for (const row of review.progress.due.slice(0, AT_ONCE)) {
      const suggestion = random() < follows ? showRow(source, row, review.state).suggestion : undefined;
      const wrong = labels.filter((label) => label !== truth[row]);
      const own = random() < slips ? pick(random, wrong) : at(truth, row);
      review.give(row, suggestion ?? own, { by: "person" });
    }
  }
  const error = mean(finishedRows(review).map(({ answer }, row) => +(answer !== truth[row])));
  const { state, progress } = review;
  return { error, warnedAt, isMet: progress.isMet === true, read: state.labels.size, answers: state.log.length };
}

export async function run(folder: string): Promise<object[]> {
  const lines = readFileSync(join(folder, "recorded", "sorted", "misinfo-gpt-4o.jsonl"), "utf8")
    .trim()
    .split("\n");
  const rows = lines.map((line) => JSON.parse(line));
  const path = join(mkdtempSync(join(tmpdir(), "howsure-slips-")), "misinfo.jsonl");
  writeFileSync(path, rows.map(({ gold: _, ...row }) => JSON.stringify(row)).join("\n"));
  const [source, truth] = [await openFile(path, { hasGoal: true }), rows.map(({ gold }) => gold)];
  const table = [];
  for (const [name, person] of Object.entries(PEOPLE))
    for (const hasRepeats of [false, true]) {
      if (!isWanted(`${name}, ${hasRepeats ? "with" : "without"} repeats`)) continue;
      const runs: Awaited<ReturnType<typeof once>>[] = [];
      for (const seed of range(RUNS)) runs.push(await once(source, truth, person, hasRepeats, seed));
      const percent = (of: (one: (typeof runs)[number]) => number) => rounded(100 * mean(runs.map(of)));
      const warned = runs.flatMap(({ warnedAt }) => warnedAt ?? []);
      table.push({
        person: name,
        repeats: hasRepeats,
        "unread, %": percent(({ read }) => 1 - read / rows.length),
        "answers per 100 rows": percent(({ answers }) => answers / rows.length),
        "certified, %": percent(({ isMet }) => +isMet),
        "false certificates, %": percent(({ isMet, error }) => +(isMet && error > GOAL.maxError)),
        warned: warned.length > 0 ? `${warned.length} of ${RUNS}, after ${Math.round(mean(warned))} answers` : "",
      });
    }
  rmSync(join(path, ".."), { recursive: true });
  return table;
}
