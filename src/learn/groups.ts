// What the labels of rows with the same answer, or the same text, say of a row's.
import { type Lesson, NONE, type Score, type Signal, type Votes, vote } from "./signal.js";

export interface Tally {
  /** The labels of the rows in a row's group. Its own is among them. */
  votesOf(row: number): Votes;
  /** How many of the group's other rows have a label. */
  others: Score;
}

export function tallyOf(groups: Int32Array, { given }: Lesson): Tally {
  const [votes, none] = [new Map<number, Votes>(), new Map()];
  for (const [row, label] of given.entries()) {
    if (label === NONE) continue;
    const group = groups[row] as number;
    votes.set(group, votes.get(group) ?? new Map());
    vote(votes.get(group) as Votes, label, 1);
  }
  const votesOf = (row: number): Votes => votes.get(groups[row] as number) ?? none;
  return {
    votesOf,
    others: (row, label) => (votesOf(row).get(label) ?? 0) - +(given[row] === label),
  };
}

/** What the model's answer has turned out to mean. It starts as if it had twice meant itself, and twice anything. */
export function meaningSignal(answers: Int32Array, { others }: Tally, count: number): Signal {
  const score: Score = (row, label) => Math.log(others(row, label) + 2 / count + 2 * +(answers[row] === label));
  return { start: 0.3, penalty: 4, score };
}

export function groupSignal({ others }: Tally): Signal {
  return { start: 0.5, penalty: 1, score: (row, label) => Math.log1p(others(row, label)) };
}
