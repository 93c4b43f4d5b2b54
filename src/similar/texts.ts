import type { Embedder } from "../core/embedder.js";
import { fingerprint } from "../core/random.js";

/** A row's text, ready to be compared. Copies of a text are one and the same in all of this. */
export interface Described {
  plain: string;
  /** A short hash, which tells copies. */
  key: string;
  embedding?: Float32Array;
}

/** Of a long text, only this many characters at each end are read. */
const END = 1500;

/** A text without its case, spacing, punctuation, numbers and codes. Texts that differ only in those are copies. */
export function plainText(text: string): string {
  const ends = text.length > 2 * END ? `${text.slice(0, END)} ${text.slice(-END)}` : text;
  return ends
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[a-z\d]+/g, (word) => (/\d/.test(word) ? " " : word))
    .replace(/['’]/g, "")
    .replace(/[^\p{L}\p{M}\p{So}]+/gu, " ")
    .trim();
}

/** Each different text is embedded once. Without an embedder, texts are compared by their character n-grams alone. */
export async function describeTexts(
  texts: Iterable<string>,
  embedder?: Embedder,
  signal?: AbortSignal,
): Promise<Described[]> {
  const [seen, described] = [new Map<string, Described>(), [] as Described[]];
  for (const text of texts) {
    const plain = plainText(text);
    const one = seen.get(plain) ?? {
      plain,
      key: fingerprint(plain).slice(0, 10),
      embedding: plain ? await embedder?.embed(plain, signal) : undefined,
    };
    seen.set(plain, one);
    described.push(one);
  }
  return described;
}
