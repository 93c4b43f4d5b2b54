import { range } from "../util/lists.js";
import { forecast } from "./forecast.js";
import type { Bound, Job } from "./job.js";
import { drawLots, type Lots, lowest } from "./lots.js";
import { createRanking, type Ranking } from "./ranking.js";
import { allowedWrong } from "./rule.js";
import type { Taught } from "./similar.js";
import type { Freeze, Round, State } from "./state.js";

/** All that the next step depends on, besides the job and the bound. */
export interface Lesson {
  taught: Taught;
  /** The rows that are labelled, or in a round already. */
  taken: number[];
  rounds: number;
}

/** Gives the next round to learn from, or the freeze. */
export type Planner = (lesson: Lesson) => Promise<Round | Freeze>;

/** The next step is planned while the last rows of a round are still being labelled, so that nobody waits for it. */
function overlap(rows: number): number {
  // A large file takes seconds to rank, and can spare the rows.
  return Math.floor(Math.max(rows / 250, rows / 100 - 100));
}

const smallestRound = (rows: number) => Math.round(0.75 * Math.sqrt(rows)) + overlap(rows);

/** The lesson for the next step, once that is due. */
export function nextLesson(job: Job, { labels, undone, rounds, freeze }: State): Lesson | undefined {
  if (freeze) return undefined;
  const last = rounds.at(-1)?.rows ?? [];
  const late = new Set(last.slice(Math.max(1, last.length - overlap(job.texts.length))));
  const queued = rounds.flatMap(({ rows }) => rows);
  if (queued.some((row) => !labels.has(row) && !late.has(row))) return undefined;
  const taught: Taught = new Map();
  for (const [row, { key }] of labels) if (key !== null && !late.has(row)) taught.set(row, key);
  return { taught, taken: [...queued, ...labels.keys(), ...undone.keys()], rounds: rounds.length };
}

/** The first round: random rows, which show how often the model is wrong. It needs no ranking. */
export function firstRound(job: Job, bound: Bound, { taken }: Lesson, lots = drawLots(job)): Round {
  const { length } = job.texts;
  const open = openRows(job, taken);
  const size = Math.min(smallestRound(length), open.length - allowedWrong(length, bound));
  return { type: "round", rows: lowest(open, lots.learn, Math.max(0, size)) };
}

/** A row with no answer is read in any case, so it has no place in the order. */
function openRows({ answers }: Job, taken: number[]): number[] {
  const isTaken = new Set(taken);
  return range(answers.length).filter((row) => answers[row] !== null && !isTaken.has(row));
}

const MOST_ROUNDS = 12;
/** A round takes this share of the rows that will probably have to be read anyway. A larger one overshoots. */
const ROUND_SHARE = 0.2;

function laterStep(job: Job, bound: Bound, lesson: Lesson, lots: Lots, ranking: Ranking): Round | Freeze {
  const { length } = job.texts;
  const chances = ranking(lesson.taught);
  const by = (values: Float64Array, a: number, b: number) => (values[a] as number) - (values[b] as number);
  const order = openRows(job, lesson.taken).sort((a, b) => by(chances, a, b) || by(lots.tie, a, b));
  const ordered = order.map((row) => chances[row] as number);
  const { size, unread, doubtful } = forecast(ordered, allowedWrong(length, bound), bound.certainty);
  // A round at most doubles the labels, since a ranking from few of them may be wrong about what needs reading.
  const more = Math.floor(Math.min(doubtful * ROUND_SHARE, lesson.taught.size + Math.sqrt(length)));
  if (lesson.rounds < MOST_ROUNDS && more >= smallestRound(length))
    return { type: "round", rows: order.slice(-more).reverse(), unread };
  return { type: "freeze", order, check: lowest(order, lots.check, size), unread };
}

export function createPlanner(job: Job, bound: Bound, ranking = createRanking(job)): Planner {
  const lots = drawLots(job);
  return async (lesson) =>
    lesson.rounds === 0 ? firstRound(job, bound, lesson, lots) : laterStep(job, bound, lesson, lots, ranking);
}
