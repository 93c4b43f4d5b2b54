import { at, groupBy, mean, sum } from "../util/lists.js";
import { fitSharpness, lossOf, skillOf, type Trial } from "./fit.js";
import { bucketsFor, rarityAmong } from "./ngrams.js";
import { cosines, type Member, sumUp } from "./space.js";
import { type Centres, supportOf, vectorIn } from "./support.js";
import type { Described } from "./texts.js";

/** A text and the answer that it got. */
export interface Answered {
  text: Described;
  answer: string;
}

/** Only the commonest answers get a centre, and only so many rows are tried, which bounds time and memory. */
export const MOST_ANSWERS = 1000;
const MOST_TRIALS = 3000;
/** N-grams are kept beside the embeddings only if those can't read at least this share of the texts. */
const UNREAD_SHARE = 0.02;

/** Copies count once, and the order of the rows makes no difference. Time grows in step with the rows. */
export function makeCentres(rows: readonly Answered[]): Centres {
  const { answers, texts, members } = distinctRows(rows);
  const heldBy = (text: Described) => members.get(text.key) ?? [];
  // The texts are in the order of their hashes, so the first ones are a fair sample.
  const tried = texts.slice(0, MOST_TRIALS).flatMap((text) => heldBy(text).map((answer) => ({ text, answer })));
  const counts = new Float64Array(answers.length);
  for (const answer of [...members.values()].flat()) counts[answer] = at(counts, answer) + 1;
  const blank = tried.map(({ text, answer }): Trial => {
    const prior = counts.map((count, other) => Math.log(count - +heldBy(text).includes(other) + 0.5));
    return { cosines: new Float64Array(answers.length), prior, answer };
  });

  function tryView(size: number, rarity?: Uint8Array) {
    const memberOf = (text: Described): Member | undefined => {
      const vector = vectorIn({ rarity }, text);
      return vector && { vector, answers: heldBy(text) };
    };
    const space = sumUp(eachOf(texts, memberOf), size, answers.length);
    const trials = tried.map(({ text }, row) => {
      const member = memberOf(text);
      return member && { ...at(blank, row), cosines: cosines(space, member) };
    });
    const sharpness = fitSharpness(trials.filter((trial) => trial !== undefined));
    return { view: { space, sharpness, rarity }, losses: trials.map((trial) => trial && lossOf(trial, sharpness)) };
  }

  const plains = texts.map(({ plain }) => plain);
  const buckets = bucketsFor(answers.length);
  const ngrams = tryView(buckets, rarityAmong(plains, buckets));
  const embedded = texts.filter(({ embedding }) => embedding);
  const meanings = embedded[0]?.embedding && tryView(embedded[0].embedding.length);
  const byFrequency = blank.map((trial) => lossOf(trial, 0));
  const lossesIn = (views: (typeof ngrams)[]) =>
    byFrequency.map((loss, row) => views.find(({ losses }) => losses[row] !== undefined)?.losses[row] ?? loss);
  const both = meanings && (embedded.length < texts.length * (1 - UNREAD_SHARE) ? [meanings, ngrams] : [meanings]);
  const best = both && sum(lossesIn(both)) < sum(lossesIn([ngrams])) ? both : [ngrams];
  const strength = answers.length > 1 ? skillOf(lossesIn(best), byFrequency) : 0;
  const centres = {
    answers,
    members,
    views: strength > 0 ? best.map(({ view }) => view) : [],
    strength,
    usualSupport: 0,
  };
  if (strength === 0) return { ...centres, answers: [], members: new Map() };
  const supports = tried.map(({ text, answer }) => supportOf(centres, text)(at(answers, answer)));
  return { ...centres, usualSupport: Number(mean(supports).toFixed(4)) };
}

function distinctRows(rows: readonly Answered[]) {
  const inOrder = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
  const readable = rows.filter(({ text }) => text.plain);
  const byAnswer = [...groupBy(readable, ({ answer }) => answer)]
    .map(([answer, its]) => ({ answer, keys: new Set(its.map(({ text }) => text.key)) }))
    .sort((a, b) => b.keys.size - a.keys.size || inOrder(a.answer, b.answer))
    .slice(0, MOST_ANSWERS);
  const members = new Map<string, number[]>();
  for (const [answer, { keys }] of byAnswer.entries())
    for (const key of keys) members.set(key, [...(members.get(key) ?? []), answer]);
  const byKey = new Map(readable.map(({ text }) => [text.key, text]));
  const texts = [...byKey.values()].filter(({ key }) => members.has(key)).sort((a, b) => inOrder(a.key, b.key));
  return { answers: byAnswer.map(({ answer }) => answer), texts, members };
}

/** One at a time, since all the vectors of a large file would not fit in memory. */
function* eachOf(texts: Described[], memberOf: (text: Described) => Member | undefined): Generator<Member> {
  for (const text of texts) {
    const member = memberOf(text);
    if (member) yield member;
  }
}
