// How often each step gives a false certificate when it is fed the output of the step before.
import { tuneScores } from "../src/index.js";
import { audit, type Reviewed, type ReviewRow, review } from "../src/node.js";
import { mean, range } from "../src/util/lists.js";
import { seededRandom } from "../src/util/random.js";
import { rounded } from "./support.js";

type Row = ReviewRow & { gold: string };
type Finished = Reviewed<Row>["rows"];

const LABELS = ["a", "b", "c"];
/** The bounds of the two reviews, and that of the profile. */
const [FIRST, SECOND, TUNED] = [0.1, 0.05, 0.15];

/** A model's chance of a mistake falls in a straight line with its confidence, from `worst` at 0 to `best` at 1. */
interface Rates {
  worst: number;
  best: number;
}

const OLD: Rates = { worst: 0.35, best: 0.05 };
const NEW: Rates = { worst: 0.34, best: 0 };
/** Just over the profile's bound at every threshold, which is the hardest case for an audit. */
const DRIFTED: Rates = { worst: 0.16, best: 0.16 };

const errorAt = ({ worst, best }: Rates, confidence: number) => worst + (best - worst) * confidence;

function answered(gold: string, rates: Rates, random: () => number) {
  const confidence = random();
  const isWrong = random() < errorAt(rates, confidence);
  return { answer: LABELS[(LABELS.indexOf(gold) + +isWrong) % LABELS.length], confidence };
}

function fileOf(name: string, size: number, rates: Rates, random: () => number): Row[] {
  return range(size).map((row) => {
    const gold = LABELS[Math.floor(random() * LABELS.length)] as string;
    return { question: `${name} ${row}`, gold, ...answered(gold, rates, random) };
  });
}

/** A label stays, with the new answer beside it. Any other row takes the new answer. */
function rescored(rows: Finished, random: () => number): Row[] {
  return rows.map((row) => {
    const { answer, confidence } = answered(row.gold, NEW, random);
    const { question, gold } = row;
    if (row.answeredBy === "reviewer") return { ...row, modelAnswer: answer, confidence };
    return { question, gold, answer, confidence };
  });
}

/** Every review has seed 0, as it has for a user who gives none. */
const reviewed = (rows: Row[], maxError: number) =>
  review(rows, { maxError, similar: false, choices: LABELS, reviewer: ({ gold }) => gold });

function judged({ certified, rows }: Reviewed<Row>, maxError: number) {
  return {
    certifies: certified,
    isTrue: rows.filter(({ answer, gold }) => answer !== gold).length <= maxError * rows.length,
  };
}

/** The confidences are uniform, so the error above a threshold is that of their midpoint. */
function judgedProfile({ rawThreshold }: { rawThreshold: number | null }) {
  return { certifies: rawThreshold !== null, isTrue: errorAt(NEW, ((rawThreshold ?? 1) + 1) / 2) <= TUNED };
}

async function chain(size: number, run: number) {
  const random = seededRandom("chain", run);
  const first = await reviewed(fileOf("Old", size, OLD, random), FIRST);
  const copied = first.rows.map(({ question, gold, answer, confidence }) => ({ question, gold, answer, confidence }));
  const second = await reviewed(rescored(first.rows, random), SECOND);
  const tuned = tuneScores(second.rows as never, { maxError: TUNED });
  const later = await reviewed(fileOf("Later", size, DRIFTED, random), SECOND);
  const rows = later.rows.map(({ gold: _, ...row }) => row);
  const found = tuned.rawThreshold === null ? undefined : await audit(rows, { profile: tuned.profile });
  const trusting = second.rows.map(({ answer, modelAnswer = answer, confidence }) => ({
    confidence: confidence ?? 0,
    correct: answer === modelAnswer,
  }));
  return {
    review: judged(first, FIRST),
    "review of its output": judged(await reviewed(first.rows, SECOND), SECOND),
    "review of its final answers alone": judged(await reviewed(copied, SECOND), SECOND),
    "review after a rescoring": judged(second, SECOND),
    tune: judgedProfile(tuned),
    // Without a profile there is no audit, and such runs are left out of its share.
    audit: found && { certifies: found.verdict === "holds", isTrue: false },
    "for contrast: tune, with unread rows as labels": judgedProfile(tuneScores(trusting, { maxError: TUNED })),
  };
}

export async function simulate(size: number, runs: number) {
  const chains: Awaited<ReturnType<typeof chain>>[] = [];
  for (const run of range(runs)) chains.push(await chain(size, run));
  return Object.keys(chains[0] ?? {}).map((step) => {
    const ends = chains.flatMap((one) => one[step as keyof typeof one] ?? []);
    const percent = (test: (end: (typeof ends)[number]) => boolean) =>
      rounded(100 * mean(ends.map((end) => +test(end))));
    return {
      step,
      runs: ends.length,
      "certified, %": percent(({ certifies }) => certifies),
      "falsely, %": percent(({ certifies, isTrue }) => certifies && !isTrue),
    };
  });
}

export const run = () => simulate(600, 400);
