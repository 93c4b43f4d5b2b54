// Scores that are one direction for each label, among the texts' vectors.
import { groupBy, range } from "../util/lists.js";
import { seededRandom, shuffled } from "../util/random.js";
import { type Lesson, NONE, type Score } from "./signal.js";
import { addTo, dense, dot, type Vector, type View } from "./vectors.js";

const blank = (count: number, size: number) => range(count).map(() => new Float32Array(size));

/** The cosine to the centre of the texts that hold a label. A text counts once, and is left out of its own centres. */
export function centreScore({ size, vectors }: View, textOf: Int32Array, held: number[][], count: number): Score {
  const sums = blank(count, size);
  for (const [text, own] of held.entries())
    for (const label of own) addTo(sums[label] as Float32Array, vectors[text] as Vector, 1);
  const squares = sums.map((values) => dot(dense(values), values));
  return (row, label) => {
    const text = textOf[row] as number;
    const vector = vectors[text] as Vector;
    const own = +(vector.values.length > 0 && (held[text] as number[]).includes(label));
    const product = dot(vector, sums[label] as Float32Array);
    return (product - own) / Math.sqrt((squares[label] as number) - 2 * own * product + own + 1);
  };
}

const [FOLDS, PASSES] = [4, 2];
/** How readily a fit gives up on a row. */
const SLACK = 1;

/** A support vector machine with a squared hinge at 0 and 1, by dual coordinate descent. */
function fitMargin(weights: Float32Array, vectors: Vector[], isMember: boolean[]): void {
  const pulls = new Float64Array(vectors.length);
  weights.fill(0);
  for (let pass = 0; pass < PASSES; pass++)
    for (let place = 0; place < vectors.length; place++) {
      const [vector, pull] = [vectors[place] as Vector, pulls[place] as number];
      const free = pull + (Number(isMember[place]) - dot(vector, weights) - SLACK * pull) / (1 + SLACK);
      const next = isMember[place] ? Math.max(0, free) : Math.min(0, free);
      if (next !== pull) addTo(weights, vector, next - pull);
      pulls[place] = next;
    }
}

/**
 * Each label is set against the labelled rows that could be mistaken for it. A labelled text is scored by a fit that
 * never saw it, and any other by the mean of those fits.
 */
export function marginScore(view: View, textOf: Int32Array, { given, count }: Lesson, options: number[][]): Score {
  const textAt = (row: number) => textOf[row] as number;
  const vectorOf = (row: number) => view.vectors[textAt(row)] as Vector;
  const taught = range(given.length).filter((row) => given[row] !== NONE);
  // The order of the file must make no difference.
  const keyOf = (row: number) => `${textAt(row)} ${given[row]} ${options[row]}`;
  const alike = [...groupBy(taught, keyOf)].sort(([a], [b]) => (a < b ? -1 : 1));
  const [rivals, asked] = [range(count).map((): number[] => []), range(count).map((): number[] => [])];
  for (const [, [row = 0]] of shuffled(seededRandom("margins"), alike))
    for (const label of new Set([given[row] as number, ...(options[row] as number[])])) rivals[label]?.push(row);
  const isTaught = new Set(taught.map(textAt));
  for (const [row, labels] of options.entries())
    if (isTaught.has(textAt(row))) for (const label of labels) asked[label]?.push(row);
  const [means, weights, heldOut] = [blank(count, view.size), new Float32Array(view.size), new Map<number, number>()];
  for (const [label, rows] of rivals.entries())
    for (let fold = 0; fold < FOLDS; fold++) {
      const seen = rows.filter((row) => textAt(row) % FOLDS !== fold);
      fitMargin(
        weights,
        seen.map(vectorOf),
        seen.map((row) => given[row] === label),
      );
      for (const row of asked[label] as number[])
        if (textAt(row) % FOLDS === fold) heldOut.set(row * count + label, dot(vectorOf(row), weights));
      addTo(means[label] as Float32Array, dense(weights), 1 / FOLDS);
    }
  return (row, label) => heldOut.get(row * count + label) ?? dot(vectorOf(row), means[label] as Float32Array);
}
