// What the models' answers say of each row's label.
import { logit } from "../stats/logistic.js";
import type { Score, Signal } from "./signal.js";

/** A model's label for each row, and how sure it was. */
export interface Voice {
  answers: Int32Array;
  confidences: (number | null)[];
}

/** A number for each row that makes an answer more or less likely. One that is the same for all is left out. */
export function traitSignal(answers: Int32Array, values: (number | null)[], start: number, penalty: number): Signal[] {
  const known = values.filter((value) => value !== null);
  const mean = known.reduce((a, b) => a + b, 0) / known.length;
  const spread = Math.sqrt(known.reduce((total, value) => total + (value - mean) ** 2, 0) / known.length);
  const score: Score = (row, label) => (answers[row] === label ? ((values[row] ?? mean) - mean) / spread : 0);
  return spread > 1e-6 ? [{ start, penalty, score }] : [];
}

/** The log-odds suit a calibrated confidence, and the rank suits any other. */
export function modelSignals({ answers, confidences }: Voice): Signal[] {
  const sorted = [
    ...Float64Array.from(confidences.filter((one) => one !== null))
      .sort()
      .entries(),
  ];
  const [last, first] = [sorted, sorted.toReversed()].map((all) => new Map(all.map(([place, one]) => [one, place])));
  const ranks = confidences.map((one) => (one === null ? null : (first?.get(one) ?? 0) + (last?.get(one) ?? 0)));
  return [
    { start: 1, penalty: 0.5, score: (row, label) => +(answers[row] === label) },
    ...traitSignal(answers, oddsOf(confidences), 0.4, 3),
    ...traitSignal(answers, ranks, 0.4, 3),
    ...traitSignal(
      answers,
      confidences.map((one) => +(one === null)),
      0,
      3,
    ),
  ];
}

const oddsOf = (confidences: (number | null)[]) => confidences.map((one) => (one === null ? null : logit(one, 0.01)));

/** Members start as equals, so the labels only have to tell how they differ. */
export function memberSignals(members: Voice[]): Signal[] {
  return members.flatMap(({ answers, confidences }) => [
    { start: 1 / members.length, penalty: 2, score: (row, label) => +(answers[row] === label) },
    ...traitSignal(answers, oddsOf(confidences), 0.2 / members.length, 8),
  ]);
}
