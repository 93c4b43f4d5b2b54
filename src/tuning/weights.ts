// How far to trust each member, each answer and the similar rows: one logistic regression over a row's candidates.

import type { Weights } from "../profiles/ranking.js";
import { type Candidate, inputsOf } from "../similar/ranking.js";
import { answerKey } from "../similar/rows.js";
import { fitChoice } from "../stats/choice.js";
import { at, groupBy, mean, range, standardError } from "../util/lists.js";

/** A labelled row's candidates, and whether each is right. */
export interface Example {
  candidates: Candidate[];
  right: boolean[];
}

/** Only common answers get a weight of their own. */
const [FEWEST_OF_AN_ANSWER, MOST_ANSWERS] = [2, 100];
/** Keeps a member that nearly always states one figure from making much of the others. */
const LEAST_SPREAD = 0.2;

/**
 * What each weight is with no labels, and how hard it is held there. Members start as equals whose confidence counts for
 * something, so a hundred labels only have to tell how they differ.
 */
function priorsFor(members: number, answers: number): [start: number, penalty: number][] {
  const member: [number, number][] = [
    [members > 1 ? 4 / members : 0, 1],
    [1 / members, members > 1 ? 8 : 2],
    [-0.6 / members, 8],
  ];
  const ofAnswers = range(answers).map((): [number, number] => [0, 1.5]);
  // The intercept is held only enough to stay finite where all the outcomes are alike.
  return [[0, 0.05], ...range(members).flatMap(() => member), [1, 2], ...ofAnswers];
}

const rounded = (value: number) => Number(value.toPrecision(6));

export function fitWeights(examples: Example[], byAnswer: boolean): Weights {
  const owns = examples.map(({ candidates }) => at(candidates, 0));
  const scales = at(owns, 0).voices.map((_, member) => {
    const odds = owns.flatMap(({ voices }) => voices[member]?.odds ?? []);
    const [usual, spread] = odds.length > 0 ? [mean(odds), standardError(odds) * Math.sqrt(odds.length)] : [0, 1];
    return { usual: rounded(usual), spread: rounded(spread + LEAST_SPREAD) };
  });
  const all = examples.flatMap(({ candidates }) => candidates);
  const keys = byAnswer ? all.map(({ answer }) => answerKey(answer)) : [];
  const answers = [...groupBy(keys, String)]
    .filter(([, { length }]) => length >= FEWEST_OF_AN_ANSWER)
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, MOST_ANSWERS)
    .map(([key]) => key);
  const inputs = all.map(({ voices, lift }, index) => [
    1,
    ...scales.flatMap((scale, member) => inputsOf(voices[member] ?? null, scale)),
    lift,
    ...answers.map((key) => +(key === keys[index])),
  ]);
  const right = examples.flatMap((example) => example.right);
  // Each candidate is a choice between being wrong, for which nothing speaks, and being right.
  const fitted = fitChoice(
    inputs.map((own, index) => ({ signals: [...own.map(() => 0), ...own], chosen: +at(right, index), weight: 1 })),
    priorsFor(scales.length, answers.length).map(([start, penalty]) => ({ start, penalty })),
  );
  const left = Array.from(fitted, rounded);
  const next = () => left.shift() as number;
  return {
    intercept: next(),
    members: scales.map((scale) => ({ ...scale, backs: next(), sure: next(), against: next() })),
    similar: next(),
    answers: answers.map((key) => [key, next()]),
  };
}
