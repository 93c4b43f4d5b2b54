import { display } from "../core/json.js";
import { sum, uniqueBy } from "../core/lists.js";
import type { Method } from "../core/method.js";
import { pool, sameAnswer } from "../core/pool.js";
import type { Answer, Question } from "../core/question.js";
import type { Evidence } from "../core/result.js";
import type { Proposal } from "./proposal.js";

/** Keeps the likeliest choices of a first pass, and a given answer, to be compared by letters, if there are two. */
export function shortlist(question: Question, evidence: Evidence[], method: Method): Proposal | undefined {
  const { distribution } = pool(evidence.map(({ reading }) => reading));
  const wanted = [
    ...(question.given === undefined ? [] : [question.given]),
    ...distribution.map(({ answer }) => answer),
  ];
  const kept = uniqueBy(wanted, display).slice(0, method.shortlist);
  const isKept = ({ answer }: { answer: Answer | null }) => kept.some((other) => sameAnswer(other, answer));
  if (kept.length < 2) return undefined;
  const inside = sum(distribution.filter(isKept).map(({ probability }) => probability));
  return {
    question: { ...question, choices: question.choices.filter(isKept) },
    outside: { chances: distribution.filter((entry) => !isKept(entry)), inside },
  };
}
