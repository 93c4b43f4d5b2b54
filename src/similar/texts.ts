import type { Embedder } from "../core/embedder.js";
import { fingerprint } from "../util/random.js";

/** A row's text, ready to be compared. Copies of a text are one and the same in all of this. */
export interface Described {
  plain: string;
  /** A short hash, which tells copies. */
  key: string;
  embedding?: Float32Array;
}

/** Of a long text, only this many characters at each end are read. */
const END = 1500;

export function endsOf(text: string): string {
  return text.length > 2 * END ? `${text.slice(0, END)} ${text.slice(-END)}` : text;
}

/** A text without its case, spacing, punctuation, numbers and codes. Texts that differ only in those are copies. */
export function plainText(text: string): string {
  return endsOf(text)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[a-z\d]+/g, (word) => (/\d/.test(word) ? " " : word))
    .replace(/['’]/g, "")
    .replace(/[^\p{L}\p{M}\p{So}]+/gu, " ")
    .trim();
}

/** Texts are handed to the embedder this many at a time. */
const AT_ONCE = 256;

/** Each different text is embedded once. Without an embedder, texts are compared by their character n-grams alone. */
export async function describeTexts(
  texts: Iterable<string>,
  embedder?: Embedder,
  signal?: AbortSignal,
  onRead?: (done: number, total: number) => void,
): Promise<Described[]> {
  const seen = new Map<string, Described>();
  const described = Array.from(texts, (text) => {
    const plain = plainText(text);
    const one = seen.get(plain) ?? { plain, key: fingerprint(plain).slice(0, 10) };
    seen.set(plain, one);
    return one;
  });
  seen.delete("");
  // Neither the order of the rows nor their copies may decide which texts are embedded together.
  const distinct = [...seen.values()].sort((a, b) => a.plain.length - b.plain.length || (a.plain < b.plain ? -1 : 1));
  for (let start = 0; embedder && start < distinct.length; start += AT_ONCE) {
    const some = distinct.slice(start, start + AT_ONCE);
    const vectors = await embedder.embedAll?.(
      some.map(({ plain }) => plain),
      signal,
    );
    // A copy, since the learner changes it and the embedder may keep its own.
    for (const [index, one] of some.entries())
      one.embedding = (vectors ? vectors[index] : await embedder.embed(one.plain, signal))?.slice();
    onRead?.(start + some.length, distinct.length);
  }
  return described;
}
