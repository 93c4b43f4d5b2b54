import { answerType } from "../answers/table.js";
import type { Session } from "../calls/session.js";
import type { Meanings } from "../compare/meaning.js";
import type { ReadPlan } from "../core/plan.js";
import type { Answer, Question, Variant } from "../core/question.js";
import type { Evidence, Findings, Reading } from "../core/result.js";
import { checkLongAnswer } from "./long-answers.js";
import { readerFor, readRound } from "./readers.js";
import type { Selected } from "./round.js";
import { rateAnswer } from "./self-rating.js";
import { withOneUnitEach } from "./units.js";

/** The read stage: the variants in rounds of as many as `nextRound` asks for. No later stage calls a model. */
export async function readVariants(
  selected: Selected,
  variants: Variant[],
  plan: ReadPlan,
  session: Session,
  nextRound: (evidence: Evidence[]) => number,
): Promise<Findings> {
  const { question, outside, meanings, greedy, greedyChance, given } = selected;
  const evidence: Evidence[] = [];
  let read = plan.reader === "whole" ? "vote" : plan.reader;
  while (evidence.length < variants.length) {
    const offset = evidence.length;
    const next = variants.slice(offset, offset + nextRound(withOneUnitEach(evidence, question, session, given)));
    if (next.length === 0) break;
    const round = await readRound({ question, variants: next, plan, session });
    if (read !== "vote") read = round.read;
    for (const entry of round.evidence) {
      const reading = await unify(widen(entry.reading, outside), question, meanings);
      evidence.push({ ...entry, reading, ...(reading.length === 0 && { problem: entry.problem ?? "unreadable" }) });
    }
  }
  // Without a greedy pass of its own, a baseline's samples are greedy themselves.
  const answer = given ?? (greedy === undefined ? (evidence[0]?.reading[0]?.answer ?? null) : greedy);
  if (plan.check?.kind === "claims")
    return { evidence, read, answer, checked: await checkLongAnswer(selected, evidence, session) };
  const rating =
    plan.check && answer !== null ? await rateAnswer(answer, evidence, { question, plan, session }) : greedyChance;
  const weighed = readerFor(plan.reader).finish?.(evidence, session) ?? evidence;
  return { evidence: withOneUnitEach(weighed, question, session, given), read, answer, rating };
}

/** A reading over a shortlist, as one over all the choices. */
function widen(reading: Reading, outside: Selected["outside"]): Reading {
  if (!outside || reading.length === 0) return reading;
  const inside = reading.map((entry) => ({ ...entry, probability: entry.probability * outside.inside }));
  return [...inside, ...outside.chances];
}

export async function unify(reading: Reading, question: Question, meanings: Meanings): Promise<Reading> {
  const { unify } = answerType(question);
  if (!unify) return reading;
  const unified: Reading = [];
  for (const entry of reading) {
    const answer = await unify(entry.answer as Answer, question, meanings);
    if (answer !== null) unified.push({ ...entry, answer });
  }
  return unified;
}
