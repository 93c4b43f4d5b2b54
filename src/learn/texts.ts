// What the texts say of each row's label.
import { cosines, sumUp } from "../similar/space.js";
import { endsOf } from "../similar/texts.js";
import { centreScore, marginScore } from "./linear.js";
import { neighboursIn } from "./neighbours.js";
import { type Lesson, NONE, type Signal, type Votes } from "./signal.js";
import { meaningView, ngramView, type View } from "./vectors.js";
import { walkVotes, waysOf } from "./walks.js";

export interface Texts {
  /** Each row's text, as its place among the different ones. Copies count once, or a repeated mistake would back itself. */
  textOf: Int32Array;
  /** The n-grams come first. */
  views: [View, ...View[]];
  ways: Int32Array;
}

/** Punctuation and the shape of a number stay, since they tell spam from a greeting and C# from C. */
function spellingOf(text: string): string {
  return endsOf(text).normalize("NFKC").toLowerCase().replace(/\d/g, "0").replace(/\s+/g, " ").trim();
}

/** The order of the rows makes no difference. */
export function readTexts(texts: string[], labels: number, embeddings?: (Float32Array | undefined)[]): Texts {
  const spellings = texts.map(spellingOf);
  const rowOf = new Map(spellings.map((text, row) => [text, row]));
  const distinct = [...rowOf.keys()].sort();
  const places = new Map(distinct.map((text, place) => [text, place]));
  const views: Texts["views"] = [ngramView(distinct, labels)];
  if (embeddings?.some(Boolean)) views.push(meaningView(distinct.map((text) => embeddings[rowOf.get(text) as number])));
  const textOf = Int32Array.from(spellings, (text) => places.get(text) as number);
  return { textOf, views, ways: waysOf(neighboursIn(views, distinct.length), distinct.length) };
}

/** The labels that each text's rows have. */
function heldBy({ textOf, views }: Texts, labels: Int32Array): number[][] {
  const held = views[0].vectors.map((): number[] => []);
  for (const [row, label] of labels.entries()) {
    const own = held[textOf[row] as number] as number[];
    if (label !== NONE && !own.includes(label)) own.push(label);
  }
  return held;
}

export interface TextEvidence {
  /** Adds a quick guess at the log-odds of every label, from which a row's options are chosen. */
  guess(row: number, add: (label: number, odds: number) => void): void;
  signals(options: number[][]): Signal[];
}

export function textEvidence(texts: Texts, answers: Int32Array): (lesson: Lesson) => TextEvidence {
  const { textOf, views, ways } = texts;
  const [ngrams, ...meanings] = views;
  const said = walkVotes(ways, heldBy(texts, answers));
  const votesOf = (votes: Votes[], row: number) => votes[textOf[row] as number] as Votes;
  return (lesson) => {
    const { given, count } = lesson;
    const near = walkVotes(ways, heldBy(texts, given));
    const corrected = heldBy(
      texts,
      given.map((label, row) => (label === NONE ? (answers[row] as number) : label)),
    );
    const members = ngrams.vectors.map((vector, text) => ({
      vector,
      answers: vector.values.length > 0 ? (corrected[text] as number[]) : [],
    }));
    const space = sumUp(members, ngrams.size, count);
    const toCentres = members.map((member) => new Float32Array(cosines(space, member)));
    const toCentresOf = (row: number) => toCentres[textOf[row] as number] as Float32Array;
    return {
      guess(row, add) {
        const own = toCentresOf(row);
        const spread = Math.sqrt(own.reduce((total, cosine) => total + cosine * cosine, 1e-9) / count);
        for (let label = 0; label < count; label++) add(label, (own[label] as number) / spread);
        for (const [label, share] of votesOf(near, row)) add(label, Math.log1p(50 * share));
        for (const [label, share] of votesOf(said, row)) add(label, Math.log1p(3 * share));
      },
      signals: (options) => [
        { start: 0.1, penalty: 16, score: (row, label) => Math.log(0.03 + (votesOf(said, row).get(label) ?? 0)) },
        { start: 0.2, penalty: 16, score: (row, label) => Math.log(0.01 + (votesOf(near, row).get(label) ?? 0)) },
        { start: 0, penalty: 2, score: (row, label) => votesOf(near, row).get(label) ?? 0 },
        ...[
          (row: number, label: number) => toCentresOf(row)[label] as number,
          ...meanings.map((view) => centreScore(view, textOf, corrected, count)),
        ].map((score) => ({ start: 0.6 / views.length, penalty: 3, isScaled: true, score })),
        ...views.map((view) => ({ start: 1, penalty: 0.5, score: marginScore(view, textOf, lesson, options) })),
      ],
    };
  };
}
