import { display } from "../core/json.js";
import { sum, uniqueBy } from "../core/lists.js";
import { answersOf, pool, sameAnswer } from "../core/pool.js";
import type { Answer } from "../core/question.js";
import type { Reading } from "../core/result.js";
import type { Selected } from "../read/round.js";
/** Keeps the likeliest choices of a first pass, and a given answer. Undefined if fewer than two are left to compare. */
export function shortlist(selection: Selected, readings: Reading[], most: number): Selected | undefined {
  const { question, given = null } = selection;
  const { distribution } = pool(readings);
  const kept = uniqueBy(answersOf([{ answer: given }, ...distribution]), display).slice(0, most);
  const isKept = ({ answer }: { answer: Answer | null }) => kept.some((other) => sameAnswer(other, answer));
  if (kept.length < 2) return undefined;
  const inside = sum(distribution.filter(isKept).map(({ probability }) => probability));
  return {
    ...selection,
    question: { ...question, choices: question.choices.filter(isKept) },
    outside: { chances: distribution.filter((entry) => !isKept(entry)), inside },
  };
}
