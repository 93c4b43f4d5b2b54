// Which rows to learn from, and when to freeze. A poor plan costs reading, and never weakens the bound.
import { percent } from "../../util/format.js";
import { range, uniqueBy } from "../../util/lists.js";
import { seededRandom, shuffled } from "../../util/random.js";
import { type Believe, fillsBlanks, type Taught } from "../beliefs.js";
import type { Job } from "../job.js";
import type { State, Step } from "../state.js";
import { type Draws, doubtsToKeep, drawFrom, ERROR, type Plan } from "./error-check.js";
import { forecast } from "./forecast.js";
import { allowedWrong, type Bound } from "./rule.js";
import type { Lesson } from "./target.js";

/** The next step is planned while the last rows of a round are still being labelled, so that nobody waits for it. */
function overlap(rows: number): number {
  // A large file takes seconds to rank, and can spare the rows.
  return Math.floor(Math.max(rows / 250, rows / 100 - 100));
}

const smallestRound = (rows: number) => Math.round(0.75 * Math.sqrt(rows)) + overlap(rows);

/** The lesson for the next step, once that is due. */
export function nextLesson(job: Job, { labels, undone }: State, { rounds, check }: Plan): Lesson | undefined {
  if (check) return undefined;
  const last = rounds.at(-1)?.rows ?? [];
  const late = new Set(last.slice(Math.max(1, last.length - overlap(job.texts.length))));
  const queued = rounds.flatMap(({ rows }) => rows);
  if (queued.some((row) => !labels.has(row) && !late.has(row))) return undefined;
  const taught: Taught = new Map();
  for (const [row, { key }] of labels) if (key !== null && !late.has(row)) taught.set(row, key);
  return { target: ERROR, taught, taken: [...queued, ...labels.keys(), ...undone.keys()], rounds: rounds.length };
}

/** A row with no answer is read in any case, so it has no place in the order. */
function openRows(answers: Job["answers"], taken: number[]): number[] {
  const isTaken = new Set(taken);
  return range(answers.length).filter((row) => answers[row] !== null && !isTaken.has(row));
}

const MOST_ROUNDS = 25;
/** A round takes this share of the rows that will probably have to be read anyway. A larger one overshoots. */
const ROUND_SHARE = 0.25;
/** The most doubtful rows are much alike, so a round is drawn from this many times as many. */
const SPREAD = 3;

export async function nextStep(job: Job, bound: Bound, lesson: Lesson, draws: Draws, believe: Believe): Promise<Step> {
  const { length } = job.texts;
  const [allowed, step] = [allowedWrong(length, bound), { type: "step" as const, target: ERROR }];
  if (lesson.rounds === 0) {
    // Random rows show how often the model is wrong, and so do the labels that the rows came with.
    const open = openRows(fillsBlanks(job) ? job.texts : job.answers, lesson.taken);
    const size = Math.min(smallestRound(length) - lesson.taught.size, open.length - allowed);
    return { ...step, rows: drawFrom(open, draws.first, size), isRandom: true };
  }
  const { answers, doubt } = await believe(lesson.taught);
  const open = drawFrom(openRows(answers, lesson.taken), draws.tie, length);
  open.sort((a, b) => (doubt[a] as number) - (doubt[b] as number));
  // Where the model gave no answer, a mere guess is no answer either.
  const order = open.filter((row) => job.answers[row] !== null || (doubt[row] as number) < 0.5);
  const doubts = order.map((row) => doubt[row] as number);
  const { size, unread, doubtful } = forecast(doubts, allowed, bound.certainty);
  const outlook = [...new Set([bound.maxError, Math.min(0.5, 2 * bound.maxError), bound.maxError / 2])].map(
    (maxError): [string, number] => [
      `an error of ${percent(maxError, 3)}`,
      length - forecast(doubts, allowedWrong(length, { ...bound, maxError }), bound.certainty).unread,
    ],
  );
  // A round at most doubles the labels, since a ranking from few of them may be wrong about what needs reading.
  const more = Math.floor(
    Math.min((doubtful + open.length - order.length) * ROUND_SHARE, lesson.taught.size + Math.sqrt(length)),
  );
  if (lesson.rounds < MOST_ROUNDS && more >= smallestRound(length)) {
    const drawn = shuffled(seededRandom(job.salt, lesson.rounds), open.slice(-SPREAD * more));
    // A copy of a row teaches nothing new, so it waits for a later round.
    return { ...step, rows: uniqueBy(drawn, (row) => job.texts[row] || row).slice(0, more), unread, outlook };
  }
  const learned = order.filter((row) => answers[row] !== job.answers[row]);
  return {
    ...step,
    rows: drawFrom(order, draws.check, size),
    order,
    learned: learned.map((row) => [row, answers[row] as string]),
    sizedFor: { allowed, certainty: bound.certainty, doubts: doubtsToKeep(doubts) },
    unread,
    outlook,
  };
}
