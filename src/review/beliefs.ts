// All that a target asks of the learner.
import type { Voice } from "../learn/answers.js";
import { createLearner, type Rows } from "../learn/learner.js";
import { NONE } from "../learn/signal.js";
import { readTexts } from "../learn/texts.js";
import { at, groupBy, maxBy, range } from "../util/lists.js";
import { embeddingsOf } from "./embeddings.js";
import type { Job } from "./job.js";

/** The key of the right answer, for each row that has a label. */
export type Taught = Map<number, string>;

export interface Beliefs {
  /** The key of each row's likeliest answer. It is the model's where nothing is learned. */
  answers: (string | null)[];
  /** The chance that this answer is wrong. */
  doubt: Float64Array;
  /** Each row's chance of having one label. For a labelled row, it doesn't rest on its own label. */
  chanceOf?(key: string): Float64Array;
}

export type Believe = (taught: Taught) => Promise<Beliefs>;

/** Whether a row that has no answer may learn one. Where the model failed on only a few, those go to the reviewer. */
export function fillsBlanks({ classes, similar, answers }: Job): boolean {
  return similar && classes !== undefined && answers.filter((key) => key === null).length ** 2 > 4 * answers.length;
}

/** It starts on the texts at once, so that they are read by the time that there are labels. */
export function createBeliefs(job: Job): Believe {
  const prepared = job.classes ? aboutLabels(job, job.classes) : Promise.resolve(aboutMistakes(job));
  prepared.catch(() => undefined);
  return async (taught) => (await prepared)(taught);
}

/** All the earlier files count as this many rows in weighing the signals, so that this file's labels soon overrule them. */
const EARLIER_WORTH = 200;

async function aboutLabels(job: Job, classes: string[]): Promise<(taught: Taught) => Beliefs> {
  const own = range(job.texts.length);
  const isClass = new Set(classes);
  const earlier = job.earlier?.filter(({ label }) => isClass.has(label)) ?? [];
  const texts = [...job.texts, ...earlier.map(({ text }) => text)];
  const said = [
    ...job.answers,
    ...earlier.map(({ answer }) => (answer !== null && isClass.has(answer) ? answer : null)),
  ];
  const known = [...new Set([...classes, ...said.filter((key) => key !== null)])].sort();
  const numberOf = numbering(known);
  const answers = Int32Array.from(said, numberOf);
  const learn = createLearner({
    ...voicesOf(job, answers, (_, key) => numberOf(key)),
    byAnswer: answers,
    byCopy: groupsOf(texts),
    traits: [],
    texts: job.similar ? readTexts(texts, known.length, await embeddingsOf(texts)) : undefined,
    weightOf: (row) => (row < own.length ? 1 : Math.min(1, EARLIER_WORTH / earlier.length)),
  });
  return (taught) => {
    // A reviewer may give a label that the model never did.
    const keys = [...new Set([...known, ...[...taught.values()].sort()])];
    const labelOf = numbering(keys);
    const labels = [...own.map((row) => taught.get(row)), ...earlier.map(({ label }) => label)];
    const { options, of } = learn({ count: keys.length, given: Int32Array.from(labels, labelOf) });
    const [hasLabels, mayFill] = [taught.size + earlier.length > 0, fillsBlanks(job)];
    const canLearn = (row: number) => job.similar && hasLabels && (mayFill || answers[row] !== NONE);
    const best = own.map(
      (row) => (canLearn(row) ? maxBy(at(options, row), (one) => of(row, one)) : answers[row]) ?? NONE,
    );
    const chanceOf = (row: number, label: number) => (label === NONE ? 0 : of(row, label));
    return {
      answers: best.map((label) => keys[label] ?? null),
      doubt: Float64Array.from(best, (label, row) => 1 - chanceOf(row, label)),
      chanceOf: (key) => Float64Array.from(own, (row) => chanceOf(row, labelOf(key))),
    };
  };
}

const [RIGHT, WRONG] = [0, 1];

/** Where the rows share no labels, all that can be learned is whether the model's answer is right. */
function aboutMistakes(job: Job): (taught: Taught) => Beliefs {
  const earlier = job.earlier ?? [];
  const texts = [...job.texts, ...earlier.map(({ text }) => text)];
  const said = [...job.answers, ...earlier.map(({ answer }) => answer)];
  const verdict = (row: number, key?: string) =>
    key === undefined || said[row] === null ? NONE : key === said[row] ? RIGHT : WRONG;
  const [byAnswer, alike] = [groupsOf(said), groupBy(said, (key) => key)];
  const sizes = [texts, said, said.map((key) => alike.get(key))];
  const learn = createLearner({
    ...voicesOf(job, new Int32Array(texts.length).fill(RIGHT), verdict),
    byAnswer,
    byCopy: groupsOf(texts.map((text, row) => `${byAnswer[row]} ${text}`)),
    traits: sizes.map((all) => all.map((one) => Math.log1p(one?.length ?? 0))),
    texts: job.similar ? readTexts(texts, 2) : undefined,
    weightOf: (row) => (row < job.texts.length ? 1 : Math.min(1, EARLIER_WORTH / earlier.length)),
  });
  return (taught) => {
    const labels = [...job.texts.map((_, row) => taught.get(row)), ...earlier.map(({ label }) => label)];
    const { of } = learn({ count: 2, given: Int32Array.from(labels, (key, row) => verdict(row, key)) });
    const doubt = Float64Array.from(job.answers, (answer, row) => (answer === null ? 1 : of(row, WRONG)));
    return { answers: job.answers, doubt };
  };
}

/** Earlier files bring neither confidences nor members. */
function voicesOf(job: Job, answers: Int32Array, labelOf: (row: number, key?: string) => number) {
  const rows = range(answers.length);
  const count = job.members?.reduce((most, members) => Math.max(most, members?.length ?? 0), 0) ?? 0;
  const members = range(count).map((member): Voice => {
    const tops = rows.map((row) => job.members?.[row]?.[member]?.[0]);
    return {
      answers: Int32Array.from(tops, (top, row) => labelOf(row, top?.[0])),
      confidences: tops.map((top) => top?.[1] ?? null),
    };
  });
  return { answers, confidences: rows.map((row) => job.confidences[row] ?? null), members } satisfies Partial<Rows>;
}

function numbering<Key>(keys: Key[]): (key?: Key | null) => number {
  const numbers = new Map(keys.map((key, number) => [key, number]));
  return (key) => numbers.get(key as Key) ?? NONE;
}

const groupsOf = (keys: (string | null)[]) => Int32Array.from(keys, numbering(keys));
