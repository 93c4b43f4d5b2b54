// Shares the rows out: those that make the centres and the weights, and those that certify the score which comes of them.

import type { StoredCentres } from "../profiles/ranking.js";
import { candidatesFor, canRank, type Rankable, reranked, sharesAnswers } from "../records/ranked-rows.js";
import type { AnsweredRow } from "../similar/rows.js";
import { storedCentresOf } from "../similar/stored.js";
import type { ErrorBound } from "../stats/guarantee.js";
import { at, defined } from "../util/lists.js";
import { seededRandom, shuffled } from "../util/random.js";
import { boundOf, fitProfile, type Measured, type Tuned } from "./fit-profile.js";
import { learnWeights } from "./learn.js";

export interface ToRank extends Measured {
  rows: Rankable[];
  /** Labelled rows that can't certify anyway, because they chose the method. */
  spent?: Rankable[];
  /** Rows that have an answer, and no part in the test. */
  spare?: AnsweredRow[];
  /** Centres that were made from such rows already. Null if those said nothing. */
  centres?: StoredCentres | null;
}

type Options = Partial<ErrorBound> & { answerSets?: number; seed?: number; signal?: AbortSignal };

const answered = (rows: Rankable[]) =>
  rows.flatMap(({ question, plain }) => (plain ? { question, answer: plain.answer } : []));

/** `fitProfile`, on the score that similar rows and learned weights give where they have something to add. */
export async function fitRankedProfile(measured: ToRank, options: Options): Promise<Tuned> {
  const { setup, rows, spent = [], spare = [] } = measured;
  if (!canRank(setup)) return fitProfile(measured, options);
  const [bound, random] = [boundOf(options), seededRandom("learning", options.seed ?? 0)];
  const order = shuffled(
    random,
    rows.filter(({ isRepeat }) => !isRepeat),
  );

  // Centres need no labels, so test rows are given up for them only where there are too few others.
  const others = [...spare, ...answered(spent)];
  const needsCentres = setup.similar && measured.centres === undefined;
  const lacking = bound ? Math.max(0, Math.floor((order.length - others.length) / 2)) : order.length;
  const made = needsCentres
    ? await storedCentresOf([...others, ...answered(order.slice(0, lacking))], options)
    : { stored: measured.centres ?? undefined, warnings: [] };
  const similar = made.stored;
  const forCentres = needsCentres && similar ? lacking : 0;

  // Only rows that leave the test anyway teach the weights. To take more would certify no more, and to give those back
  // when the weights fail would let the labels choose between two tests.
  const teachers = bound ? order.slice(0, forCentres) : order;
  const all = [...spent, ...rows];
  const candidates = await candidatesFor(all, similar, options.signal);
  const lessons = new Map(all.map((row, index) => [row, { row, candidates: at(candidates, index) }]));
  const lessonOf = (row: Rankable) => lessons.get(row) ?? { row, candidates: [] };
  const isLost = (row: Rankable) => !row.plain && row.confidence !== undefined;
  // Answer sets are made of the members' plain mean, and could leave out an answer that weights chose.
  const canLearn = options.answerSets === undefined && ![...spent, ...teachers].some(isLost);
  // Members often differ in worth, and one model's answers seldom.
  const doubt = setup.pins.panel ? 1 : 2;
  const learning = [...spent, ...teachers].map(lessonOf);
  const learned = canLearn ? learnWeights(learning, { sharesAnswers: sharesAnswers(setup), doubt }) : undefined;

  // A row that shaped the score leaves the test, and the repeats leave it in the same share.
  const aside = new Set(bound ? teachers : []);
  const tests = rows.filter((row) => (row.isRepeat ? random() >= aside.size / order.length : !aside.has(row)));
  const { weights, heldOut } = learned ?? {};
  const scored = tests.map((row) => {
    if (isLost(row) && !similar && !weights) return row;
    return heldOut?.get(lessonOf(row)) ?? reranked(row, lessonOf(row).candidates, weights);
  });
  const warnings = [...measured.warnings, ...made.warnings];
  const isRank = setup.isRank && !weights;
  const tuned = fitProfile({ ...measured, setup: { ...setup, isRank }, rows: scored, warnings }, options);
  if (!similar && !weights) return tuned;
  const profile = { ...tuned.profile, version: 2 as const, ...defined({ similar, weights }) };
  return { ...tuned, profile, ranking: { learnedFrom: heldOut?.size ?? 0, setAside: aside.size } };
}
