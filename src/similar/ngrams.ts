import type { Vector } from "./space.js";

const [SHORTEST, LONGEST] = [3, 5];
/** From here on lie the scripts in which one or two characters make a word: Chinese, Japanese and Korean, and emoji. */
const WIDE = 0x2600;
const MOST_BUCKETS = 2 ** 15;
/** A rarity is kept in one byte, in steps of this. */
const RARITY_STEP = 1 / 16;

/** Fewer buckets for more answers keep the centres small enough for a profile. */
export function bucketsFor(answers: number): number {
  return Math.min(MOST_BUCKETS, Math.max(2 ** 12, 2 ** Math.floor(Math.log2(2 ** 18 / answers))));
}

const marks = new Uint8Array(MOST_BUCKETS);

/** The buckets into which a text's runs of characters hash, each once. Stored centres depend on this hash. */
function bucketsOf(plain: string, size: number): number[] {
  const [text, found] = [plain && ` ${plain} `, [] as number[]];
  for (let start = 0; start < text.length; start++) {
    const shortest = text.charCodeAt(start) >= WIDE ? 1 : SHORTEST;
    const longest = Math.min(shortest + LONGEST - SHORTEST, text.length - start);
    for (let length = 1, hash = 0x811c9dc5; length <= longest; length++) {
      hash = Math.imul(hash ^ text.charCodeAt(start + length - 1), 0x01000193);
      if (length < shortest) continue;
      const bucket = (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 17) % size;
      if (!marks[bucket]) found.push(bucket);
      marks[bucket] = 1;
    }
  }
  for (const bucket of found) marks[bucket] = 0;
  return found;
}

/** How rare each bucket is among the texts: its inverse document frequency. */
export function rarityAmong(texts: readonly string[], size: number): Uint8Array {
  const counts = new Float64Array(size);
  for (const text of texts) for (const bucket of bucketsOf(text, size)) counts[bucket] = (counts[bucket] ?? 0) + 1;
  // A bucket that one text fills is as rare as an empty one, so that a text's own part in the counts hardly changes it.
  const rarity = (count: number) => Math.log((texts.length + 1) / Math.max(1, count));
  return Uint8Array.from(counts, (count) => Math.min(255, Math.round(rarity(count) / RARITY_STEP)));
}

/** A text's character n-grams, each weighted by its rarity, as a vector of length 1. Undefined if it has none. */
export function ngramVector(plain: string, rarity: Uint8Array): Vector | undefined {
  const places = bucketsOf(plain, rarity.length);
  const weights = places.map((bucket) => rarity[bucket] ?? 0);
  const length = Math.sqrt(weights.reduce((total, weight) => total + weight * weight, 0));
  return length > 0 ? { places, values: weights.map((weight) => weight / length) } : undefined;
}
