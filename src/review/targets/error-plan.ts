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
  const taken = [...queued, ...labels.keys(), ...undone.keys()];
  return { target: ERROR, taught, taken, rounds: rounds.length, surprise: surpriseIn(rounds, taught) };
}

/** It is as if this many more mistakes had been expected, and found. */
const STEADYING = 60;

/** Each round counts twice as much as the one before. */
function surpriseIn(rounds: Step[], taught: Taught): number {
  let [found, expected] = [0, 0];
  for (const { likely } of rounds) {
    [found, expected] = [found / 2, expected / 2];
    for (const [row, [label = 0, thousandths = 0]] of likely?.rows ?? []) {
      if (!taught.has(row)) continue;
      found += +(taught.get(row) !== likely?.keys[label]);
      expected += 1 - thousandths / 1000;
    }
  }
  return (found + STEADYING) / (expected + STEADYING);
}

/**
 * The learner knows mostly rows that were chosen for being hard, so it doubts the others too much. That shows a little
 * in the rounds, and by about this power of it in the rows that will stand.
 */
const SURPRISE_POWER = 2.5;

function tempered(doubt: number, surprise = 1): number {
  const odds = doubt * Math.min(1, surprise) ** SURPRISE_POWER;
  return odds / (odds + 1 - doubt);
}

/** A row with no answer is read in any case, so it has no place in the order. */
function openRows(answers: Job["answers"], taken: number[]): number[] {
  const isTaken = new Set(taken);
  return range(answers.length).filter((row) => answers[row] !== null && !isTaken.has(row));
}

const MOST_ROUNDS = 25;
/** A round takes this share of the rows that will probably have to be read anyway. A larger one overshoots. */
const ROUND_SHARE = 0.3;
/** The most doubtful rows are much alike, so a round is drawn from this many times as many. */
const SPREAD = 2.5;
/** Learning ends when the rows that must be read anyway are fewer than this share of the labels, since they'd teach little. */
const WORTH_LEARNING = 0.25;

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
  const doubts = order.map((row) => tempered(doubt[row] as number, lesson.surprise));
  const { size, unread, doubtful } = forecast(doubts, allowed, bound.certainty);
  const outlook = [...new Set([bound.maxError, Math.min(0.5, 2 * bound.maxError), bound.maxError / 2])].map(
    (maxError): [string, number] => [
      `an error of ${percent(maxError, 3)}`,
      length - forecast(doubts, allowedWrong(length, { ...bound, maxError }), bound.certainty).unread,
    ],
  );
  const [due, smallest] = [doubtful + open.length - order.length, smallestRound(length)];
  // The labels grow by about half at most, since a ranking from few of them may be wrong about what needs reading.
  const more = Math.max(smallest, Math.floor(Math.min(due * ROUND_SHARE, lesson.taught.size / 2 + Math.sqrt(length))));
  // The first rows may all be right by luck, so the first rounds end the learning only if hardly a row is in doubt.
  const fewDue = Math.min(3, lesson.rounds - 1) * smallest;
  if (lesson.rounds < MOST_ROUNDS && due > Math.max(fewDue, WORTH_LEARNING * lesson.taught.size)) {
    const drawn = shuffled(seededRandom(job.salt, lesson.rounds), open.slice(-Math.round(SPREAD * more)));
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
