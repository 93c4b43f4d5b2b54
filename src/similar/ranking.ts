// The one place where similar rows and learned weights make a raw score, for a live row and for a stored one alike.

import type { Answer } from "../core/question.js";
import type { Chance } from "../core/result.js";
import { sameAnswer, tidy } from "../pool/mean.js";
import type { Weights } from "../profiles/ranking.js";
import { logit, sigmoid } from "../stats/logistic.js";
import { canonicalJson } from "../util/json.js";
import { at, maxBy, sum, uniqueBy } from "../util/lists.js";
import { answerKey } from "./rows.js";
import { type Centres, liftOf, supportOf, withLift } from "./support.js";
import type { Described } from "./texts.js";

/** A row as its models left it. */
export interface Plain {
  answer: Answer | null;
  confidence: number;
  /** With a panel: each member's likeliest answers. */
  members?: Chance[][];
  /** The answer is the user's, so no other can take its place. */
  isGiven?: boolean;
}

/** An answer that a row could get, and what speaks for it. */
export interface Candidate {
  answer: Answer;
  /** From similar rows: its support, and what that adds to its log-odds. */
  support: number;
  lift: number;
  /** For each member: whether this is its answer, and the log-odds of its own. Null if it gave none. */
  voices: ({ agrees: boolean; odds: number } | null)[];
}

/** Models state 99% and 100% almost at will, so the last step to certainty must not outweigh all the others. */
const MARGIN = 0.01;

/** The row's own answer comes first. A row without one has no candidates, whatever its members said. */
export function candidatesOf(row: Plain, centres?: Centres, text?: Described): Candidate[] {
  if (row.answer === null) return [];
  const tops = row.members?.map(([top]) => top) ?? [{ answer: row.answer, probability: row.confidence }];
  const answers = [row.answer, ...(row.isGiven ? [] : tops.flatMap((top) => (top ? [top.answer] : [])))];
  const supportFor = centres && text && supportOf(centres, text);
  return uniqueBy(answers, canonicalJson).map((answer) => {
    const support = supportFor?.(answerKey(answer)) ?? 0;
    const voices = tops.map((top) =>
      top ? { agrees: sameAnswer(top.answer, answer), odds: logit(top.probability, MARGIN) } : null,
    );
    return { answer, support, lift: centres && supportFor ? liftOf(centres, support) : 0, voices };
  });
}

/** A member's three inputs, in the order of its weights `backs`, `sure` and `against`. */
export function inputsOf(voice: Candidate["voices"][number], { usual, spread }: Record<"usual" | "spread", number>) {
  const sureness = voice ? (voice.odds - usual) / spread : 0;
  return voice?.agrees ? [1, sureness, 0] : [0, 0, sureness];
}

function chanceOf({ answer, lift, voices }: Candidate, weights: Weights): number {
  const byMembers = weights.members.flatMap((member, index) => {
    const factors = [member.backs, member.sure, member.against];
    return inputsOf(voices[index] ?? null, member).map((input, part) => input * at(factors, part));
  });
  const key = weights.answers.length > 0 && answerKey(answer);
  const byAnswer = weights.answers.find(([name]) => name === key)?.[1] ?? 0;
  return tidy(sigmoid(weights.intercept + sum(byMembers) + weights.similar * lift + byAnswer));
}

/** The row's answer and raw score. Only learned weights can change the answer, and only to another member's. */
export function ranked(row: Plain, candidates: Candidate[], weights?: Weights): Pick<Plain, "answer" | "confidence"> {
  const [own] = candidates;
  if (!own) return { answer: row.answer, confidence: row.confidence };
  if (!weights) return { answer: own.answer, confidence: withLift(row.confidence, own.lift) };
  const chances = candidates.map((one) => ({ answer: one.answer, confidence: chanceOf(one, weights) }));
  return maxBy(chances, ({ confidence }) => confidence) ?? at(chances, 0);
}
