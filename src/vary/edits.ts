import { at } from "../util/lists.js";
import { pick, type Random, randomInt, shuffled } from "../util/random.js";
import { NEGATIONS, NUMBER_WORDS, STOP_WORDS } from "./english.js";
import { synonymsOf } from "./wordnet.js";
import { joinWords, type Piece, splitWords } from "./words.js";

interface EditOptions {
  magnitude: number;
  protect: boolean;
  random: Random;
}

/** A rare sense changes the meaning, so protected edits keep to the commonest. */
const PROTECTED_SENSES = 2;

/** The four word edits of EDA (Wei and Zou 2019). */
export const WORD_EDITS = {
  synonym: editing(replaceWithSynonyms),
  swap: editing(swapWords),
  delete: editing(deleteWords),
  insert: editing(insertSynonyms),
};

function editing(edit: (pieces: Piece[], options: EditOptions) => void) {
  return (text: string, options: EditOptions): string => {
    const pieces = splitWords(text, options.protect);
    edit(pieces, options);
    return joinWords(pieces);
  };
}

function editCount(pieces: Piece[], magnitude: number): number {
  // The small addition keeps 0.29 * 100 from flooring to 28.
  return Math.max(1, Math.floor(magnitude * pieces.filter(({ isWord }) => isWord).length + 1e-9));
}

function freeWords(pieces: Piece[]): Piece[] {
  return pieces.filter(({ isWord, locked }) => isWord && !locked);
}

function synonymsFor({ text }: Piece, protect: boolean): string[] {
  if (STOP_WORDS.has(text.toLowerCase())) return [];
  if (!protect) return synonymsOf(text);
  // A synonym must not bring in a number, a negation or a name either.
  const isHarmless = (word: string) => /^[a-z]+$/.test(word) && !NEGATIONS.has(word) && !NUMBER_WORDS.has(word);
  return synonymsOf(text, PROTECTED_SENSES).filter((synonym) => synonym.split(/[ -]/).every(isHarmless));
}

function replaceWithSynonyms(pieces: Piece[], { magnitude, protect, random }: EditOptions): void {
  const replaceable = freeWords(pieces).filter((word) => synonymsFor(word, protect).length > 0);
  for (const word of shuffled(random, replaceable).slice(0, editCount(pieces, magnitude))) {
    const synonym = pick(random, synonymsFor(word, protect));
    word.text = /^\p{Lu}/u.test(word.text) ? synonym.charAt(0).toUpperCase() + synonym.slice(1) : synonym;
  }
}

function swapWords(pieces: Piece[], { magnitude, random }: EditOptions): void {
  const words = freeWords(pieces);
  if (words.length < 2) return;
  for (let left = editCount(pieces, magnitude); left > 0; left--) {
    const first = randomInt(random, words.length);
    const [a, b] = [at(words, first), at(words, (first + 1 + randomInt(random, words.length - 1)) % words.length)];
    [a.text, b.text] = [b.text, a.text];
  }
}

function deleteWords(pieces: Piece[], { magnitude, random }: EditOptions): void {
  const dropped = new Set(freeWords(pieces).filter(() => random() < magnitude));
  const words = pieces.filter(({ isWord }) => isWord);
  if (words.length > 0 && dropped.size === words.length) dropped.delete(pick(random, words));
  const isSpace = (piece?: Piece) => piece?.text === " ";
  let previous: Piece | undefined;
  pieces.forEach((piece, index) => {
    if (!dropped.has(piece)) {
      if (piece.text) previous = piece;
      return;
    }
    // One space goes with the word. Line breaks stay.
    const space = [pieces[index + 1], previous].find(isSpace);
    piece.text = "";
    if (space) space.text = "";
  });
}

function insertSynonyms(pieces: Piece[], { magnitude, protect, random }: EditOptions): void {
  const sources = freeWords(pieces)
    .map((word) => synonymsFor(word, protect))
    .filter((synonyms) => synonyms.length > 0);
  // A word goes in before a free one, so it never splits a protected span.
  const places = freeWords(pieces);
  if (sources.length === 0) return;
  for (let left = editCount(pieces, magnitude); left > 0; left--) {
    const place = pick(random, places);
    place.text = `${pick(random, pick(random, sources))} ${place.text}`;
  }
}
