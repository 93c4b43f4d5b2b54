// The texts as vectors, in one or two views: their character n-grams, and their embeddings if there are any.
import { ngramVector, rarityAmong } from "../similar/ngrams.js";
import { sum } from "../util/lists.js";

/** Of length 1, or empty for a text that the view can't read. Without `places`, it has a value at every place. */
export interface Vector {
  values: Float32Array;
  places: Uint16Array | undefined;
}

export interface View {
  size: number;
  vectors: Vector[];
}

export const dense = (values: Float32Array): Vector => ({ values, places: undefined });

export function dot({ values, places }: Vector, weights: Float32Array): number {
  let [a, b, index] = [0, 0, values.length & 1];
  if (index) a = (values[0] as number) * (weights[places?.[0] ?? 0] as number);
  // Two sums at once keep the processor busy.
  if (places)
    for (; index < values.length; index += 2) {
      a += (values[index] as number) * (weights[places[index] as number] as number);
      b += (values[index + 1] as number) * (weights[places[index + 1] as number] as number);
    }
  else
    for (; index < values.length; index += 2) {
      a += (values[index] as number) * (weights[index] as number);
      b += (values[index + 1] as number) * (weights[index + 1] as number);
    }
  return a + b;
}

export function addTo(weights: Float32Array, { values, places }: Vector, factor: number): void {
  for (let index = 0; index < values.length; index++) {
    const place = places ? (places[index] as number) : index;
    weights[place] = (weights[place] as number) + factor * (values[index] as number);
  }
}

/** These bound time and memory: the weights of all the labels, the numbers in all the vectors, and their products. */
const [MOST_WEIGHTS, MOST_ENTRIES, MOST_PRODUCTS] = [2 ** 21, 2 ** 23, 2 ** 29];
const [MOST_BUCKETS, MOST_COUNTED, NGRAMS_PER_CHARACTER] = [2 ** 15, 20_000, 3];

/** In a large file, each vector keeps only its first buckets, which are a fair sample of its n-grams. */
export function ngramView(texts: string[], labels: number): View {
  const buckets = Math.min(MOST_BUCKETS, Math.floor(MOST_WEIGHTS / labels));
  const step = Math.ceil(texts.length / MOST_COUNTED);
  const counted = texts.filter((_, index) => index % step === 0);
  const entries = NGRAMS_PER_CHARACTER * sum(texts.map(({ length }) => length));
  const size = Math.min(buckets, Math.ceil((buckets * Math.min(MOST_ENTRIES, MOST_PRODUCTS / labels)) / entries));
  // A bucket with no rarity has no weight, so the rest still make a vector of length 1.
  const rarity = rarityAmong(counted, buckets).fill(0, size);
  const vectors = texts.map((text) => {
    const { places = [], values = [] } = ngramVector(text, rarity) ?? {};
    const kept: number[] = [];
    for (let index = 0; index < values.length; index++) if (values[index] !== 0) kept.push(index);
    const pick = (all: ArrayLike<number>) => kept.map((index) => all[index] as number);
    return { values: new Float32Array(pick(values)), places: new Uint16Array(pick(places)) };
  });
  return { size, vectors };
}

/**
 * Each embedding is seen from the mean of them all, so that what every text shares counts for nothing. They are changed
 * in place, since a large file has no room for them twice.
 */
export function meaningView(embeddings: (Float32Array | undefined)[]): View {
  const known = [...new Set(embeddings)].flatMap((values) => (values ? dense(values) : []));
  const mean = new Float32Array(known[0]?.values.length ?? 0);
  for (const vector of known) addTo(mean, vector, 1 / (known.length + 1));
  for (const vector of known) {
    addTo(vector.values, dense(mean), -1);
    addTo(vector.values, vector, 1 / Math.sqrt(dot(vector, vector.values)) - 1);
  }
  return { size: mean.length, vectors: embeddings.map((values) => dense(values ?? new Float32Array())) };
}
