import { at } from "./lists.js";

/** Uniform in [0, 1). */
export type Random = () => number;

/** Four 32-bit words that depend on every part. Not cryptographic. */
function hashWords(parts: unknown[]): [number, number, number, number] {
  const text = JSON.stringify(parts);
  let [a, b, c, d] = [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a];
  for (let index = 0; index < text.length; index++) {
    a = Math.imul(a ^ text.charCodeAt(index), 0x85ebca6b);
    a ^= a >>> 15;
    b = Math.imul(b ^ a, 0xc2b2ae35) ^ (b >>> 13);
    c = Math.imul(c ^ b, 0x27d4eb2f) ^ (c >>> 16);
    d = Math.imul(d ^ c, 0x165667b1) ^ (d >>> 14);
  }
  return [a, b, c, d];
}

/** A short hash of the values, which shows when any of them changes. */
export function fingerprint(...parts: unknown[]): string {
  const [, , c, d] = hashWords(parts);
  return [c, d].map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

/** A generator (sfc32) that depends on its arguments alone. */
export function seededRandom(...parts: unknown[]): Random {
  let [a, b, c, counter] = hashWords(parts);
  const next = () => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  };
  for (let round = 0; round < 12; round++) next();
  return next;
}

export function randomInt(random: Random, below: number): number {
  return Math.floor(random() * below);
}

export function pick<T>(random: Random, items: readonly T[]): T {
  return at(items, randomInt(random, items.length));
}

export function shuffled<T>(random: Random, items: readonly T[]): T[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = randomInt(random, last + 1);
    [result[last], result[other]] = [at(result, other), at(result, last)];
  }
  return result;
}
