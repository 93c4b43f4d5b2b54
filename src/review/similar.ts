// How far similar rows back a row's answer. Texts are compared by their character n-grams, which need no download.

import { MOST_ANSWERS } from "../similar/centres.js";
import { fitSharpness } from "../similar/fit.js";
import { ngramVector, rarityAmong } from "../similar/ngrams.js";
import { cosines, type Member, type Space, sumUp, type Vector } from "../similar/space.js";
import { plainText } from "../similar/texts.js";
import { groupBy, range, sum } from "../util/lists.js";
import type { Job } from "./job.js";

/** The key of the right answer, for each row that has a label. */
export type Taught = Map<number, string>;

/** One number for each row, which never rests on that row's own label, and its weight before there are labels. */
export interface Signal {
  values: Float64Array;
  start: number;
  /** It seldom tells much, so it takes more labels to move its weight. */
  isMinor?: boolean;
}

/** These bound time and memory: the numbers in all the centres, those in all the vectors, and the products of the two. */
const [MOST_SUMS, MOST_ENTRIES, MOST_PRODUCTS] = [2 ** 22, 2 ** 23, 2 ** 28];
const MOST_BUCKETS = 2 ** 15;
/** Rarities and the sharpness come from a sample of at most so many texts. */
const [MOST_COUNTED, MOST_TRIALS] = [20_000, 2000];
const NGRAMS_PER_CHARACTER = 3;
const FEWEST_TEXTS = 20;

/** Two signals: the support of all the rows, with their labels as corrected so far, and that of the labelled rows alone. */
export function similarSignals(job: Job): (taught: Taught) => Signal[] {
  const byAnswer = [...groupBy(job.answers, (answer) => answer)].sort((a, b) => b[1].length - a[1].length);
  const known = new Set([...byAnswer.flatMap(([answer]) => answer ?? []), ...(job.classes ?? [])]);
  const classes = new Map([...known].slice(0, MOST_ANSWERS).map((key, index) => [key, index]));
  // Copies of a text count once, or a mistake that is repeated would back itself.
  const copies = [...groupBy(range(job.texts.length), (row) => plainText(job.texts[row] ?? ""))];
  if (classes.size < 2 || copies.length < FEWEST_TEXTS) return () => [];
  const texts = copies.map(([text]) => text);
  const { vectors, size } = vectorsOf(texts, classes.size);

  function centres(labelOf: (row: number) => string | null | undefined) {
    const held = copies.map(([, rows]) => [...new Set(rows.flatMap((row) => classes.get(labelOf(row) ?? "") ?? []))]);
    function* members(step = 1): Generator<Member> {
      for (let text = 0; text < held.length; text += step) {
        const vector = held[text]?.length && vectors[text];
        if (vector) yield { vector, answers: held[text] ?? [] };
      }
    }
    return { space: sumUp(members(), size, classes.size), held, members };
  }

  const unlabelled = centres((row) => job.answers[row]);
  const sharpness = sharpnessOf(unlabelled.space, unlabelled.members(Math.ceil(copies.length / MOST_TRIALS)));
  return (taught) => {
    const views = [centres((row) => taught.get(row) ?? job.answers[row]), centres((row) => taught.get(row))];
    const signals = [-0.5, 0].map((start) => ({ values: new Float64Array(job.texts.length), start }));
    for (const [text, [, rows]] of copies.entries()) {
      const vector = vectors[text];
      if (!vector) continue;
      for (const [view, { space, held }] of views.entries()) {
        const toCentres = cosines(space, { vector, answers: held[text] ?? [] });
        const { values } = signals[view] as Signal;
        for (const row of rows) values[row] = lead(toCentres, sharpness, classes.get(job.answers[row] ?? ""));
      }
    }
    return signals;
  };
}

/** In a large file, each vector keeps only its first `size` buckets, which are a fair sample of its n-grams. */
function vectorsOf(texts: string[], classes: number): { vectors: (Vector | undefined)[]; size: number } {
  const buckets = Math.min(MOST_BUCKETS, Math.floor(MOST_SUMS / classes));
  const step = Math.ceil(texts.length / MOST_COUNTED);
  const rarity = rarityAmong(
    texts.filter((_, index) => index % step === 0),
    buckets,
  );
  const entries = NGRAMS_PER_CHARACTER * sum(texts.map(({ length }) => length));
  const size = Math.min(buckets, Math.ceil((buckets * Math.min(MOST_ENTRIES, MOST_PRODUCTS / classes)) / entries));
  // A bucket with no rarity has no weight, so the rest still make a vector of length 1.
  rarity.fill(0, size);
  const vectors = texts.map((text) => {
    const { places = [], values = [] } = ngramVector(text, rarity) ?? {};
    const kept: number[] = [];
    for (let index = 0; index < values.length; index++) if (values[index] !== 0) kept.push(index);
    if (kept.length === 0) return undefined;
    const pick = (all: ArrayLike<number>) => kept.map((index) => all[index] as number);
    return { places: new Uint16Array(pick(places)), values: new Float32Array(pick(values)) };
  });
  return { vectors, size };
}

/** At least 1, since labels may show a pattern where the model's own answers show none. */
function sharpnessOf(space: Space, members: Iterable<Member>): number {
  const prior = Float64Array.from(space.counts, (count) => Math.log(count + 0.5));
  const trials = Array.from(members, (one) => ({ cosines: cosines(space, one), prior, answer: one.answers[0] ?? 0 }));
  return Math.max(1, fitSharpness(trials));
}

/** The log-odds of one answer against all the others. */
function lead(toCentres: Float64Array, sharpness: number, own = -1): number {
  let rest = 0;
  for (let other = 0; other < toCentres.length; other++)
    if (other !== own) rest += Math.exp(sharpness * (toCentres[other] as number));
  return sharpness * (toCentres[own] ?? 0) - Math.log(rest);
}
