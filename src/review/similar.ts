// How far similar rows back a row's answer. Texts are compared by their character n-grams, which need no download.
import { groupBy, range } from "../core/lists.js";
import { MOST_ANSWERS } from "../similar/centres.js";
import { fitSharpness } from "../similar/fit.js";
import { ngramVector, rarityAmong } from "../similar/ngrams.js";
import { cosines, type Member, type Space, sumUp, type Vector } from "../similar/space.js";
import { plainText } from "../similar/texts.js";
import type { Job } from "./job.js";
import type { Signal, Taught } from "./ranking.js";

/** These bound memory: the numbers in all the centres, and those in the vectors that are kept between rounds. */
const [MOST_SUMS, MOST_KEPT] = [2 ** 22, 2 ** 24];
const MOST_BUCKETS = 2 ** 15;
const MOST_TRIALS = 2000;
const FEWEST_TEXTS = 20;

/** Two signals: the support of all the rows, with their labels as corrected so far, and that of the labelled rows alone. */
export function similarSignals(job: Job): (taught: Taught) => Signal[] {
  const byAnswer = [...groupBy(job.answers, (answer) => answer)].sort((a, b) => b[1].length - a[1].length);
  const known = new Set([...byAnswer.flatMap(([answer]) => answer ?? []), ...(job.classes ?? [])]);
  const classes = new Map([...known].slice(0, MOST_ANSWERS).map((key, index) => [key, index]));
  // Copies of a text count once, or a mistake that is repeated would back itself.
  const copies = [...groupBy(range(job.texts.length), (row) => plainText(job.texts[row] ?? ""))];
  if (classes.size < 2 || copies.length < FEWEST_TEXTS) return () => [];
  const buckets = Math.min(MOST_BUCKETS, Math.floor(MOST_SUMS / classes.size));
  const vectorOf = vectorsOf(
    copies.map(([text]) => text),
    buckets,
  );

  function centres(labelOf: (row: number) => string | null | undefined) {
    const held = copies.map(([, rows]) => [...new Set(rows.flatMap((row) => classes.get(labelOf(row) ?? "") ?? []))]);
    function* members(step = 1): Generator<Member> {
      for (let text = 0; text < held.length; text += step) {
        const vector = held[text]?.length && vectorOf(text);
        if (vector) yield { vector, answers: held[text] ?? [] };
      }
    }
    return { space: sumUp(members(), buckets, classes.size), held, members };
  }

  const unlabelled = centres((row) => job.answers[row]);
  const sharpness = sharpnessOf(unlabelled.space, unlabelled.members(Math.ceil(copies.length / MOST_TRIALS)));
  return (taught) => {
    const views = [centres((row) => taught.get(row) ?? job.answers[row]), centres((row) => taught.get(row))];
    const signals = [-0.5, 0].map((start) => ({ values: new Float64Array(job.texts.length), start }));
    for (const [text, [, rows]] of copies.entries()) {
      const vector = vectorOf(text);
      if (!vector) continue;
      for (const [view, { space, held }] of views.entries()) {
        const logits = cosines(space, { vector, answers: held[text] ?? [] }).map((cosine) => cosine * sharpness);
        const { values } = signals[view] as Signal;
        for (const row of rows) values[row] = lead(logits, classes.get(job.answers[row] ?? ""));
      }
    }
    return signals;
  };
}

function vectorsOf(texts: string[], buckets: number): (text: number) => Vector | undefined {
  const rarity = rarityAmong(texts, buckets);
  const kept: Vector[] = [];
  let room = MOST_KEPT;
  return (text) => {
    const vector = kept[text] ?? ngramVector(texts[text] ?? "", rarity);
    if (!vector || kept[text] || room < vector.values.length) return vector;
    room -= vector.values.length;
    kept[text] = { places: Uint16Array.from(vector.places ?? []), values: Float32Array.from(vector.values) };
    return kept[text];
  };
}

/** At least 1, since labels may show a pattern where the model's own answers show none. */
function sharpnessOf(space: Space, members: Iterable<Member>): number {
  const prior = Float64Array.from(space.counts, (count) => Math.log(count + 0.5));
  const trials = Array.from(members, (one) => ({ cosines: cosines(space, one), prior, answer: one.answers[0] ?? 0 }));
  return Math.max(1, fitSharpness(trials));
}

/** The log-odds of one answer against all the others. */
function lead(logits: Float64Array, own = -1): number {
  let rest = 0;
  for (let other = 0; other < logits.length; other++) if (other !== own) rest += Math.exp(logits[other] as number);
  return (logits[own] ?? 0) - Math.log(rest);
}
