import { protectedMask } from "./protect.js";

/** A word, or the text between two words. The pieces of a text join back into exactly that text. */
export interface Piece {
  text: string;
  isWord: boolean;
  /** No edit may drop, move or replace it. */
  locked: boolean;
}

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

export function splitWords(text: string, protect: boolean): Piece[] {
  const mask = protect ? protectedMask(text) : new Uint8Array(text.length);
  const pieces: Piece[] = [];
  // In short runs, because segmenting takes time that grows with the square of the length.
  for (const run of text.matchAll(/\s+|\S{1,500}/gu)) {
    for (const { segment, index, isWordLike = false } of segmenter.segment(run[0])) {
      const start = run.index + index;
      // A lone "_" is the blank to fill in, not a word.
      const isWord = isWordLike && !/^_+$/.test(segment);
      pieces.push({ text: segment, isWord, locked: mask.subarray(start, start + segment.length).includes(1) });
    }
  }
  return pieces;
}

export function joinWords(pieces: Piece[]): string {
  return pieces.map(({ text }) => text).join("");
}
