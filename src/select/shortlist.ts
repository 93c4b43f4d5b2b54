import type { Session } from "../calls/session.js";
import type { Propose } from "../core/plan.js";
import type { Answer, Question } from "../core/question.js";
import type { Reading } from "../core/result.js";
import { answersOf, pool, sameAnswer } from "../pool/mean.js";
import { runPass } from "../read/readers.js";
import type { Selected } from "../read/round.js";
import { display } from "../util/json.js";
import { at, sum, uniqueBy } from "../util/lists.js";
/** Keeps the likeliest choices of a first pass, and a given answer. Undefined if fewer than two are left to compare. */
export async function shortlist(
  selection: Selected,
  readings: Reading[],
  plan: Propose,
  session: Session,
): Promise<Selected | undefined> {
  const { question, given = null } = selection;
  const { distribution } = pool(readings);
  const kept = uniqueBy(answersOf([{ answer: given }, ...distribution]), display).slice(0, plan.most);
  if (kept.length === 1 && distribution.length > 0 && plan.seeksRivals)
    kept.push(...(await rivalsOf(at(kept, 0), question, plan, session)));
  const isKept = ({ answer }: { answer: Answer | null }) => kept.some((other) => sameAnswer(other, answer));
  if (kept.length < 2) return undefined;
  const inside = sum(distribution.filter(isKept).map(({ probability }) => probability));
  return {
    ...selection,
    question: { ...question, choices: question.choices.filter(isKept) },
    outside: { chances: distribution.filter((entry) => !isKept(entry)), inside },
  };
}

/** Votes that all agree name no runner-up, so the model is asked again without the winner, which is then read against those. */
async function rivalsOf(winner: Answer, question: Question, plan: Propose, session: Session): Promise<Answer[]> {
  const choices = question.choices.filter(({ answer }) => answer !== winner);
  const pass = { vary: { ...plan.vary, n: plan.most - 1 }, read: { ...plan.read, recoversAnswers: false } };
  const { evidence } = await runPass({ ...question, choices }, pass, session);
  for (const { messages, reply } of evidence)
    session.ledger.steps.push({ purpose: "runner-up", messages, reply: reply ?? "" });
  const named = answersOf(pool(evidence.map(({ reading }) => reading)).distribution);
  return named.length > 0 ? named : answersOf(choices).slice(0, plan.most - 1);
}
