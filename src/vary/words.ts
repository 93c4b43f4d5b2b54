import { keepingLast } from "../util/last-result.js";
import { protectedMask } from "./protect.js";

/** A word, or the text between two words. The pieces of a text join back into exactly that text. */
export interface Piece {
  text: string;
  isWord: boolean;
  /** No edit may drop, move or replace it. */
  locked: boolean;
}

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** Every variant of a question splits the same text. */
const sharedPieces = keepingLast(piecesOf);

export function splitWords(text: string, protect: boolean): Piece[] {
  return sharedPieces(text, protect).map((piece) => ({ ...piece }));
}

function piecesOf(text: string, protect: boolean): Piece[] {
  const mask = protect ? protectedMask(text) : new Uint8Array(text.length);
  const pieces: Piece[] = [];
  // In short runs, because segmenting takes time that grows with the square of the length.
  for (const run of text.matchAll(/\s+|\S{1,500}/gu)) {
    for (const { segment, index, isWordLike = false } of segmentsOf(run[0])) {
      const start = run.index + index;
      // A lone "_" is the blank to fill in, not a word.
      const isWord = isWordLike && !/^_+$/.test(segment);
      pieces.push({ text: segment, isWord, locked: mask.subarray(start, start + segment.length).includes(1) });
    }
  }
  return pieces;
}

/** The segmenter is slow to start, and most runs need none. */
function segmentsOf(run: string): Iterable<{ segment: string; index: number; isWordLike?: boolean }> {
  const isPlainWord = /^[a-z]+$/i.test(run);
  return isPlainWord || run === " " ? [{ segment: run, index: 0, isWordLike: isPlainWord }] : segmenter.segment(run);
}

export function joinWords(pieces: Piece[]): string {
  return pieces.map(({ text }) => text).join("");
}
